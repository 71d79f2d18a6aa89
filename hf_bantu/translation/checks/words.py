"""The words of a sentence, as the checks see them."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from operator import itemgetter

from hf_bantu.languages import is_bantu
from hf_bantu.translation.checks.english import FUNCTION_WORDS

Pairs = Sequence[tuple[str, str]]

WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
STEM, LONGEST_WORD = 5, 40  # letters


@lru_cache(8)  # every check asks for those of the same two texts
def words_of(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.lower().replace("’", "'")))


def padded(text: str) -> str:
    """Its words between spaces, so that a run of letters can say that it begins or ends a word."""
    return f" {' '.join(words_of(text))} "


def stem_of(word: str, language: str) -> str:
    """Roughly what a word's forms share. Bantu words vary in their prefixes and their last vowel."""
    if is_bantu(language):
        return word[-STEM - 1 : -1] if len(word) > STEM else word
    return word.removesuffix("'s").removesuffix("s")[: STEM + 1]


def letter_runs(word: str, sizes: range) -> tuple[str, ...]:
    """Its character n-grams, with a space for either edge."""
    return _cutter(min(len(word), LONGEST_WORD) + 2, sizes)(f" {word} ")


@cache
def _cutter(length: int, sizes: range) -> Callable[[str], tuple[str, ...]]:
    """Several times faster than slicing in a loop."""
    slices = [slice(start, start + size) for size in sizes for start in range(length - size + 1)]
    return itemgetter(*slices) if len(slices) > 1 else lambda word: (word,) * len(slices)


def is_content_word(word: str) -> bool:
    return len(word) > 3 and word not in FUNCTION_WORDS
