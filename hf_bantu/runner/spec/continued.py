"""The spec of a run that goes on from a finished one."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.bitext import stored as kept_as
from hf_bantu.corpus.preparation import kept_whole
from hf_bantu.errors import RunError
from hf_bantu.languages import Direction
from hf_bantu.models import find_family
from hf_bantu.models.defaults import WITHOUT_BUDGET
from hf_bantu.plan import Best, Chain, Generate, Plan, Stage, Train
from hf_bantu.plan.stored import describe_plan, stored_plan
from hf_bantu.records import MANIFEST, Manifest, read_manifest, read_results
from hf_bantu.records.integrity import sha256_of
from hf_bantu.records.manifest import Continuation, DataRecord, SourceRecord
from hf_bantu.records.reading import read_corrections
from hf_bantu.runner.kept import kept_stage
from hf_bantu.runner.seen_text import inherited_fingerprints
from hf_bantu.runner.spec.request import Request
from hf_bantu.runner.spec.run_spec import Done, RunSpec
from hf_bantu.runner.spec.settings import RunSettings

logger = logging.getLogger(__name__)

# Where the learning rate starts again, as a share of the run's own.
EXTENDING_RATE, NEW_PAIRS_RATE = 0.5, 0.2
# Corrections are repeated, at most until all of them, or one, come to this share of the earlier pairs.
CORRECTIONS_SHARE, ONE_CORRECTION_SHARE = 0.5, 1 / 200


def continued_run(
    request: Request, corpus: Corpus, run: Path, given: Sequence[Bitext] = (), *, refit: bool = False
) -> RunSpec:
    """The stages of the finished `run` stand first in the plan, as done.

    `given` are corrections. With `refit`, it learns its own dev and test pairs too.
    """
    earlier = read_manifest(run)
    is_refitted = refit or earlier.request.is_refitted
    memory = read_corrections(run, earlier).pairs
    memory += [
        dict(zip(bitext.languages, (pair.source, pair.target), strict=True))
        for bitext in given
        for pair in bitext.pairs
    ]
    corrections = _to_train_on(given, earlier, corpus, request)
    added = [replace(bitext, split="train") for bitext in corpus.held_out_of_data()] if refit else corrections
    corpus = replace(corpus, bitexts=[*corpus.bitexts, *added], removed=[])
    finished = stored_plan(earlier)
    done = _done(run, earlier, finished)
    if corrections or not given:
        corrected = {bitext.languages for bitext in corrections}
        stages, states = _further_stages(
            run, earlier, finished, done, corrected, has_new_pairs=bool(added), is_refitted=is_refitted
        )
    else:  # only the memory changes
        stages, states = (
            [],
            {stage: kept_stage(run, finished.stages.index(stage) + 1) for stage in finished.trainings},
        )
    plan, stored = replace(finished, stages=[*finished.stages, *stages]), _with_a_budget(earlier)
    data = _describe_data(earlier.data, corpus, given)
    this = Continuation(
        command="refit" if refit else "correct" if given else "extend",
        run_sha256=sha256_of(run / MANIFEST),
        first_stage=len(done) + 1,
        sources=list(dict.fromkeys(bitext.origin.name for bitext in given)),
        # The hashes of the data cover those that are trained on.
        memory_sha256=None
        if _count(corrections) == _count(given)
        else sha256(json.dumps(memory).encode()).hexdigest(),
        steps=request.steps,
        minutes=request.minutes,
    )
    before = earlier.request
    changed = {
        "stages": describe_plan(plan),
        "data": data.pairs,
        "continuations": [*before.continuations, this],
    }
    return RunSpec(
        request=request,
        plan=plan,
        corpus=corpus,
        data=data,
        settings=RunSettings(request, plan, corpus, earlier.family, None, stored),
        identity=before.model_copy(update=changed),
        # A run that builds on no other model has seen nothing but this corpus.
        inherited=inherited_fingerprints([run] if before.init or before.teacher else []),
        stored=stored,
        done=done,
        states=states,
        memory=memory,
        repeated=_repeated(corrections, corpus),
        chooses_on_dev=not added,  # dev would prefer the weights that have learnt corrections least
        scored_run=run if is_refitted else None,
    )


def _to_train_on(
    given: Sequence[Bitext], earlier: Manifest, corpus: Corpus, request: Request
) -> list[Bitext]:
    """Those of directions that one model translates, but for dev and test sentences."""
    direct = {kept_as(Direction.parse(name)) for name, hops in earlier.routes.items() if len(hops) == 1}
    wanted = [bitext.having(map(replace, bitext.pairs)) for bitext in given if bitext.languages in direct]
    usable = [
        bitext for bitext in kept_whole(wanted, request.options, corpus.held_out_keys, []) if bitext.pairs
    ]
    if given:
        logger.info(
            f"Corrections: {_count(given):,} for the run's memory, and {_count(usable):,} to train on."
        )
    return usable


def _count(bitexts: Sequence[Bitext]) -> int:
    return sum(len(bitext.pairs) for bitext in bitexts)


def _done(run: Path, earlier: Manifest, plan: Plan) -> dict[Stage, Done]:
    products = {stage: run / part for part, stage in plan.parts().items() if part in earlier.parts}
    done = {}
    for number, (stage, result) in enumerate(zip(plan.stages, read_results(run).stages, strict=True), 1):
        kept = kept_stage(run, number)
        pairs = kept if isinstance(stage, Generate) and kept.is_dir() else None
        done[stage] = Done(result, products.get(stage) if isinstance(stage, Train) else pairs)
    return done


def _further_stages(
    run: Path,
    earlier: Manifest,
    plan: Plan,
    done: dict[Stage, Done],
    corrected_languages: set[Direction],
    *,
    has_new_pairs: bool,
    is_refitted: bool,
) -> tuple[list[Stage], dict[Train, Path]]:
    """With the kept optimiser's state that each of them goes on from, if any."""
    last = plan.stages[-1]
    languages = set() if isinstance(last, Chain) else corrected_languages
    corrected = [pair for pair in map(Direction.parse, earlier.routes) if kept_as(pair) in languages]
    stages: list[Stage] = []
    models, states = [], {}
    for model in plan.parts().values():
        again: list[Train] = []
        if find_family(model.family or earlier.family).can_be_extended:
            decay = plan.rate_decay_stages(model)
            # New pairs take only the last stage, which has the run's directions, so they are met often.
            rate = NEW_PAIRS_RATE if has_new_pairs else EXTENDING_RATE
            again = _once_more(decay[-1:] if has_new_pairs else decay, rate, corrected, done)
            if (state := kept_stage(run, plan.stages.index(decay[0]) + 1)).is_dir():
                states[again[0]] = state
            else:
                logger.info("The run has not kept its optimiser's state, so it goes on from its weights.")
        elif has_new_pairs or not done[model].product:
            tuned = model if is_refitted and done[model].product else None  # no dev is left to tune on
            again = [
                Train(
                    *model.directions,
                    start_from=tuned,
                    family=model.family,
                    related=model.related,
                    unpaired=model.unpaired,
                )
            ]
        stages += again
        models.append(again[-1] if again else model)
    if not stages:
        raise RunError(
            f"A {earlier.family} model takes no steps, so it cannot be extended. Give it more pairs "
            "with `hf-bantu correct`."
        )
    return [*stages, type(last)(models)] if isinstance(last, Chain | Best) else stages, states


def _once_more(
    stages: list[Train], rate: float, more: list[Direction], done: dict[Stage, Done]
) -> list[Train]:
    """The same stages from the last one's weights and a lower `rate`, with `more` directions."""
    scale = rate / (stages[0].rate[0] or 1)
    again: list[Train] = []
    for stage in stages:
        synthetic = [generation for generation in stage.synthetic if done[generation].product]
        if len(synthetic) < len(stage.synthetic):
            logger.warning("The run has not kept its synthetic pairs, so it goes on with the real ones.")
        again.append(
            Train(
                *stage.directions,
                *more,
                start_from=(again or stages)[-1],
                share=stage.share,
                rate=(stage.rate[0] * scale, stage.rate[1] * scale),
                synthetic=synthetic,
                family=stage.family,
                related=stage.related,
                only_into=stage.only_into,
                background=stage.background,
            )
        )
    return again


def _repeated(corrections: Sequence[Bitext], corpus: Corpus) -> list[Bitext]:
    repeated = []
    for bitext in corrections:
        corrected = sum(len(other.pairs) for other in corrections if other.languages == bitext.languages)
        share = min(ONE_CORRECTION_SHARE, CORRECTIONS_SHARE / corrected)
        repeated += [bitext] * (round(share * corpus.sizes("train")[bitext.languages]) - 1)
    return repeated


def _describe_data(before: DataRecord, corpus: Corpus, corrections: Sequence[Bitext]) -> DataRecord:
    """What cleaning found stays as the earlier run recorded it."""
    pairs = corpus.describe(map(Direction.parse, before.pairs))["pairs"]
    given = Corpus(list(corrections)).describe({bitext.languages for bitext in corrections})["sources"]
    added = [
        source for source in (SourceRecord(**source) for source in given) if source not in before.sources
    ]
    return DataRecord(**{**before.as_json(), "pairs": pairs, "sources": [*before.sources, *added]})


def _with_a_budget(manifest: Manifest) -> Manifest:
    """A run that trained until it stopped improving goes on with the schedule of a budget."""
    if manifest.request.steps or manifest.request.minutes:
        return manifest
    replaced = WITHOUT_BUDGET.keys() - manifest.request.set.keys()
    settings: dict[str, Any] = {
        name: value for name, value in manifest.settings.items() if name not in replaced
    }
    return manifest.model_copy(update={"settings": settings})
