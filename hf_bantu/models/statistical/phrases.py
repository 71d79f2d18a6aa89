"""The phrase table: every pair of spans that the links allow, with its scores (Koehn et al. 2003)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hf_bantu.models.statistical.compiling import compiled, inlined
from hf_bantu.models.statistical.ngrams import ROOT, Sentences, ngram_rows
from hf_bantu.models.statistical.subwords import PAD

SCORES = (
    *("source_given_target", "target_given_source", "lexical_source", "lexical_target", "rarity"),
    # Only where some pairs are the user's own: how those change the first two, and whether they have it.
    *("own_source_given_target", "own_target_given_source", "own"),
)
GENERAL_SCORES = 5
# Where a phrase's source lies, seen from that of the phrase before: next, further back, or further on.
NEXT, BACK, ON = range(3)
USUAL_ORDERS, ORDER_SMOOTHING = np.array([0.6, 0.2, 0.2]), 2.0
ORDERS = len(SCORES)  # their first column, while the table is built
MOST_TRANSLATIONS = 20  # of one source phrase
RANKING = np.array([1, 3, 1, 0.5, 0, 0.5, 2, 1], np.float32)  # the weights of the scores in choosing those
MOST_UNLINKED = 2  # subwords that a target phrase may take in at each edge
DISCOUNT = 0.7  # taken from every count: most pairs that are seen once are accidents
OWN_SMOOTHING = 2.0  # so many own occurrences count as much as the probability in all the text
# Beyond so many subwords of text, a source phrase that is this long must occur twice, or be a whole term.
PRUNED_FROM, PRUNED_LENGTH = 500_000, 3


class PhraseTable(NamedTuple):
    """One row for each pair, sorted by source. Phrases are ids, padded on the right."""

    sources: np.ndarray
    targets: np.ndarray
    scores: np.ndarray
    orders: np.ndarray  # the log of how much likelier than usual each orientation is; older models have none


class _Linked(NamedTuple):
    """One language's side of the pairs, and for each of its positions what extraction needs."""

    ids: np.ndarray
    starts: np.ndarray
    lowest: np.ndarray  # of the other side's positions that it is linked to
    highest: np.ndarray  # likewise, or -1
    lexical: np.ndarray  # the log of its mean probability given those


def build_table(
    sources: Sentences,
    targets: Sentences,
    links: tuple[np.ndarray, np.ndarray],
    longest: int,
    own: np.ndarray | None = None,
) -> PhraseTable:
    """`own` marks the pairs that are the user's own, if there are others too."""
    source, target = _linked(sources, targets, *links), _linked(targets, sources, *links[::-1])
    is_own = np.zeros(len(sources.lengths), bool) if own is None else own
    pair_at = np.repeat(np.arange(len(is_own), dtype=np.int32), sources.lengths)
    # Each span's number among the distinct phrases, by its length and its end. The empty phrase has 0.
    target_phrases = np.full((longest + 1, len(targets.ids) + 1), ROOT, np.int32)
    for length, (_, at, rows) in enumerate(ngram_rows(targets, int(targets.ids.max()) + 1, longest), 1):
        target_phrases[length, at + 1] = rows
    target_counts = np.zeros((target_phrases.max() + 1, 2), np.int32)  # in all pairs, and in the own
    _count_targets(source, target, pair_at, is_own, target_phrases, target_counts)

    width, parts = GENERAL_SCORES if own is None else len(SCORES), []
    for length, starts, groups in _occurrences(sources, longest):
        is_pruned = length >= PRUNED_LENGTH and len(sources.ids) > PRUNED_FROM
        if is_pruned:
            pairs = pair_at[starts]
            kept = (np.bincount(groups)[groups] > 1) | is_own[pairs] | (sources.lengths[pairs] == length)
            starts, groups = starts[kept], groups[kept]
        spans, scores = _score(
            source, target, pair_at, is_own, target_phrases, target_counts, starts, groups, length
        )
        ends = spans[:, 0] + length
        parts.append(
            (
                _padded(sources.ids, spans[:, 0], ends, longest),
                _padded(targets.ids, spans[:, 1], spans[:, 2], longest),
                scores[:, :width].copy(),
                scores[:, ORDERS:].copy(),
            )
        )
    del source, target, target_phrases, target_counts
    order = np.lexsort(np.concatenate([part[0] for part in parts]).T[::-1])
    return PhraseTable(*(np.concatenate(column)[order] for column in zip(*parts, strict=True)))


def _occurrences(sources: Sentences, longest: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each length: where source phrases start, with equal ones together, and a number for each phrase."""
    for length, (_, at, rows) in enumerate(ngram_rows(sources, int(sources.ids.max()) + 1, longest), 1):
        order = rows.argsort(kind="stable")
        yield length, at[order] - (length - 1), rows[order]


def _linked(side: Sentences, other: Sentences, links: np.ndarray, others: np.ndarray) -> _Linked:
    size = len(side.ids)
    lowest, highest = np.full(size, len(other.ids), np.int32), np.full(size, -1, np.int32)
    np.minimum.at(lowest, links, others)
    np.maximum.at(highest, links, others)
    unlinked = np.flatnonzero(highest < 0).astype(np.int32)
    positions = np.concatenate([links, unlinked])
    given = np.concatenate([other.ids[others], np.full(len(unlinked), PAD, np.int32)])
    pairs = given.astype(np.int64) << 32 | side.ids[positions]
    distinct, counts = np.unique(pairs, return_counts=True)
    probabilities = counts / np.bincount(given)[distinct >> 32]
    sums = np.bincount(positions, probabilities[distinct.searchsorted(pairs)], size)
    lexical = np.log(sums / np.bincount(positions, minlength=size)).astype(np.float32)
    return _Linked(side.ids, side.starts, lowest, highest, lexical)


def _padded(ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, width: int) -> np.ndarray:
    columns = [np.where(starts + at < ends, ids.take(starts + at, mode="clip"), PAD) for at in range(width)]
    return np.column_stack(columns)


@inlined
def _target_spans(
    source: _Linked, target: _Linked, pair: int, start: int, end: int, longest: int
) -> tuple[int, int, int, int]:
    """The least target span that no link leaves, and how far it may widen each way. That is -1 if none."""
    first, last = len(target.ids), 0
    for at in range(start, end):
        first, last = min(first, source.lowest[at]), max(last, source.highest[at] + 1)
    if not last:  # a subword with no link, such as an article, translates as the empty phrase
        return 0, 0, 0, 0 if end - start == 1 else -1
    if last - first > longest:
        return 0, 0, 0, -1
    for at in range(first, last):
        if target.highest[at] >= end or target.lowest[at] < start:
            return 0, 0, 0, -1
    left = right = 0
    while (
        left < MOST_UNLINKED and first - left > target.starts[pair] and target.highest[first - left - 1] < 0
    ):
        left += 1
    while (
        right < MOST_UNLINKED and last + right < target.starts[pair + 1] and target.highest[last + right] < 0
    ):
        right += 1
    return first, last, left, right


@inlined
def _orientation(source: _Linked, target: _Linked, pair: int, start: int, begin: int) -> int:
    """By the last linked subword before the target phrase. Unlinked ones are passed over, on both sides."""
    while begin > target.starts[pair] and target.highest[begin - 1] < 0:
        begin -= 1
    while start > source.starts[pair] and source.highest[start - 1] < 0:
        start -= 1
    end = target.highest[begin - 1] + 1 if begin > target.starts[pair] else source.starts[pair]
    return orientation(end, start)


@inlined
def orientation(previous_end: int, start: int) -> int:
    return NEXT if start == previous_end else BACK if start < previous_end else ON


@compiled
def _count_targets(
    source: _Linked,
    target: _Linked,
    pair_at: np.ndarray,
    is_own: np.ndarray,
    phrases: np.ndarray,
    counts: np.ndarray,
) -> None:
    longest = len(phrases) - 1
    for start, pair in enumerate(pair_at):
        for end in range(start + 1, min(start + longest, source.starts[pair + 1]) + 1):
            first, last, left, right = _target_spans(source, target, pair, start, end, longest)
            for begin in range(first - left, first + 1):
                for stop in range(last, min(last + right, begin + longest) + 1):
                    counts[phrases[stop - begin, stop], 0] += 1
                    counts[phrases[stop - begin, stop], 1] += is_own[pair]


@compiled
def _score(
    source: _Linked,
    target: _Linked,
    pair_at: np.ndarray,
    is_own: np.ndarray,
    phrases: np.ndarray,
    target_counts: np.ndarray,
    starts: np.ndarray,
    groups: np.ndarray,
    length: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each source phrase's best translations: their source start, target start and target end; and scores."""
    longest, room = len(phrases) - 1, len(starts) * (MOST_UNLINKED + 1) ** 2
    # Only the pages that are written take memory.
    spans, scores = np.empty((room, 3), np.int32), np.empty((room, ORDERS + 3), np.float32)
    row_of = np.full(len(target_counts), -1, np.int32)  # by target phrase, for the source phrase at hand
    kept = rows = total = own_total = 0
    for index, start in enumerate(starts):
        pair = pair_at[start]
        first, last, left, right = _target_spans(source, target, pair, start, start + length, longest)
        for begin in range(first - left, first + 1):
            for stop in range(last, min(last + right, begin + longest) + 1):
                phrase = phrases[stop - begin, stop]
                if row_of[phrase] < 0:
                    row_of[phrase] = rows
                    spans[rows, 0], spans[rows, 1], spans[rows, 2] = start, begin, stop
                    for column in range(scores.shape[1]):
                        scores[rows, column] = -np.inf if 2 <= column < 4 else 0
                    rows += 1
                found = scores[row_of[phrase]]  # the first two and the orders hold counts for now
                found[0], found[1] = found[0] + 1, found[1] + is_own[pair]
                total, own_total = total + 1, own_total + is_own[pair]
                found[ORDERS + _orientation(source, target, pair, start, begin)] += 1
                # A pair that was seen with several alignments gets the best of them.
                found[2] = max(found[2], source.lexical[start : start + length].sum())
                found[3] = max(found[3], target.lexical[begin:stop].sum())
        if index + 1 == len(starts) or groups[index + 1] != groups[index]:
            for row in range(kept, rows):
                phrase = phrases[spans[row, 2] - spans[row, 1], spans[row, 2]]
                row_of[phrase] = -1
                _to_probabilities(
                    scores[row], total, own_total, target_counts[phrase, 0], target_counts[phrase, 1]
                )
            kept = rows = _keep_best(spans, scores, kept, rows)
            total = own_total = 0
    return spans[:kept], scores[:kept]


@inlined
def _to_probabilities(
    scores: np.ndarray, of_source: int, own_of_source: int, of_target: int, own_of_target: int
) -> None:
    count, own = scores[0], scores[1]
    for column in range(2):
        total, own_total = of_source if column else of_target, own_of_source if column else own_of_target
        probability = (count - DISCOUNT) / total
        adapted = (max(0, own - DISCOUNT) + OWN_SMOOTHING * probability) / (own_total + OWN_SMOOTHING)
        scores[column], scores[GENERAL_SCORES + column] = np.log(probability), np.log(adapted / probability)
    scores[4], scores[7] = 1 / count, own > 0
    for order in range(3):
        lift = (scores[ORDERS + order] / USUAL_ORDERS[order] + ORDER_SMOOTHING) / (count + ORDER_SMOOTHING)
        scores[ORDERS + order] = np.log(lift)


@compiled
def _keep_best(spans: np.ndarray, scores: np.ndarray, first: int, end: int) -> int:
    """Move the best of these rows to their front, and give where those end."""
    if end - first <= MOST_TRANSLATIONS:
        return end
    ranks = np.zeros(end - first)
    for row in range(first, end):
        for column, weight in enumerate(RANKING):
            ranks[row - first] += weight * scores[row, column]
    for place in range(MOST_TRANSLATIONS):
        best = place + ranks[place:].argmax()
        ranks[best] = ranks[place]
        for column in range(3):
            spans[first + place, column], spans[first + best, column] = (
                spans[first + best, column],
                spans[first + place, column],
            )
        for column in range(scores.shape[1]):
            scores[first + place, column], scores[first + best, column] = (
                scores[first + best, column],
                scores[first + place, column],
            )
    return first + MOST_TRANSLATIONS
