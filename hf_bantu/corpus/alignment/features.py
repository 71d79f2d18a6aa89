"""What a sentence holds, as a row of a sparse matrix."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

GRAM = 4  # letters; a name or a stem is found whatever prefixes are joined to it
STEM = 6  # letters of a word that are kept, so that its English endings fall together

_WORD = re.compile(r"[^\W\d_]+")
_NAME = re.compile(r"(?<=[^.!?] )[A-Z][^\W\d_]+|(?<=[a-z-])[A-Z][^\W\d_]+")
_SIGN = re.compile(r'\d+|[?!:;(%@"¶]')
_QUOTES = str.maketrans("“”«»", '""""')

Feature = Callable[[str], Iterable[str]]


def words(text: str) -> list[str]:
    return _WORD.findall(_plain(text).lower())


def stems(text: str) -> list[str]:
    return [word[:STEM] for word in words(text)]


def grams(text: str) -> list[str]:
    return [gram for word in words(text) for gram in _grams_of(word)]


def edged_grams(text: str) -> list[str]:
    """With the ends of words marked, which also gives short words a gram."""
    return [gram for word in words(text) for gram in _grams_of(f"<{word}>")]


def name_grams(text: str) -> list[str]:
    """Of words with a capital that no sentence's start explains, as in eThekwini."""
    return grams(" ".join(_NAME.findall(_plain(text))))


def signs(text: str) -> list[str]:
    """Numbers, and the marks that translations keep."""
    return _SIGN.findall(text.translate(_QUOTES))


def presence(*sides: tuple[Sequence[str], Feature]) -> list[sparse.csr_array]:
    """For each list of sentences, which features each sentence has. The matrices share their columns."""
    columns: dict[str, int] = {}
    found = [
        [
            [columns.setdefault(value, len(columns)) for value in dict.fromkeys(feature(text))]
            for text in texts
        ]
        for texts, feature in sides
    ]
    matrices = []
    for rows in found:
        ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        indices = np.fromiter((column for row in rows for column in row), np.int32)
        ones = np.ones(len(indices), np.float32)
        matrices.append(sparse.csr_array((ones, indices, ends), shape=(len(rows), len(columns))))
    return matrices


def _plain(text: str) -> str:
    """Without accents, which one side often leaves out."""
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


@lru_cache(maxsize=2**15)
def _grams_of(word: str) -> tuple[str, ...]:
    return tuple(word[i : i + GRAM] for i in range(len(word) - GRAM + 1))
