"""Score a run's saved model, and write the files that finish its folder."""

from pathlib import Path

from accelerate import PartialState

from hf_bantu.corpus import Corpus
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.measuring import likelihood, sample, score_test_split
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.languages import Direction
from hf_bantu.loading import (
    open_part,
    open_translator,
    read_finished,
    record_files,
    stored_evidence,
    translator_over,
)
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
from hf_bantu.translation.checks.known_words import KnownWords
from hf_bantu.translation.learning import learn_evidence
from hf_bantu.translation.translator import Translator

SCORED_BEFORE = "The scores are those of the run before `refit`, which had not learnt its held-out pairs."


def finish_folder(
    folder: Path, spec: RunSpec, manifest: Manifest, stages: list[StageResult], processes: PartialState
) -> Results:
    trained_on = own_fingerprints(spec.plan, spec.corpus) | spec.inherited
    trained_on.write(folder)
    keep_corpus(folder, spec.corpus, manifest)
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
    if spec.scored_run:
        evidence = _keep_choices_and_scores(spec.scored_run, spec, manifest, results)
    else:
        evidence = _choose_and_score(folder, spec, manifest, results, trained_on, processes.device.type)
    for name, record in manifest.data.held_out.items():
        record.sources = list(dict.fromkeys(spec.corpus.pairs("test", Direction.parse(name))["origin"][:]))
    record_files(folder, manifest, Corrections.of(list(spec.memory)), evidence)
    write_record(folder / MANIFEST, manifest)
    write_card(folder, manifest, results)
    write_record(folder / RESULTS, results)
    return results


def _choose_and_score(
    folder: Path, spec: RunSpec, manifest: Manifest, results: Results, trained_on: Fingerprints, device: str
) -> Evidence:
    """Fill in the manifest's routes and the results' scores, and give the evidence for the checks."""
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
    results.scores = _test_scores(folder, manifest, translator, evidence, spec.corpus, device)
    results.likelihood = _likelihoods(translator, spec.corpus, results)
    selection.score_the_others(results)
    return evidence


def _keep_choices_and_scores(
    run: Path, spec: RunSpec, manifest: Manifest, results: Results
) -> Evidence | None:
    """Likewise, from the run before. Its checks' thresholds stay too, since they were set on dev."""
    earlier, scored = read_finished(run)
    manifest.routes = earlier.routes
    results.scores, results.parts, results.likelihood = scored.scores, scored.parts, scored.likelihood
    for scores in results.scores.values():
        scores.notes["sentences"] = SCORED_BEFORE
    if evidence := stored_evidence(run, earlier):
        text = text_of_parts(spec, manifest.routed_parts)
        evidence.known_words = {code: KnownWords.of(text.sentences(code)) for code in evidence.known_words}
    return evidence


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
