"""An n-gram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

from typing import NamedTuple

import numpy as np

from hf_bantu.models.statistical.compiling import inlined
from hf_bantu.models.statistical.ngrams import ABSENT, ROOT, Sentences, Tree, child, ngram_rows
from hf_bantu.models.statistical.subwords import BOUNDARY

START = 1 + BOUNDARY  # the state before a sentence
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # for text too small or too regular to estimate them from


class LanguageModel(NamedTuple):
    """A value for each row of the tree. A state is the row of a context."""

    tree: Tree
    log_probs: np.ndarray
    backoffs: np.ndarray
    shorter: np.ndarray  # the row of the n-gram without its first id


@inlined
def predict(model: LanguageModel, state: int, token: int) -> tuple[float, int]:
    """The natural log of the token's probability after a state, and the state after it."""
    total, row = 0.0, child(model.tree, state, token)
    while row == ABSENT:
        total += model.backoffs[state]
        state = model.shorter[state]
        row = child(model.tree, state, token)
    return total + model.log_probs[row], row if model.backoffs[row] < 0 else model.shorter[row]


def estimate(text: Sentences, vocabulary: int, order: int) -> LanguageModel:
    keys, counts, shorter, ends = _count(text, vocabulary, order)
    # Below the highest order, an n-gram counts the distinct subwords before it, if it can have any.
    before = np.bincount(shorter[ends[1] :], minlength=len(keys))
    np.copyto(counts, before, casting="unsafe", where=before > 0)
    del before
    probabilities, backoffs = np.full(len(keys), 1 / vocabulary, np.float32), np.ones(len(keys), np.float32)
    for rows in map(slice, ends, ends[1:]):
        contexts = keys[rows] // vocabulary
        discounts = _discounts(counts[rows])[np.minimum(counts[rows], 3)]
        if not (totals := np.bincount(contexts, counts[rows])[contexts]).any():
            break
        backoffs[contexts] = np.bincount(contexts, discounts)[contexts] / totals
        own = (counts[rows] - discounts) / totals
        probabilities[rows] = own + backoffs[contexts] * probabilities[shorter[rows]]
    return LanguageModel(Tree.of(keys, vocabulary), np.log(probabilities), np.log(backoffs), shorter)


def _count(
    text: Sentences, vocabulary: int, order: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]:
    """Each row's key, count and shorter row, and where the rows of each order end."""
    edges = np.concatenate([text.starts[:-1], text.starts[1:]])
    text = Sentences(np.insert(text.ids, edges, BOUNDARY), text.starts + 2 * np.arange(len(text.starts)))
    keys, counts, shorter, ends = [], [], [], [0]
    ending_at = np.full(len(text.ids), ROOT, np.int32)
    for new, at, rows in ngram_rows(text, vocabulary, order):
        keys.append(new)
        counts.append(np.bincount(rows - ends[-1], minlength=len(new)).astype(np.int32))
        shorter.append(np.full(len(new), ROOT, np.int32))
        shorter[-1][rows - ends[-1]] = ending_at[at]
        ending_at[at] = rows
        ends.append(ends[-1] + len(new))
    counts[0][START] -= len(text.lengths)  # a sentence's start is never predicted
    return np.concatenate(keys), np.concatenate(counts), np.concatenate(shorter), [1, *ends[1:]]


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from a count of 0, 1, 2, and 3 or more."""
    seen = np.bincount(counts, minlength=5)[1:5]  # how many n-grams were seen once, twice...
    if seen.all():
        times = np.arange(1, 4)
        discounts = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
        if (discounts > 0).all():
            return np.array([0, *discounts])
    return np.array([0, *FALLBACK_DISCOUNTS])
