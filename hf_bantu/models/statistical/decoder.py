"""Beam search for the best order and translation of a sentence's phrases.

There is a stack for each number of source subwords covered. Extensions wait in it under an estimate, and
only the most promising meet the language model (cube pruning, Huang and Chiang 2007).
"""

from heapq import heapify, heappop, heapreplace
from typing import NamedTuple

import numpy as np

from hf_bantu.models.statistical.compiling import compiled, inlined
from hf_bantu.models.statistical.language_model import START
from hf_bantu.models.statistical.ngrams import ROOT
from hf_bantu.models.statistical.options import (
    COPY,
    DISTORTION,
    FEATURES,
    FLUENCY,
    JUMPS,
    ORIENTATION,
    Model,
    add_features,
    find_options,
    follow,
    length_of,
    token_of,
)
from hf_bantu.models.statistical.phrases import orientation

POPS_PER_BEAM = 5
FARTHEST = 50  # subwords past a gap, as coverage is held in the bits of one number
NONE = -1
TEMPERATURE = 1.0  # of drawing other translations
CONTEXT_FEATURES = len(FEATURES) - FLUENCY

# A partial translation, which ends with the table's `row` for the source from `start` to `end`.
HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("estimate", np.float64),  # the score plus the future score of what is left
        ("gap", np.int64),  # the first source subword that is not covered
        ("beyond", np.int64),  # a bit for each one from there on
        *((name, np.int64) for name in ("start", "end", "row", "previous", "state", "own_state", "word")),
        ("recombined", np.int64),  # the next worse way to the same state
    ]
)


class Lattice(NamedTuple):
    hypotheses: np.ndarray
    features: np.ndarray  # those of each one's last phrase that depend on what came before
    best: int


@compiled
def search(model: Model, weights: np.ndarray, source: np.ndarray, beams: int, limit: int) -> Lattice:
    """No phrase that leaves a gap may end more than `limit` subwords past the gap's start."""
    options, spans = find_options(model, weights, source)
    future = _future_scores(options, spans, limit)
    pops, longest = POPS_PER_BEAM * beams, spans.shape[1] - 1
    hypotheses = np.zeros(1 + len(source) * pops, HYPOTHESIS)
    features = np.zeros((len(hypotheses), CONTEXT_FEATURES))
    empty = hypotheses[0]
    empty.state, empty.own_state, empty.word, empty.previous, empty.recombined = (
        START,
        START,
        ROOT,
        NONE,
        NONE,
    )
    stacks, distinct = np.full((len(source) + 1, beams), NONE), np.empty(pops, np.int64)
    stacks[0, 0], count = 0, 1
    for covered in range(1, len(source) + 1):
        # The negated estimate with an option, that option, the hypothesis to extend, and the span.
        waiting = [(0.0, 0, 0, 0, 0)][:0]
        for length in range(1, min(longest, covered) + 1):
            for index in stacks[covered - length]:
                if index == NONE:
                    break
                old = hypotheses[index]
                for start in range(
                    old.gap, min(len(source) - length + 1, old.gap + max(1, limit - length + 1))
                ):
                    first = spans[start, length, 0]
                    if first < spans[start, length, 1] and not old.beyond & _bits(start - old.gap, length):
                        estimate = _estimate(old, start, length, future, weights[DISTORTION])
                        waiting.append((-estimate - options[first].estimate, first, index, start, length))
        heapify(waiting)
        kinds, is_last = 0, covered == len(source)
        for _ in range(pops):
            if not waiting:
                break
            cost, option, index, start, length = waiting[0]
            estimate = -cost - options[option].estimate
            if option + 1 < spans[start, length, 1]:
                heapreplace(
                    waiting, (-estimate - options[option + 1].estimate, option + 1, index, start, length)
                )
            else:
                heappop(waiting)
            old, new = hypotheses[index], hypotheses[count]
            new.start, new.end, new.row, new.previous = start, start + length, options[option].row, index
            new.gap, new.beyond = _covering(old, start, length)
            features[count, JUMPS - FLUENCY] = start != old.end
            if new.row != COPY and len(model.table.orders) and length_of(model.table, new.row):
                features[count, ORIENTATION - FLUENCY] = model.table.orders[
                    new.row, orientation(old.end, start)
                ]
            gain, new.state, new.own_state, new.word = follow(
                model, weights, new.row, old.state, old.own_state, old.word, is_last, features[count]
            )
            gain += options[option].score
            features[count, DISTORTION - FLUENCY] = abs(start - old.end)
            new.score, new.estimate = (
                old.score + gain + weights[DISTORTION] * abs(start - old.end),
                estimate + gain,
            )
            kinds = _recombine(hypotheses, count, distinct, kinds, is_last)
            count += 1
        for rank in range(min(beams, kinds)):
            for other in range(rank + 1, kinds):
                if hypotheses[distinct[other]].estimate > hypotheses[distinct[rank]].estimate:
                    distinct[rank], distinct[other] = distinct[other], distinct[rank]
            stacks[covered, rank] = distinct[rank]
    return Lattice(hypotheses, features, stacks[-1, 0])


@compiled
def _future_scores(options: np.ndarray, spans: np.ndarray, limit: int) -> np.ndarray:
    """By start and length, the best score that a span can get out of context. Length 0 is all the rest."""
    future = np.full((len(spans) + 1, limit + 1), -np.inf)
    future[-1, 0] = 0
    for start in range(len(spans) - 1, -1, -1):
        for length in range(1, spans.shape[1]):
            if spans[start, length, 0] < spans[start, length, 1]:
                best = options[spans[start, length, 0]].estimate
                future[start, 0] = max(future[start, 0], best + future[start + length, 0])
                for whole in range(length, limit + 1):
                    rest = future[start + length, whole - length] if whole > length else 0.0
                    future[start, whole] = max(future[start, whole], best + rest)
    return future


@inlined
def _bits(start: int, length: int) -> int:
    return ((1 << length) - 1) << start


@inlined
def _covering(old: np.record, start: int, length: int) -> tuple[int, int]:
    """The `gap` and `beyond` once this span is covered too."""
    gap, beyond = old.gap, old.beyond | _bits(start - old.gap, length)
    while beyond & 1:
        gap, beyond = gap + 1, beyond >> 1
    return gap, beyond


@inlined
def _estimate(old: np.record, start: int, length: int, future: np.ndarray, distortion: float) -> float:
    """Without the option's score. The jump back to a gap is charged now, or leaving one would look cheap."""
    at, covered = _covering(old, start, length)
    estimate, open_run = old.score + distortion * (abs(start - old.end) + abs(start + length - at)), 0
    while covered:
        if covered & 1 and open_run:
            estimate += future[at - open_run, open_run]
        at, covered, open_run = at + 1, covered >> 1, 0 if covered & 1 else open_run + 1
    return estimate + future[at, 0]


@inlined
def _recombine(hypotheses: np.ndarray, index: int, distinct: np.ndarray, kinds: int, is_last: bool) -> int:
    """Of hypotheses whose futures are the same, only the best goes on. Gives how many kinds there are now."""
    new = hypotheses[index]
    new.recombined = NONE
    for kind in range(kinds):
        old = hypotheses[distinct[kind]]
        if is_last or (
            old.state == new.state
            and old.end == new.end
            and old.gap == new.gap
            and old.beyond == new.beyond
            and old.word == new.word
            and old.own_state == new.own_state
        ):
            if new.score > old.score:
                new.recombined, distinct[kind] = distinct[kind], index
            else:
                new.recombined, old.recombined = old.recombined, index
            return kinds
    distinct[kinds] = index
    return kinds + 1


@compiled
def paths(
    model: Model, source: np.ndarray, lattice: Lattice, draws: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best translation, then the other distinct ones among `draws` from all that the search met.

    For each: its features, and where its pieces start. For each piece: its id, and its source's span.
    """
    np.random.seed(seed)
    hypotheses, longest = lattice.hypotheses, model.table.targets.shape[1]
    features, starts = np.zeros((draws + 1, len(FEATURES))), np.zeros(draws + 2, np.int64)
    pieces, steps = (
        np.empty(((draws + 1) * len(source) * longest, 3), np.int32),
        np.empty(len(source), np.int64),
    )
    hashes, found = np.empty(draws + 1, np.int64), 0
    for draw in range(draws + 1):
        index, count = lattice.best, 0
        while index:
            steps[count] = _drawn(hypotheses, index) if draw else index
            index, count = hypotheses[steps[count]].previous, count + 1
        end, hashes[found], features[found] = starts[found], 0, 0
        for index in steps[:count][::-1]:
            step = hypotheses[index]
            add_features(model, source, step.start, step.row, features[found])
            for column in range(CONTEXT_FEATURES):
                features[found, FLUENCY + column] += lattice.features[index, column]
            for place in range(length_of(model.table, step.row)):
                token = token_of(model.table, step.row, place)
                pieces[end, 0], pieces[end, 1], pieces[end, 2] = token, step.start, step.end
                hashes[found] = hashes[found] * 1_000_003 + (token if step.row != COPY else -step.end)
                end += 1
        is_new = True
        for earlier in range(found):
            is_new &= hashes[earlier] != hashes[found]
        starts[found + 1] = end
        found += is_new
    return features[:found], starts[: found + 1], pieces[: starts[found]].copy()


@inlined
def _drawn(hypotheses: np.ndarray, best: int) -> int:
    """One of the ways to a state, the better ones more often."""
    chosen, total, index = best, 0.0, best
    while index != NONE:
        odds = np.exp((hypotheses[index].score - hypotheses[best].score) / TEMPERATURE)
        total += odds
        chosen = index if np.random.random() * total < odds else chosen
        index = hypotheses[index].recombined
    return chosen
