"""Score a run's saved model, and write the files that finish its folder."""

from pathlib import Path

from accelerate import PartialState

from hf_bantu.corpus import Corpus
from hf_bantu.evaluation.measuring import likelihood, sample, score_test_split
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.languages import Direction
from hf_bantu.loading import open_part, open_translator, record_files, translator_over
from hf_bantu.models import find_family
from hf_bantu.plan import Best
from hf_bantu.publishing.card import write_card
from hf_bantu.records import FORMAT_VERSION, MANIFEST, RESULTS, Manifest, Results, write_record
from hf_bantu.records.corrections import Corrections
from hf_bantu.records.results import Cost, Likelihood, Machine, Scores, StageResult
from hf_bantu.runner.kept import keep_corpus
from hf_bantu.runner.seen_text import own_fingerprints, text_of_parts
from hf_bantu.runner.selection import ModelSelection
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.runner.stages.budget import MEASURED_PAIRS
from hf_bantu.training.machine import describe_machine
from hf_bantu.translation.checks.evidence import Evidence
from hf_bantu.translation.learning import learn_evidence
from hf_bantu.translation.translator import Translator


def finish_folder(
    folder: Path, spec: RunSpec, manifest: Manifest, stages: list[StageResult], processes: PartialState
) -> Results:
    corpus, device = spec.corpus, processes.device.type
    trained_on = own_fingerprints(spec.plan, corpus) | spec.inherited
    trained_on.write(folder)
    keep_corpus(folder, corpus, manifest)
    trainings = [stage for stage in stages if stage.kind == "train"]
    results = Results(
        format_version=FORMAT_VERSION,
        scores={},
        training=Cost(
            steps=sum(stage.steps for stage in trainings if stage.family is None),
            tokens=sum(stage.tokens for stage in trainings if stage.family is None),
            seconds=sum(stage.seconds for stage in trainings),
        ),
        stages=stages,
        machine=Machine(**describe_machine(processes)),
    )
    # From disk, so that the scores are those of what is saved.
    engines = {part: open_part(folder, part, manifest, None, device) for part in manifest.parts}
    selection = ModelSelection(spec, manifest, engines, trained_on)
    if isinstance(spec.plan.stages[-1], Best):
        results.parts = selection.choose_routes()
    translator = translator_over(engines, manifest.routes)
    evidence = learn_evidence(
        text_of_parts(spec, manifest.routed_parts), translator, from_scratch=manifest.request.init is None
    )
    translator = translator.checking(evidence)  # it copies unseen names, so the scores include that
    results.scores = _test_scores(folder, manifest, translator, evidence, corpus, device)
    results.likelihood = _likelihoods(translator, corpus, results)
    selection.score_the_others(results)
    for name, record in manifest.data.held_out.items():
        record.sources = list(dict.fromkeys(corpus.pairs("test", Direction.parse(name))["origin"][:]))
    record_files(folder, manifest, Corrections.of(list(spec.memory)), evidence)
    write_record(folder / MANIFEST, manifest)
    write_card(folder, manifest, results)
    write_record(folder / RESULTS, results)
    return results


def _test_scores(
    folder: Path, manifest: Manifest, translator: Translator, evidence: Evidence, corpus: Corpus, device: str
) -> dict[str, Scores]:
    faster = None
    if manifest.settings.get("scoring_engine") == "ctranslate2" and find_family(manifest.family).exports:
        faster = open_translator(folder, manifest, "ctranslate2", "auto" if device == "cuda" else "cpu")
        faster = faster.checking(evidence)
    scores = {
        name: score_test_split(folder, translator, TestSet.of_corpus(corpus, Direction.parse(name)), faster)
        for name in translator.directions
    }
    return {name: found for name, found in scores.items() if found}


def _likelihoods(
    translator: Translator, corpus: Corpus, results: Results
) -> dict[str, dict[str, Likelihood]]:
    trained = {
        direction for stage in results.stages if stage.kind != "generate" for direction in stage.directions
    }
    found: dict[str, dict[str, Likelihood]] = {"train": {}, "dev": {}, "test": {}}
    for name in translator.directions:
        direction = Direction.parse(name)
        for split in ("train", "dev") if name in trained else ("dev",):
            if len(rows := corpus.pairs(split, direction)):
                found[split][name] = likelihood(translator, direction, sample(rows, MEASURED_PAIRS[split]))
        if scores := results.scores.get(name):
            found["test"][name] = Likelihood(**scores.model_dump(include=set(Likelihood.model_fields)))
    return found
