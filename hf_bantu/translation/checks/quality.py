"""Estimate a translation's chrF without a reference, by a regression on the run's dev set."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from hf_bantu.translation.checks.doubts import stretch
from hf_bantu.translation.checks.fitting import ridge_regression
from hf_bantu.translation.checks.omissions import Coverage
from hf_bantu.translation.drafts import Sentence

DOUBTED = 0.15  # the share of dev's sentences whose estimate is below the threshold
ODD_LENGTHS = 0.01  # the share of dev's references that are shorter, or longer, than the limits
PENALTY = 20.0


class Quality(BaseModel):
    """Of one direction."""

    weights: list[float]
    intercept: float
    threshold: float
    stretches: tuple[float, float]  # the least and the most of a sound translation

    def estimate(self, signs: Sequence[float]) -> float:
        return self.intercept + sum(weight * sign for weight, sign in zip(self.weights, signs, strict=True))


def signs_of(sentence: Sentence, coverage: Coverage | None, unknown_in_translation: float) -> list[float]:
    longer, words = stretch(sentence.source, sentence.text), max(1, sentence.words)
    return [
        sentence.score or 0.0,
        sentence.agreement or 0.0,
        coverage.share if coverage else 0.0,
        coverage.reliability if coverage else 0.0,
        longer,
        abs(longer),
        math.log(words),
        len(sentence.unknown_words) / words,
        unknown_in_translation,
        sum(map(str.isdigit, sentence.source)) / len(sentence.source),  # digits always come through
        bool(sentence.edits),
    ]


def learn_quality(
    signs: Sequence[np.ndarray],
    sizes: Sequence[Sequence[int]],
    scores: Sequence[float],
    stretches: Sequence[float],
) -> Quality:
    """For each line: its sentences' signs and lengths, its chrF, and its reference's stretch."""
    lines = np.array([np.average(own, 0, size) for own, size in zip(signs, sizes, strict=True)])
    weights, intercept = ridge_regression(lines, np.array(scores), PENALTY)
    least, most = np.quantile(stretches, [ODD_LENGTHS, 1 - ODD_LENGTHS])
    return Quality(
        weights=weights.tolist(),
        intercept=intercept,
        threshold=float(np.quantile(np.vstack(signs) @ weights + intercept, DOUBTED)) - 1e-6,
        stretches=(min(least, -0.1), max(most, 0.1)),  # a very short sentence's is near 0 in any language
    )
