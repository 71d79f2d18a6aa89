"""Align, learn a lexicon from the surest pairs, and align again."""

from collections.abc import Sequence

import numpy as np

from hf_bantu.corpus.alignment.evidence import Evidence
from hf_bantu.corpus.alignment.lattice import Band, Scores, Shape
from hf_bantu.corpus.alignment.paths import Match, find_band, matches

ROUNDS = 3
SURE = 0.8  # enough to learn from
GROWTH = 1.15  # of the sure pairs, for another round to be worth its time
WELL_ALIGNED = 0.85  # of the shorter side
MOST_DOUBT = 0.1  # what the worst fit takes from a confidence of 1

Part = tuple[range, range]  # the sentences of one document, on each side


def align(evidence: Evidence, parts: Sequence[Part], least: float = 0.5) -> list[Match]:
    """The pairings within each part that are likelier than `least`, in order. The parts share one lexicon."""
    parts = [part for part in parts if all(part)]
    bands: dict[Part, Band] = {}
    sure: list[Match] = []
    for rounds_left in reversed(range(ROUNDS)):
        found = []
        for part in parts:
            scores = _within(evidence, part)
            band = bands.pop(part, None) or find_band(scores, *map(len, part))
            of_part = matches(scores, band, min(least, SURE))
            if len(of_part) > WELL_ALIGNED * min(map(len, part)):  # else look afresh, with the lexicon
                bands[part] = band
            found += [_placed(match, part) for match in of_part]
        known = len(sure)
        sure = [
            match
            for match in found
            if match.confidence > SURE and len(match.source) == len(match.target) == 1
        ]
        if not rounds_left or len(sure) <= known * GROWTH:
            break
        sources, targets = np.array([(match.source[0], match.target[0]) for match in sure]).T
        evidence.learn(sources, targets)
    return [match for match in found if match.confidence > least]


def graded(evidence: Evidence, match: Match) -> Match:
    """Between sure neighbours any pair's place is sure. Its own fit tells whether to check it first."""
    doubt = (1 - np.tanh(evidence.fit(match.source, match.target) / 2)) / 2
    return match._replace(confidence=min(match.confidence, float(1 - MOST_DOUBT * doubt)))


def _within(evidence: Evidence, part: Part) -> Scores:
    def scores(shape: Shape, rows: slice, columns: slice) -> np.ndarray:
        source, target = part[0][rows], part[1][columns]
        return evidence.between(shape, slice(source.start, source.stop), slice(target.start, target.stop))

    return scores


def _placed(match: Match, part: Part) -> Match:
    source, target = (side[run.start : run.stop] for side, run in zip(part, match[:2], strict=True))
    return Match(source, target, match.confidence)
