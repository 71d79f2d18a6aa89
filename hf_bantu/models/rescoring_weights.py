"""Tune on dev the weights by which `rescoring.py` chooses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hf_bantu.languages import Direction
from hf_bantu.models.rescoring import FEATURES, Candidates, Rescorer
from hf_bantu.models.statistical.overlap import comparable, shared_ngrams
from hf_bantu.models.statistical.tuning import minimise_risk

REGULARISATION = 6
SETTLED_PAIRS = 300  # with fewer, the weights stay nearer to where they began


def tuned(rescorer: Rescorer, pairs: Sequence[tuple[str, str]], direction: Direction) -> Rescorer:
    if not (
        pairs := [(source, reference) for source, reference in pairs if rescorer.fits(source, direction)]
    ):
        return rescorer
    sources, references = zip(*pairs, strict=True)
    found = rescorer.candidates(sources, direction, None)
    rescorer.search(sources, direction, found)
    return replace(rescorer, weights=better_weights(rescorer, found, references))


def better_weights(
    rescorer: Rescorer, found: Sequence[Candidates], references: Sequence[str]
) -> dict[str, float]:
    features, counts = [], []
    for candidates, reference in zip(found, references, strict=True):
        features.append(np.array(list(candidates.judged.values())))
        shared = shared_ngrams(list(map(comparable, candidates.judged)), comparable(reference))
        unknown_words = features[-1][:, FEATURES.index("unknown_words")]
        counts.append(np.column_stack([shared.reshape(len(shared), -1), unknown_words]))
    regularisation = REGULARISATION * max(1, SETTLED_PAIRS / len(found))
    weights = minimise_risk(features, counts, rescorer.weight_vector, regularisation)
    return dict(zip(FEATURES, weights, strict=True))
