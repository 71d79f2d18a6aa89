"""Sentences as one array of ids, and their n-grams as a tree in one sorted array."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hf_bantu.models.statistical.compiling import compiled, inlined

ROOT, ABSENT = 0, -1


class Sentences(NamedTuple):
    ids: np.ndarray  # end to end
    starts: np.ndarray  # of each sentence, and then the end of the last

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> "Sentences":
        ids = np.array([token for sentence in sentences for token in sentence], np.int32)
        return cls(ids, np.cumsum([0, *map(len, sentences)]))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def offsets(self) -> np.ndarray:
        """Each id's place in its sentence."""
        return (np.arange(len(self.ids)) - np.repeat(self.starts[:-1], self.lengths)).astype(np.int32)

    def select(self, rows: np.ndarray) -> "Sentences":
        lengths = self.lengths[rows]
        starts = np.append(0, lengths.cumsum())
        shifts = np.repeat(self.starts[:-1][rows] - starts[:-1], lengths)
        return Sentences(self.ids[np.arange(starts[-1]) + shifts], starts)


class Tree(NamedTuple):
    """Row 0 is the empty sequence, and row 1 + id is one id. A key is `parent row * vocabulary + id`."""

    keys: np.ndarray
    children: np.ndarray  # those of a row lie from here to the next row's
    vocabulary: int

    @classmethod
    def of(cls, keys: np.ndarray, vocabulary: int) -> "Tree":
        return cls(keys, _first_children(keys, vocabulary), vocabulary)


@compiled
def _first_children(keys: np.ndarray, vocabulary: int) -> np.ndarray:
    children, row = np.empty(len(keys) + 1, np.int32), 1
    for parent in range(len(children)):
        while row < len(keys) and keys[row] < parent * vocabulary:
            row += 1
        children[parent] = row
    return children


@inlined
def child(tree: Tree, parent: int, token: int) -> int:
    """The row of the parent's sequence with one more id, or ABSENT."""
    if parent == ROOT:
        return 1 + token
    key, low, end = parent * tree.vocabulary + token, tree.children[parent], tree.children[parent + 1]
    high = end
    while low < high:
        middle = (low + high) // 2
        if tree.keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < end and tree.keys[low] == key else ABSENT


def ngram_rows(
    text: Sentences, vocabulary: int, longest: int, *, from_starts: bool = False
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each length: the tree's further keys, the positions where such n-grams end, and their rows.

    With `from_starts`, only the n-grams that begin a sentence.
    """
    offsets, ending_at, rows = text.offsets, 1 + text.ids, 1 + vocabulary
    for length in range(1, longest + 1):
        at = np.flatnonzero(offsets == length - 1 if from_starts else offsets >= length - 1).astype(np.int32)
        if length == 1:
            yield np.arange(-1, vocabulary), at, ending_at[at]
            continue
        keys = ending_at[at - 1].astype(np.int64) * vocabulary + text.ids[at]
        order = keys.argsort()
        keys = keys[order]
        is_new = np.append(True, keys[1:] != keys[:-1])[: len(keys)]
        ending_at[at[order]] = rows - 1 + is_new.cumsum(dtype=np.int32)
        keys = keys[is_new]
        rows += len(keys)
        del order
        yield keys, at, ending_at[at]
