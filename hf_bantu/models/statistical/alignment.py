"""Which subwords of each training pair translate each other.

The model is eflomal's (Östling and Tiedemann 2016): IBM Model 1, then an HMM over jumps, then fertility,
by collapsed Gibbs sampling. eflomal itself needs a compiler to install.
"""

import numpy as np

from hf_bantu.models.statistical.compiling import compiled, side_by_side
from hf_bantu.models.statistical.ngrams import Sentences
from hf_bantu.models.statistical.subwords import PAD

LONGEST = 1000  # subwords; the time goes by the square of the length
# Sweeps of each model, for this many pairs or fewer. A sampler learns more in each sweep of a larger corpus.
SWEEPS, SWEEPS_PAIRS, LEAST_SHARE = (16, 16, 32), 3000, 0.125
LEXICON, JUMPS, FERTILITY = range(3)
LEXICON_PRIOR, PRIOR, NULL_PRIOR = 0.001, 0.5, 0.2
MOST_FERTILITY = 8
MOST_CELLS = 2**25  # of the lexicon. Beyond that, pairs of subwords share cells.
UNLINKED = -1


def align(
    sources: Sentences, targets: Sentences, seed: int, threads: int | None = None, as_if: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The position of every link in the sources' ids, and in the targets'.

    With `as_if`, it sweeps as often as for so many pairs.
    """
    share = min(1, max(LEAST_SHARE, (SWEEPS_PAIRS / (as_if or len(sources.lengths))) ** 0.5))
    sweeps = np.repeat([LEXICON, JUMPS, FERTILITY], [round(share * count) for count in SWEEPS])
    directions = (sources, targets), (targets, sources)
    forward, backward = side_by_side(lambda sides: _sample(*sides, sweeps, seed), directions, threads)
    return symmetrise(sources.starts, targets.starts, forward, backward)


@compiled
def _sample(sources: Sentences, targets: Sentences, sweeps: np.ndarray, seed: int) -> np.ndarray:
    """For each target subword, its source's place in the sentence. The last sweep takes the likeliest."""
    np.random.seed(seed)
    kinds, target_kinds = sources.ids.max() + 1, targets.ids.max() + 1
    links = np.full(len(targets.ids), UNLINKED, np.int32)
    lexicon, totals = np.zeros(MOST_CELLS, np.float32), np.full(kinds, LEXICON_PRIOR * target_kinds)
    shares = (1 / totals).astype(np.float32)
    jumps, fertility = np.ones(2 * LONGEST + 3, np.float32), np.zeros(len(sources.ids), np.int32)
    gains, odds = np.ones((kinds, MOST_FERTILITY + 1), np.float32), np.empty(LONGEST + 1, np.float32)
    for sweep, model in enumerate(sweeps):
        if model >= JUMPS:
            _estimate_jumps(jumps, links, sources.starts, targets.starts)
        if model == FERTILITY:
            _estimate_gains(gains, sources.ids, fertility)
        for pair in range(len(sources.starts) - 1):
            first, end = sources.starts[pair], targets.starts[pair + 1]
            length, before = sources.starts[pair + 1] - first, -1
            for at in range(targets.starts[pair], end):
                row, old = np.int64(targets.ids[at]) * kinds, links[at]
                if sweep:
                    source = PAD if old == UNLINKED else sources.ids[first + old]
                    lexicon[(row + source) & (MOST_CELLS - 1)] -= 1
                    totals[source] -= 1
                    shares[source] = 1 / totals[source]
                    fertility[first + max(old, 0)] -= old != UNLINKED
                following = at + 1
                while following < end and links[following] == UNLINKED:
                    following += 1
                after = links[following] if following < end else length

                total = 0.0
                for place in range(length):
                    source = sources.ids[first + place]
                    odds[place] = (
                        (
                            (lexicon[(row + source) & (MOST_CELLS - 1)] + np.float32(LEXICON_PRIOR))
                            * shares[source]
                            if sweep
                            else np.float32(1)
                        )
                        * jumps[LONGEST + 1 + place - before]
                        * jumps[LONGEST + 1 + after - place]
                        * gains[source, min(fertility[first + place], MOST_FERTILITY)]
                    )
                    total += odds[place]
                unlinked = (
                    (lexicon[(row + PAD) & (MOST_CELLS - 1)] + LEXICON_PRIOR) * shares[PAD] if sweep else 1.0
                )
                odds[length] = NULL_PRIOR * unlinked * jumps[LONGEST + 1 + after - before]

                new, left = 0, np.random.random() * (total + odds[length]) - odds[0]
                while left > 0 and new < length:
                    new += 1
                    left -= odds[new]
                if sweep == len(sweeps) - 1:
                    new = int(odds[: length + 1].argmax())
                links[at], source = UNLINKED, PAD
                if new < length:
                    links[at], source, before = new, sources.ids[first + new], new
                    fertility[first + new] += 1
                lexicon[(row + source) & (MOST_CELLS - 1)] += 1
                totals[source] += 1
                shares[source] = 1 / totals[source]
    return links


@compiled
def _estimate_jumps(
    jumps: np.ndarray, links: np.ndarray, source_starts: np.ndarray, starts: np.ndarray
) -> None:
    """How likely each distance is, from one link's source to the next one's."""
    counts = np.full(len(jumps), PRIOR)
    for pair in range(len(starts) - 1):
        before = -1
        for place in links[starts[pair] : starts[pair + 1]]:
            if place != UNLINKED:
                counts[LONGEST + 1 + place - before] += 1
                before = place
        counts[LONGEST + 1 + source_starts[pair + 1] - source_starts[pair] - before] += 1
    total = counts.sum()
    for jump in range(len(jumps)):
        jumps[jump] = counts[jump] / total


@compiled
def _estimate_gains(gains: np.ndarray, sources: np.ndarray, fertility: np.ndarray) -> None:
    """How much likelier a source subword is with one more link."""
    counts = np.full(gains.shape, PRIOR)
    for at in range(len(sources)):
        counts[sources[at], min(fertility[at], MOST_FERTILITY)] += 1
    for source in range(len(gains)):
        for links in range(MOST_FERTILITY):
            gains[source, links] = counts[source, links + 1] / counts[source, links]
        gains[source, MOST_FERTILITY] = 1e-3


@compiled
def symmetrise(
    source_starts: np.ndarray, target_starts: np.ndarray, forward: np.ndarray, backward: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """grow-diag-final-and: the links that both have, then neighbours that either has, then lone links."""
    sources, targets = np.empty((2, len(forward) + len(backward)), np.int32)
    source_used, target_used, count = np.zeros(len(backward), np.bool_), np.zeros(len(forward), np.bool_), 0
    for pair in range(len(source_starts) - 1):
        left, right, first = source_starts[pair], target_starts[pair], count
        proposed = [
            (left + forward[at], at) for at in range(right, target_starts[pair + 1]) if forward[at] >= 0
        ]
        for at in range(left, source_starts[pair + 1]):
            if backward[at] >= 0:
                proposed.append((at, right + backward[at]))
        phase = 0
        while phase < 3:
            before = count
            for source, target in proposed:
                free = (not source_used[source]) + (not target_used[target])
                taken = free == 2 and (
                    phase == 2 or (forward[target] == source - left and backward[source] == target - right)
                )
                for link in range(first, count if phase == 1 and free else first):
                    taken |= abs(sources[link] - source) <= 1 and abs(targets[link] - target) <= 1
                if taken:
                    sources[count], targets[count], count = source, target, count + 1
                    source_used[source] = target_used[target] = True
            phase += phase != 1 or count == before
    return sources[:count], targets[:count]
