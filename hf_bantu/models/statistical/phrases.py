"""The phrase table: every pair of spans that the links allow, with its scores (Koehn et al. 2003)."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from hf_bantu.models.statistical.subwords import PAD

SCORES = ("source_given_target", "target_given_source", "lexical_source", "lexical_target", "rarity")
MOST_TRANSLATIONS = 20  # of one source phrase
RANKING = (1, 3, 1, 0.5, 0)  # the weights of the scores in choosing those
MOST_UNLINKED = 2  # subwords that a target phrase may take in at each edge
DISCOUNT = 0.7  # taken from every count: most pairs that are seen once are accidents

Sentences = Sequence[Sequence[int]]


class PhraseTable:
    """One row for each pair, sorted by source. Phrases are ids, padded on the right."""

    def __init__(self, sources: np.ndarray, targets: np.ndarray, scores: np.ndarray) -> None:
        self.arrays = {"sources": sources, "targets": targets, "scores": scores}
        self.longest = sources.shape[1]
        self._keys = _keys(sources)

    def __len__(self) -> int:
        return len(self._keys)

    def translations(self, phrase: Sequence[int]) -> list[tuple[list[int], list[float]]]:
        key = _keys(np.array([[*phrase, *[PAD] * (self.longest - len(phrase))]]))[0]
        rows = slice(self._keys.searchsorted(key, "left"), self._keys.searchsorted(key, "right"))
        targets = [[each for each in row if each != PAD] for row in self.arrays["targets"][rows].tolist()]
        return list(zip(targets, self.arrays["scores"][rows].tolist(), strict=True))


class _Concatenated(NamedTuple):
    """All the sentences of one language end to end, with padding around each."""

    ids: np.ndarray
    links: np.ndarray  # this side's position in every link


def build_table(
    sources: Sentences, targets: Sentences, links: Sequence[np.ndarray], longest: int
) -> PhraseTable:
    source = _side(sources, [each[:, 0] for each in links], longest)
    target = _side(targets, [each[:, 1] for each in links], longest)
    start, end, first, last = np.concatenate(list(_spans(source, target, longest)), axis=1)
    source_rows, source_of = _phrases(source.ids, start, end, longest)
    target_rows, target_of = _phrases(target.ids, first, last, longest)
    pairs, pair_of, counts = np.unique(
        source_of * len(target_rows) + target_of, return_inverse=True, return_counts=True
    )
    pair_source, pair_target = np.divmod(pairs, len(target_rows))

    def lexical(running: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A pair that was seen with several alignments gets the best of them."""
        best = np.full(len(pairs), -np.inf)
        np.maximum.at(best, pair_of, running[ends - 1] - running[starts - 1])
        return best

    scores = np.column_stack(
        [
            np.log((counts - DISCOUNT) / np.bincount(target_of)[pair_target]),
            np.log((counts - DISCOUNT) / np.bincount(source_of)[pair_source]),
            lexical(_lexical_logs(source, target).cumsum(), start, end),
            lexical(_lexical_logs(target, source).cumsum(), first, last),
            1 / counts,
        ]
    ).astype(np.float32)
    ranked = np.lexsort((-(scores @ RANKING), pair_source))
    kept = ranked[np.arange(len(pairs)) - pair_source.searchsorted(pair_source) < MOST_TRANSLATIONS]
    return PhraseTable(source_rows[pair_source[kept]], target_rows[pair_target[kept]], scores[kept])


def _side(sentences: Sentences, links: Sequence[np.ndarray], margin: int) -> _Concatenated:
    ids = [PAD] * margin + [each for sentence in sentences for each in (*sentence, PAD)] + [PAD] * margin
    starts = margin + np.cumsum([0, *(len(sentence) + 1 for sentence in sentences[:-1])])
    positions = np.concatenate([start + each for start, each in zip(starts, links, strict=True)])
    return _Concatenated(np.array(ids, np.int32), positions)


def _spans(source: _Concatenated, target: _Concatenated, longest: int) -> Iterator[np.ndarray]:
    """Columns of source start, source end, target start and target end, where no link leaves the pair."""
    size = len(source.ids)
    lowest, highest = np.full(size, len(target.ids)), np.full(size, -1)
    np.minimum.at(lowest, source.links, target.links)
    np.maximum.at(highest, source.links, target.links)
    source_links = np.bincount(source.links, minlength=size).cumsum()
    target_links = np.bincount(target.links, minlength=len(target.ids)).cumsum()
    source_pads, target_pads = (source.ids == PAD).cumsum(), (target.ids == PAD).cumsum()
    for length in range(1, longest + 1):
        start = np.arange(1, size - length)
        window = start[:, None] + np.arange(length)
        low, high = lowest[window].min(1), highest[window].max(1) + 1
        linked = (low < high) & (source_pads[start + length - 1] == source_pads[start - 1])
        start, low, high = start[linked], low[linked], high[linked]
        inside = source_links[start + length - 1] - source_links[start - 1]
        for left, right in product(range(min(longest, MOST_UNLINKED + 1)), repeat=2):
            first, last = low - left, high + right
            allowed = (
                (last - first <= longest)
                & (target_links[last - 1] - target_links[first - 1] == inside)
                & (target_pads[last - 1] == target_pads[first - 1])
            )
            yield np.stack([start, start + length, first, last])[:, allowed]
    # A subword with no link, such as an article, translates as the empty phrase.
    start = np.flatnonzero((highest < 0) & (source.ids != PAD))
    yield np.stack([start, start + 1, np.ones_like(start), np.ones_like(start)])


def _phrases(
    ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct phrases in order, and which of them each span is."""
    rows = np.column_stack([np.where(starts + at < ends, ids[starts + at], PAD) for at in range(width)])
    _, examples, phrase_of = np.unique(_keys(rows), return_index=True, return_inverse=True)
    return rows[examples], phrase_of


def _keys(rows: np.ndarray) -> np.ndarray:
    """Each row as one string of bytes, which numpy can sort and search."""
    return rows.astype(">u4").view(f"S{4 * rows.shape[1]}").ravel()


def _lexical_logs(side: _Concatenated, other: _Concatenated) -> np.ndarray:
    """At each position, the log of the subword's mean probability given those that it is linked to."""
    unlinked = np.setdiff1d(np.flatnonzero(side.ids != PAD), side.links)
    positions = np.concatenate([side.links, unlinked])
    given = np.concatenate([other.ids[other.links], np.full(len(unlinked), PAD)]).astype(np.int64)
    _, pair_of, counts = np.unique(given << 32 | side.ids[positions], return_inverse=True, return_counts=True)
    sums = np.bincount(positions, counts[pair_of] / np.bincount(given)[given], len(side.ids))
    links = np.bincount(positions, minlength=len(side.ids))
    return np.log(np.divide(sums, links, out=np.ones(len(sums)), where=links > 0))
