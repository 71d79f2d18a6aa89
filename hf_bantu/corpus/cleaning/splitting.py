"""Splitting by a hash of the text. docs/cleaning.md gives the promises that this keeps.

Each pair draws a number from 0 to 1: the hash of its side in the first language by `precedence`.
Draws pass between pairs that share a sentence, so translations of one sentence see the same draws:

- The lowest draw in the first language decides: low is test, next is dev, the rest is train.
- A draw in a later language that is low enough for test made the sentence a test sentence before the
  first language joined the corpus. So it cannot be train, and is dev. Where there are such draws they alone
  fill dev, which keeps the shares near those asked for.

Added rows only add draws, and a low draw of any language bars a sentence from train. A set that
outgrows its cap keeps its lowest draws, so it lies within the set that no cap would give.
"""

from collections.abc import Collection

import numpy as np

from hf_bantu.corpus.bitext import Bitext, precedence
from hf_bantu.corpus.options import SPLITS, HeldOut
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction

TRAIN, DEV, TEST = range(3)
# Draws pass only so far. Web-mined pairs chain into one lump, which would else be all test.
MAX_STEPS = 3
_SCALE = 2**32  # a draw is a whole number below this, so that it adds to a language's rank exactly
_NO_DRAW = 2**62 - 1


def split(bitexts: list[Bitext], held_out: HeldOut, given: Collection[tuple[Direction, str]]) -> list[Bitext]:
    """Divide training text, making only the dev and test sets that are not `given` for its languages."""
    bitexts = [bitext for bitext in bitexts if bitext.pairs]
    if not bitexts:
        return []
    deciding, lowest, contested = _draws(bitexts)
    sizes = [len(bitext.pairs) for bitext in bitexts]
    choice = np.full(sum(sizes), TRAIN)
    test = deciding < held_out.test
    dev = ~test & ((lowest < held_out.test) | (~contested & (deciding < held_out.test + held_out.dev)))
    for languages in dict.fromkeys(bitext.languages for bitext in bitexts):
        rows = np.repeat([bitext.languages == languages for bitext in bitexts], sizes)
        wants_dev, wants_test = ((languages, name) not in given for name in ("dev", "test"))
        if held_out.counted:
            counts = int(held_out.dev) * wants_dev, int(held_out.test) * wants_test
            choice[rows] = _by_count(deciding[rows], *counts, languages)
            continue
        choice[rows & dev & wants_dev] = DEV
        choice[rows & test & wants_test] = TEST
        if wants_test and not wants_dev:
            choice[rows & (lowest < held_out.test)] = TEST
        if held_out.at_most is not None:
            for code in (DEV, TEST):
                held = np.flatnonzero(rows & (choice == code))
                choice[held[_surplus(deciding[held], held_out.at_most)]] = TRAIN
    return [
        bitext.having((bitext.pairs[row] for row in np.flatnonzero(chosen == code)), name)
        for bitext, chosen in zip(bitexts, np.split(choice, np.cumsum(sizes)[:-1]), strict=True)
        for code, name in enumerate(SPLITS)
    ]


def _draws(bitexts: list[Bitext]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair: the deciding draw, the lowest draw, and whether several languages drew."""
    languages = sorted({language for bitext in bitexts for language in bitext.languages}, key=precedence)
    pairs = [pair for bitext in bitexts for pair in bitext.pairs]
    sources = np.fromiter((pair.source_key or pair.target_key for pair in pairs), np.uint64)
    targets = np.fromiter((pair.target_key or pair.source_key for pair in pairs), np.uint64)
    votes = np.fromiter((pair.votes for pair in pairs), bool)
    rank = np.concatenate([np.full(len(b.pairs), languages.index(b.languages.source)) for b in bitexts])
    draw = (sources % _SCALE).astype(np.int64)
    distinct, sentences = np.unique(np.concatenate([sources, targets]), return_inverse=True)
    left, right = sentences.reshape(2, -1)

    def least_nearby(values: np.ndarray) -> np.ndarray:
        values = np.where(votes, values, _NO_DRAW)
        for _ in range(min(len(languages) - 1, MAX_STEPS)):
            least = np.full(len(distinct), _NO_DRAW)
            np.minimum.at(least, left, values)
            np.minimum.at(least, right, values)
            values = np.minimum(least[left], least[right])
        return values

    first_rank, deciding = np.divmod(least_nearby(rank * _SCALE + draw), _SCALE)
    last_rank = -least_nearby(-rank)
    return deciding / _SCALE, least_nearby(draw) / _SCALE, last_rank > first_rank


def _surplus(draws: np.ndarray, room: int) -> np.ndarray:
    """Which pairs do not fit, when the lowest draws come first. Pairs with one draw stay together."""
    _, place, sizes = np.unique(draws, return_inverse=True, return_counts=True)
    left_out = np.ones(len(sizes), bool)
    for group, size in enumerate(sizes.tolist()):
        if size <= room:
            left_out[group] = False
            room -= size
    return left_out[place]


def _by_count(draws: np.ndarray, dev: int, test: int, languages: Direction) -> np.ndarray:
    """The lowest draws are test and the next dev. Pairs with one draw stay together and count once."""
    distinct, place = np.unique(draws, return_inverse=True)
    if dev + test >= len(distinct):
        raise DataError(
            f"--split asks for {dev + test:,} dev and test pairs, but {languages} has only "
            f"{len(distinct):,} different sentences. Ask for fewer, or give shares such as 80/10/10."
        )
    return np.select([place < test, place < test + dev], [TEST, DEV], TRAIN)
