"""Find a negation that only one of a sentence and its translation has.

A Bantu verb holds its own negation, so a classifier scores each word by its letters. It learns from pairs
with English, where a sentence is negative if any one of its words is (a noisy OR).
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from hf_bantu.languages import Direction
from hf_bantu.translation.checks.english import IMPLIED_NEGATION, NEGATION
from hf_bantu.translation.checks.fitting import incidence, minimum, sigmoid
from hf_bantu.translation.checks.words import Pairs, letter_runs, words_of
from hf_bantu.translation.drafts import Doubt

RUN_SIZES = range(2, 6)
FEWEST_EXAMPLES = 20  # of negative sentences in training, and of others
FALSE_ALARMS = 0.05  # the share of dev's positive sentences that pass the threshold
LEAST_RECALL = 0.5  # a classifier that finds fewer of dev's negations would flag mostly sound sentences
NEAR = 3.0  # a score this far below the threshold may still be a negation's
PRIOR, PENALTY, SMALLEST_WEIGHT = -5.0, 2.0, 0.01


class Negation(BaseModel):
    """Of one language."""

    weights: dict[str, float]
    threshold: float = 0.0
    sure: float = 0.0  # a higher one, for when the other side leaves room for doubt

    @cached_property
    def score(self) -> Callable[[str], float]:
        weight = self.weights.get
        return lru_cache(50_000)(lambda word: sum(filter(None, map(weight, _features(word)))))

    def likeliest(self, text: str) -> tuple[float, str]:
        """The word that is most like a negation, after its score."""
        return max(((self.score(word), word) for word in words_of(text)), default=(0.0, ""))


def _features(word: str) -> Iterable[str]:
    """Its beginning and end count together too, as in a-ka-hamb-i."""
    ends = product((word[:1], word[:2], word[:3], word[:4]), (word[-1:], word[-2:], word[-3:]))
    return dict.fromkeys((*letter_runs(word, RUN_SIZES), *map("*".join, ends)))


def negation_faults(
    source: str, translation: str, direction: Direction, negations: Mapping[str, Negation]
) -> Iterator[Doubt]:
    """`negations` has each language of the direction but English."""
    ours, theirs = (_read(*side, negations) for side in zip((source, translation), direction, strict=True))
    if ours.is_more_negative_than(theirs):
        yield Doubt("negation", f'The negation "{ours.word}" has no counterpart.')
    elif theirs.is_more_negative_than(ours):
        yield Doubt("negation", f'"{theirs.word}" looks like a negation, and the source has none.')


class _Reading(NamedTuple):
    word: str  # the negation, or nothing
    is_sure: bool  # that it is one
    may_hide_one: bool  # if it shows none

    def is_more_negative_than(self, other: "_Reading") -> bool:
        return bool(self.word) and not other.word and (self.is_sure or not other.may_hide_one)


_implies_negation = lru_cache(50_000)(IMPLIED_NEGATION.search)


def _read(text: str, language: str, negations: Mapping[str, Negation]) -> _Reading:
    if language == "en":
        found = NEGATION.search(text)
        return _Reading(found[0] if found else "", True, any(map(_implies_negation, words_of(text))))
    negation = negations[language]
    score, word = negation.likeliest(text)
    return _Reading(
        word if score > negation.threshold else "", score > negation.sure, score > negation.threshold - NEAR
    )


def learn_negation(pairs: Pairs, dev: Pairs) -> Negation | None:
    """From pairs that have English first. None if they are too few to show it."""
    negative, positive = _divided(pairs)
    dev_negative, dev_positive = _divided(dev)
    if min(len(negative), len(positive)) < FEWEST_EXAMPLES or not (dev_negative and dev_positive):
        return None
    negation = Negation(weights=_weights(negative, positive))
    found, others = (
        np.array([negation.likeliest(text)[0] for text in texts]) for texts in (dev_negative, dev_positive)
    )
    threshold = float(np.quantile(others, 1 - FALSE_ALARMS))
    # Where the two kinds lie far apart, the threshold need not sit at the edge of the positive ones.
    threshold = max(threshold, (threshold + float(np.quantile(found, FALSE_ALARMS))) / 2)
    if (found > threshold).mean() < LEAST_RECALL:
        return None
    negation.threshold, negation.sure = threshold, max(threshold, float(np.median(found)))
    return negation


def _divided(pairs: Pairs) -> tuple[list[str], list[str]]:
    """The translations of negative sentences, and of those that are plainly not."""
    negative, positive = [], []
    for english, text in pairs:
        if NEGATION.search(english):
            negative.append(text)
        elif not IMPLIED_NEGATION.search(english):
            positive.append(text)
    return negative, positive


def _weights(negative: list[str], positive: list[str]) -> dict[str, float]:
    sentences, words = incidence(map(words_of, negative + positive))
    features, names = incidence(map(_features, words))
    is_negative = np.arange(sentences.shape[0]) < len(negative)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        bias, weights = parameters[0], parameters[1:]
        scores = features @ weights + bias + PRIOR
        surprise = sentences @ np.logaddexp(0, scores) + 1e-3  # -log P(no word is negative)
        losses = np.where(is_negative, -np.log(-np.expm1(-surprise)), surprise)
        slopes = sentences.T @ np.where(is_negative, -1 / np.expm1(surprise.clip(max=50)), 1)
        slopes *= sigmoid(scores)
        gradient = np.append(slopes.sum(), features.T @ slopes + PENALTY * weights)
        return losses.sum() + PENALTY * weights @ weights / 2, gradient

    weights = minimum(loss, len(names) + 1)[1:].round(3).tolist()  # the threshold takes the bias's place
    return {
        name: weight for name, weight in zip(names, weights, strict=True) if abs(weight) >= SMALLEST_WEIGHT
    }
