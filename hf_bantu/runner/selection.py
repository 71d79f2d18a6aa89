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
from hf_bantu.publishing.parts import title_of
from hf_bantu.records import Manifest, Results
from hf_bantu.records.manifest import ROOT, Guide, StoredHop
from hf_bantu.records.results import PartScores, Scores
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.translation.engines.engine import Engine
from hf_bantu.translation.engines.guided import GuidableEngine

logger = logging.getLogger(__name__)

STRENGTH = 0.6  # of a guide's pull; dev hardly differed from 0.4 to 0.8
CLOSE = 0.75  # if the worse model has less of the better's dev score, both together are not worth the time


class Candidate(NamedTuple):
    hop: StoredHop
    dev: Scores

    def dev_score(self) -> float:
        """chrF alone rewards word salad, and BLEU alone is noisy on so few sentences."""
        return 0 if self.dev.is_mostly_fallback else self.dev.bleu + self.dev.chrf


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
            dev = dev.select(np.linspace(0, len(dev) - 1, min(len(dev), SAMPLE_PAIRS)).astype(int))
            candidates = self._candidates(parts_offered, dev)
            for candidate in candidates:
                found.setdefault(candidate.hop.system, PartScores(dev={}, test={})).dev[name] = candidate.dev
            writing = [candidate for candidate in candidates if not candidate.dev.is_mostly_fallback]
            # Of equals the first, so a guide must gain something.
            best = max(writing or candidates, key=Candidate.dev_score)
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
                    own.test[name] = self._score(StoredHop(part=system, direction=name), test)

    def _candidates(self, parts_offered: list[str], dev: TestSet) -> list[Candidate]:
        """Each part alone, and the run's own model with the best of the others as its guide."""
        hops = [StoredHop(part=part, direction=str(dev.direction)) for part in parts_offered]
        own, *others = candidates = [Candidate(hop, self._score(hop, dev)) for hop in hops]
        other = max(others, key=Candidate.dev_score)
        worse, better = sorted([own.dev_score(), other.dev_score()])
        if isinstance(self.engines[own.hop.part], GuidableEngine) and worse >= CLOSE * better:
            guided = own.hop.model_copy(update={"guide": Guide(part=other.hop.part, strength=STRENGTH)})
            candidates.append(Candidate(guided, self._score(guided, dev)))
        return candidates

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
