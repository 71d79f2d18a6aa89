"""Which training pairs are of the kind of text that the user wants to translate."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from math import log
from typing import TYPE_CHECKING

import numpy as np

from hf_bantu.corpus.bitext import BACKGROUND, WHOLE

if TYPE_CHECKING:
    from datasets import Dataset

_WORD = re.compile(r"[^\W\d]+")
GENERAL_SHARE = 0.5  # of the sample's word model, which alone would give most words no chance


def likeness(texts: Sequence[str], sample: Sequence[str]) -> np.ndarray:
    """How much likelier each text's words are in the sample than in all the texts (Moore and Lewis 2010)."""
    general, wanted = (
        Counter(word for text in part for word in _WORD.findall(text.lower())) for part in (texts, sample)
    )
    scale = (1 - GENERAL_SHARE) * general.total() / max(1, wanted.total())
    gains = {word: log(GENERAL_SHARE + scale * wanted[word] / count) for word, count in general.items()}
    words = (_WORD.findall(text.lower()) for text in texts)
    return np.array([sum(map(gains.__getitem__, found)) / (len(found) + 1) for found in words])


def own_rows(rows: "Dataset", dev: "Dataset | None") -> np.ndarray:
    """All but the background. With none, the sources that are more like dev than the whole text is."""
    roles = _column(rows, "role")
    if BACKGROUND in roles or not dev:
        return roles != BACKGROUND
    origins, source_of = np.unique(_column(rows, "origin"), return_inverse=True)
    if len(origins) < 2:
        return np.ones(len(rows), bool)
    scores = likeness(rows["source"][:], dev["source"][:])
    means = np.bincount(source_of, scores) / np.bincount(source_of)
    return (means >= min(scores.mean(), means.max()))[source_of] | (roles == WHOLE)


def is_protected(rows: "Dataset") -> np.ndarray:
    """The rows that no lack of time may leave out: --train, and the user's own where there is background."""
    roles = _column(rows, "role")
    return roles != BACKGROUND if BACKGROUND in roles else roles == WHOLE


def most_relevant(sources: Sequence[str], is_own: np.ndarray, protected: np.ndarray, most: int) -> np.ndarray:
    """The rows to learn from: those that must stay, then own ones at random, then those most like them."""
    if len(sources) <= most:
        return np.arange(len(sources))
    worth = likeness(sources, list(compress(sources, is_own)))
    worth[is_own] = worth.max() + 1 + np.random.default_rng(0).random(is_own.sum())
    worth[np.flatnonzero(protected)] = np.inf
    return np.sort(np.argsort(-worth, kind="stable")[: max(most, protected.sum())])


def with_less_background(rows: "Dataset", ratio: float) -> "Dataset":
    """The user's own pairs, and for each of them so many of the background that is most like them."""
    is_own = _column(rows, "role") != BACKGROUND
    if is_own.all() or not is_own.any():
        return rows
    return rows.select(most_relevant(rows["source"][:], is_own, is_own, round((1 + ratio) * is_own.sum())))


def _column(rows: "Dataset", name: str) -> np.ndarray:
    return np.array(rows[name][:], object)
