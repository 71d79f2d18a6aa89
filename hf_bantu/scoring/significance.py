"""How far a score, or a difference of two, would move with other seeds and other test sentences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtr, stdtrit

from hf_bantu.scoring.counts import COLUMNS, corpus_score, score_totals

LEVEL = 0.05
RESAMPLES = 1000


@dataclass(frozen=True)
class Resampled:
    """One system's score for each seed, on the test set and on the resamples that all systems share."""

    scores: np.ndarray  # (seeds,)
    resamples: np.ndarray  # (seeds, resamples)
    sentences: int  # a group of repeats counts as one


def independent_groups(*columns: Sequence[str]) -> np.ndarray:
    """A number for each row. Rows that share a source or a reference have the same one."""
    rows = len(columns[0])
    firsts = []
    for column in columns:
        first_with: dict[str, int] = {}
        firsts += [first_with.setdefault(text, row) if text else row for row, text in enumerate(column)]
    links = np.ones(len(firsts)), (np.tile(np.arange(rows), len(columns)), firsts)
    return connected_components(coo_array(links, shape=(rows, rows)), directed=False)[1]


def resample(counts: np.ndarray, metric: str, groups: np.ndarray) -> Resampled:
    """`counts` is (seeds, sentences, counts). A group is drawn whole, since repeats are no new evidence."""
    distinct, places = np.unique(groups, return_inverse=True)
    totals = _draws(len(distinct))[:, places] @ counts[..., COLUMNS[metric]].astype(np.float32)
    return Resampled(corpus_score(counts, metric), score_totals(totals.astype(float), metric), len(distinct))


@lru_cache(maxsize=1)
def _draws(sentences: int) -> np.ndarray:
    """How often each resample holds each sentence."""
    random = np.random.default_rng(0)
    drawn = (random.integers(sentences, size=sentences) for _ in range(RESAMPLES))
    return np.array([np.bincount(indices, minlength=sentences).astype(np.float32) for indices in drawn])


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval, and its two-sided p against 0. One test sentence gives no interval."""

    value: float
    low: float | None
    high: float | None
    p: float


def estimate(system: Resampled, minus: Resampled | None = None) -> Estimate:
    """A system's mean score, or its lead over another, by a t-test on seeds and sentences together.

    A system with one seed adds only the noise of the sentences.
    """
    value = float(system.scores.mean() - (minus.scores.mean() if minus else 0))
    if (sentences := system.sentences) < 2:
        return Estimate(value, None, None, 1.0)
    seeded = [sample for sample in (system, minus) if sample and len(sample.scores) > 1]
    resamples = system.resamples.mean(0) - (minus.resamples.mean(0) if minus else 0)
    # A seed's own luck with the sentences is in the seeds' spread already, so it must not count twice.
    shared = max(0.0, resamples.var() - sum(map(_own_luck, seeded))) * sentences / (sentences - 1)
    parts = [(shared, sentences - 1)]  # each a variance and its degrees of freedom
    parts += [(sample.scores.var(ddof=1) / len(sample.scores), len(sample.scores) - 1) for sample in seeded]
    variance = sum(part for part, _ in parts)
    if variance < 1e-18:
        return Estimate(value, value, value, float(abs(value) < 1e-9))
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts)  # Satterthwaite
    error = math.sqrt(variance)
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return Estimate(value, value - margin, value + margin, float(2 * stdtr(freedom, -abs(value) / error)))


def _own_luck(system: Resampled) -> float:
    """The variance of the mean that comes from seeds differing in which sentences they get right."""
    apart = system.resamples - system.resamples.mean(0)
    return float(apart.var(axis=1).mean() / (len(system.scores) - 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them all is at most the level."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted
