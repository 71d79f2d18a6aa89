"""Tidying a sentence, and comparing sentences."""

import re
import string
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b

from hf_bantu.corpus.bitext import Pair

# Control codes that are not spacing, soft hyphens, zero-width spaces, direction marks and stray BOMs.
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff]")
# Unicode calls U+02BC a letter, but it is typed for an apostrophe.
_NOT_LETTERS = re.compile(r"[\W_\u02bc]+")
_ASCII_NOT_LETTERS = bytes(
    code for code in range(128) if chr(code) not in string.ascii_letters + string.digits
)


def normalise(text: str) -> str:
    """Composed letters (NFC) and single spaces. Case, apostrophes and diacritics stay as they are."""
    visible = text if text.isprintable() else _INVISIBLE.sub("", text)
    tidy = " ".join(unicodedata.normalize("NFC", visible).split())
    return text if tidy == text else tidy  # not a second copy of a clean corpus in memory


def bare(text: str) -> bytes:
    """The letters and digits of a text, without case, spacing or punctuation."""
    if text.isascii():  # most text is, and this way is five times as fast
        return text.encode().lower().translate(None, _ASCII_NOT_LETTERS)
    folded = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold()
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFC", folded)).encode()


def key(text: str) -> int:
    """A 64-bit hash of the bare text, 0 for none. It decides the split, so it must never change."""
    letters = bare(text)
    return int.from_bytes(blake2b(letters, digest_size=8).digest()) if letters else 0


def add_keys(pairs: Iterable[Pair]) -> None:
    for pair in pairs:
        pair.source_key, pair.target_key = key(pair.source), key(pair.target)
