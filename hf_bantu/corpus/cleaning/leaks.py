"""Keeping dev and test sentences out of training."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import fuzz, process

from hf_bantu.corpus.bitext import Bitext, Removed
from hf_bantu.corpus.cleaning.filters import sift
from hf_bantu.corpus.text import bare
from hf_bantu.languages import Direction

NEAR = 90  # percent of letters in common
_SHORTEST = 20  # letters; shorter sentences are alike by chance
_END = 12  # only sentences that start or end with the same letters are compared
_MAX_ALIKE = 16  # and only so many of them, so that the time stays linear


class NearCopy(NamedTuple):
    place: str
    line: int
    train: str
    held_out: str
    languages: Direction


def keys_of(bitexts: Iterable[Bitext]) -> set[int]:
    """Every sentence, whatever its side or language."""
    return {key for b in bitexts for pair in b.pairs for key in (pair.source_key, pair.target_key)} - {0}


def without_leaks(bitexts: list[Bitext], barred: set[int], removed: list[Removed]) -> list[Bitext]:
    return [
        sift(bitext, lambda p: "leak" if p.source_key in barred or p.target_key in barred else None, removed)
        for bitext in bitexts
    ]


def near_copies(train: list[Bitext], held_out: list[Bitext]) -> list[NearCopy]:
    """Training pairs with a side that is nearly a dev or test sentence."""
    texts = {bare(text): text for b in held_out for side in b.sides().values() for text in side}
    alike: dict[bytes, list[bytes]] = defaultdict(list)
    for letters in texts:
        for end in _ends(letters):
            if len(alike[end]) < _MAX_ALIKE:
                alike[end].append(letters)

    def nearest(text: str) -> str | None:
        letters = bare(text)
        for candidates in filter(None, map(alike.get, _ends(letters))):
            if best := process.extractOne(letters, candidates, scorer=fuzz.ratio, score_cutoff=NEAR):
                return texts[best[0]]
        return None

    return [
        NearCopy(bitext.place, pair.line, text, near, bitext.languages)
        for bitext in train
        for pair in bitext.pairs
        if (near := nearest(text := pair.source) or nearest(text := pair.target))
    ]


def _ends(letters: bytes) -> tuple[bytes, ...]:
    return (letters[:_END], letters[-_END:]) if len(letters) >= _SHORTEST else ()
