"""The plan of a run that goes on from a finished one."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import Bitext, stored
from hf_bantu.errors import RunError
from hf_bantu.languages import Direction
from hf_bantu.models import find_family
from hf_bantu.models.defaults import WITHOUT_BUDGET
from hf_bantu.plan import Best, Chain, Generate, Stage, Train
from hf_bantu.plan.stored import describe_plan, stored_plan
from hf_bantu.records import MANIFEST, Manifest, read_manifest, read_results
from hf_bantu.records.integrity import sha256_of
from hf_bantu.records.manifest import Continuation, DataRecord, RequestRecord
from hf_bantu.runner.kept import kept_stage
from hf_bantu.runner.request import Request
from hf_bantu.runner.settings import Resolver
from hf_bantu.runner.spec import Done, PlannedRun
from hf_bantu.runner.training_text import inherited_fingerprints

logger = logging.getLogger(__name__)

# Where the learning rate starts again, as a share of the run's own.
EXTENDING_RATE, CORRECTING_RATE = 0.5, 0.2
# Corrections are repeated, at most until all of them, or one, come to this share of the earlier pairs.
CORRECTIONS_SHARE, ONE_CORRECTION_SHARE = 0.5, 1 / 200


class ContinuedRun(PlannedRun):
    """The earlier run's stages stand first in the plan, as done."""

    def __init__(
        self, request: Request, corpus: Corpus, run: Path, corrections: Sequence[Bitext] = ()
    ) -> None:
        self.request, self.run, self.corrections = request, run, corrections
        self.corpus = replace(corpus, bitexts=[*corpus.bitexts, *corrections], removed=[])
        self.earlier = earlier = read_manifest(run)
        self.stored, self.roles, self.family_name = (
            _with_a_budget(earlier),
            earlier.request.roles,
            earlier.family,
        )
        self.base = self.teacher = None
        self.chooses_on_dev = not corrections  # dev would prefer the weights that have learnt them least
        self.plan = stored_plan(earlier)
        self.done, self.states = self._done(), {}
        self.plan = replace(self.plan, stages=[*self.plan.stages, *self._further_stages()])
        self.routes = self.plan.routes(request.pair)
        self.data = self._describe_data()
        # A run that builds on no other model has seen nothing but this corpus.
        self.inherited = inherited_fingerprints(
            [run] if earlier.request.init or earlier.request.teacher else []
        )
        self.resolver = Resolver(request, self.plan, self.corpus, self.family_name, None, self.stored)
        self._check_budget()

    def _done(self) -> dict[Stage, Done]:
        products = {
            stage: self.run / part for part, stage in self.plan.parts().items() if part in self.earlier.parts
        }
        done = {}
        results = read_results(self.run).stages
        for number, (stage, result) in enumerate(zip(self.plan.stages, results, strict=True), 1):
            kept = kept_stage(self.run, number)
            pairs = kept if isinstance(stage, Generate) and kept.is_dir() else None
            done[stage] = Done(result, products.get(stage) if isinstance(stage, Train) else pairs)
        return done

    def _further_stages(self) -> list[Stage]:
        stages: list[Stage] = []
        models = []
        for stage in self.plan.parts().values():
            if find_family(self.family_of(stage)).needs_budget:
                again = self._descent_again(stage)
            elif self.corrections or not self.done[stage].product:
                again = [
                    Train(*stage.directions, family=stage.family, related=stage.related)
                ]  # quick to make anew
            else:
                again = []
            stages += again
            models.append(again[-1] if again else stage)
        if not stages:
            raise RunError(
                f"A {self.family_name} model takes no steps, so it cannot be extended. Give it more pairs "
                "with `hf-bantu correct`."
            )
        last = self.plan.stages[-1]
        return [*stages, type(last)(models)] if isinstance(last, Chain | Best) else stages

    def _descent_again(self, model: Train) -> list[Train]:
        """The stages over which the rate last fell, once more from a lower rate.

        Corrections take only the last, whose directions are the run's, so that they are met often.
        """
        whole = self.plan.one_descent(model)
        descent = whole[-1:] if self.corrections else whole
        scale = (CORRECTING_RATE if self.corrections else EXTENDING_RATE) / (descent[0].rate[0] or 1)
        corrected = [
            direction
            for direction in map(Direction.parse, self.earlier.routes)
            if stored(direction) in {each.languages for each in self.corrections}
            if not isinstance(self.plan.stages[-1], Chain)
        ]
        again: list[Train] = []
        for stage in descent:
            synthetic = [each for each in stage.synthetic if self.done[each].product]
            if len(synthetic) < len(stage.synthetic):
                logger.warning("The run has not kept its synthetic pairs, so it goes on with the real ones.")
            again.append(
                Train(
                    *stage.directions,
                    *corrected,
                    start_from=again[-1] if again else model,
                    share=stage.share,
                    rate=(stage.rate[0] * scale, stage.rate[1] * scale),
                    synthetic=synthetic,
                    family=stage.family,
                    related=stage.related,
                    only_into=stage.only_into,
                )
            )
        if (state := kept_stage(self.run, self.plan.stages.index(whole[0]) + 1)).is_dir():
            self.states = {**self.states, again[0]: state}
        else:
            logger.info("The run has not kept its optimiser's state, so it goes on from its weights.")
        return again

    def training_corpus(self) -> Corpus:
        repeated = []
        for bitext in self.corrections:
            corrected = sum(
                len(each.pairs) for each in self.corrections if each.languages == bitext.languages
            )
            share = min(ONE_CORRECTION_SHARE, CORRECTIONS_SHARE / corrected)
            repeated += [bitext] * (round(share * self.corpus.sizes("train")[bitext.languages]) - 1)
        return replace(self.corpus, bitexts=[*self.corpus.bitexts, *repeated])

    def _describe_data(self) -> DataRecord:
        """What cleaning found stays as the earlier run recorded it."""
        before = self.earlier.data
        now = DataRecord(**self.corpus.describe(map(Direction.parse, before.pairs)))
        added = [
            source for source in now.sources if "whole" in source.splits and source not in before.sources
        ]
        return before.model_copy(update={"pairs": now.pairs, "sources": [*before.sources, *added]})

    def identity(self) -> RequestRecord:
        this = Continuation(
            command="correct" if self.corrections else "extend",
            run_sha256=sha256_of(self.run / MANIFEST),
            first_stage=len(self.done) + 1,
            sources=list(dict.fromkeys(each.origin.name for each in self.corrections)),
            steps=self.request.steps,
            minutes=self.request.minutes,
        )
        before = self.earlier.request
        changed = {
            "stages": describe_plan(self.plan),
            "data": self.data.pairs,
            "continuations": [*before.continuations, this],
        }
        return before.model_copy(update=changed)


def _with_a_budget(manifest: Manifest) -> Manifest:
    """A run that trained until it stopped improving goes on with the schedule of a budget."""
    if manifest.request.steps or manifest.request.minutes:
        return manifest
    replaced = WITHOUT_BUDGET.keys() - manifest.request.set.keys()
    settings: dict[str, Any] = {
        name: value for name, value in manifest.settings.items() if name not in replaced
    }
    return manifest.model_copy(update={"settings": settings})
