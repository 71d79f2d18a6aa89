"""A Best stage: each direction goes to the model, or the two together, that translates its dev set best."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.measuring import SAMPLE_PAIRS, score_direction
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.languages import Direction
from hf_bantu.loading import translator_over
from hf_bantu.models.rescoring import DEFAULT_WEIGHTS, Rescorer
from hf_bantu.models.rescoring_weights import shortened, tuned
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.publishing.parts import title_of
from hf_bantu.records import Manifest, Results
from hf_bantu.records.manifest import ROOT, Rescoring, StoredHop
from hf_bantu.records.results import PartScores, Scores
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.translation.engines.engine import Engine, RescoringNetwork

logger = logging.getLogger(__name__)

GLANCE = 32  # sentences, which are enough to see that a network is far behind
CLOSE = 0.6  # a model with less of the other's dev score is far behind, and no help to it
TUNING_PAIRS = 300


class Candidate(NamedTuple):
    hop: StoredHop
    dev: Scores

    def rank(self) -> tuple[bool, bool, float]:
        return not _is_a_glance(self.dev), not self.dev.is_mostly_fallback, self.dev.for_selection


def _is_a_glance(scores: Scores) -> bool:
    return "sentences" in scores.notes


@dataclass(frozen=True)
class ModelSelection:
    spec: RunSpec
    manifest: Manifest
    engines: Mapping[str, Engine]  # by part
    trained_on: Fingerprints

    def choose_routes(self) -> dict[str, PartScores]:
        """Point the manifest's routes at the winners, and give each system's dev scores."""
        parts = self.spec.plan.parts()
        found = {part: PartScores(dev={}, test={}) for part in parts}
        for direction in self.spec.routes:
            name, dev = str(direction), TestSet.of_corpus(self.spec.corpus, direction, "dev")
            parts_offered = [part for part, stage in parts.items() if direction in stage.directions]
            if len(parts_offered) < 2:
                continue
            if not len(dev):
                logger.warning(
                    "%s has no dev pairs to choose a model by, so it keeps the first. Give --dev.", name
                )
                continue
            candidates = self._candidates(parts_offered, dev.sample(SAMPLE_PAIRS))
            for candidate in candidates:
                found.setdefault(candidate.hop.system, PartScores(dev={}, test={})).dev[name] = candidate.dev
            # Of equals the first, so the two together must gain something.
            best = max(candidates, key=Candidate.rank)
            self.manifest.routes[name] = [best.hop]
            self._announce(best, candidates)
        return found

    def score_the_others(self, results: Results) -> None:
        """Give every part its own test scores, since the first can be published or exported alone."""
        for system, own in results.parts.items():
            for name, routed in results.scores.items():
                if self.manifest.routes[name][0].system == system:
                    own.test[name] = routed
                elif system == ROOT or (system in self.engines and name in own.dev):
                    test = TestSet.of_corpus(self.spec.corpus, Direction.parse(name))
                    hop = StoredHop(part=system, direction=name)
                    is_far_behind = name in own.dev and _is_a_glance(own.dev[name])
                    own.test[name] = self._glance(hop, test) if is_far_behind else self._score(hop, test)

    def _candidates(self, parts_offered: list[str], dev: TestSet) -> list[Candidate]:
        """Each part alone, and the run's own model together with the best of the others."""
        first, *hops = (StoredHop(part=part, direction=str(dev.direction)) for part in parts_offered)
        others = [Candidate(hop, self._score(hop, dev)) for hop in hops]
        other = max(others, key=Candidate.rank)
        if len(dev) > 2 * GLANCE:
            glance = self._glance(first, dev)
            if glance.for_selection < CLOSE * self._glance(other.hop, dev).for_selection:
                return [Candidate(first, glance), *others]
        own = Candidate(first, self._score(first, dev))
        worse, better = sorted([own.dev.for_selection, other.dev.for_selection])
        together = self._together(first, other.hop, dev) if worse >= CLOSE * better else None
        return [own, *others, *([together] if together else [])]

    def _together(self, own: StoredHop, other: StoredHop, dev: TestSet) -> Candidate | None:
        network, statistical = self.engines[own.part], self.engines[other.part]
        if not (isinstance(network, RescoringNetwork) and isinstance(statistical, StatisticalEngine)):
            return None
        rows = dev.sample(TUNING_PAIRS)
        logger.info("Tuning the two systems together on %d dev pairs, %s.", len(rows), dev.direction)
        pairs = list(zip(rows.sources, rows.references[0], strict=True))
        weights = tuned(Rescorer(network, statistical, DEFAULT_WEIGHTS), pairs, dev.direction).weights

        def scored(weights: Mapping[str, float]) -> Candidate:
            hop = own.model_copy(update={"rescoring": Rescoring(part=other.part, weights=dict(weights))})
            return Candidate(hop, self._score(hop, dev))

        first = scored(weights)
        shorter = shortened(weights, first.dev.length_ratio or 1)
        return max(first, scored(shorter), key=Candidate.rank) if shorter else first

    def _glance(self, hop: StoredHop, rows: TestSet) -> Scores:
        unseen = rows.select(np.flatnonzero(~self.trained_on.seen(rows.sources, *rows.references)))
        disabled = logging.root.manager.disable
        logging.disable(logging.WARNING)  # the faults of a model that is set aside are no news to act on
        try:
            scores = self._score(hop, (unseen or rows).sample(GLANCE))
        finally:
            logging.disable(disabled)
        scores.notes["sentences"] = "Only a few, since it was far behind on dev."
        return scores

    def _score(self, hop: StoredHop, rows: TestSet) -> Scores:
        translator = translator_over(self.engines, {**self.manifest.routes, hop.direction: [hop]})
        return score_direction(translator, rows, self.trained_on)[0]

    def _announce(self, best: Candidate, candidates: list[Candidate]) -> None:
        standings = "; ".join(
            f"{title_of(hop.system, self.manifest)} {dev.bleu:.1f} and {dev.chrf:.1f}"
            for hop, dev in candidates
        )
        winner = title_of(best.hop.system, self.manifest)
        logger.info("%s goes to the %s. BLEU and chrF on dev: %s.", best.hop.direction, winner, standings)
