"""Tune on dev the weights by which `rescoring.py` chooses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hf_bantu.languages import Direction
from hf_bantu.models.rescoring import FEATURES, Candidates, Rescorer
from hf_bantu.models.statistical.overlap import comparable, shared_ngrams
from hf_bantu.models.statistical.tuning import minimise_risk

ROUNDS = 2
REGULARISATION = 6
SETTLED_PAIRS = 300  # with fewer, the weights stay nearer to where they began
LONGEST_RATIO = 1.005
WORD_WEIGHT_A_RATIO = 25  # 0.25 less for each word makes the output about 1% shorter


def tuned(rescorer: Rescorer, pairs: Sequence[tuple[str, str]], direction: Direction) -> Rescorer:
    if not (
        pairs := [(source, reference) for source, reference in pairs if rescorer.fits(source, direction)]
    ):
        return rescorer
    sources, references = zip(*pairs, strict=True)
    found = rescorer.candidates(sources, direction, None)
    for number in range(1, ROUNDS + 1):
        rescorer.search(sources, direction, found)
        old, new = rescorer.weight_vector, _better_weights(rescorer, found, references)
        # The edits that new weights bring add up and overshoot, so each round goes less of the way.
        weights = old + (new - old) / number
        rescorer = replace(rescorer, weights=dict(zip(FEATURES, weights.tolist(), strict=True)))
    return rescorer


def shortened(weights: Mapping[str, float], length_ratio: float) -> dict[str, float] | None:
    """Weights for output of the references' length, if these wrote too much.

    Tuning judges single edits of whole lines. In use, edits add up, and lines are split into sentences.
    """
    if length_ratio <= LONGEST_RATIO:
        return None
    return {**weights, "words": weights["words"] - WORD_WEIGHT_A_RATIO * (length_ratio - 1)}


def _better_weights(rescorer: Rescorer, found: Sequence[Candidates], references: Sequence[str]) -> np.ndarray:
    features, counts = [], []
    for candidates, reference in zip(found, references, strict=True):
        features.append(np.array(list(candidates.judged.values())))
        shared = shared_ngrams(list(map(comparable, candidates.judged)), comparable(reference))
        unknown_words = features[-1][:, FEATURES.index("unknown_words")]
        counts.append(np.column_stack([shared.reshape(len(shared), -1), unknown_words]))
    regularisation = REGULARISATION * max(1, SETTLED_PAIRS / len(found))
    return np.array(minimise_risk(features, counts, rescorer.weight_vector, regularisation))
