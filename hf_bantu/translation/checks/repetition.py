"""Take the loops out of a translation.

Banning repeated n-grams while decoding would also ban reduplication, which is grammar in these languages:
hambahamba, kancane kancane. So only what no grammar repeats so often is removed, afterwards.
"""

import re

_LOOPS = (
    re.compile(r"([^\s\d.]{1,12}?)\1{4,}"),  # a part of a word, five times
    re.compile(r"(?<!\S)((?:\S+ ){1,2}?)\1{3,}"),  # one or two words, four times
    re.compile(r"(?<!\S)((?:\S+ ){3,20}?)\1{2,}"),  # a phrase, three times
)
_MEANT = re.compile(r"([^\s\d.]{1,12}?)\1{4,}|(?<!\S)((?:\S+ ){1,20}?)\2{2,}")


def without_loops(translation: str, source: str) -> str:
    """Each loop once, unless the source repeats itself too. Words are apart by single spaces."""
    shortened = f"{translation} "
    for loop in _LOOPS:
        shortened = loop.sub(r"\1", shortened)
    shortened = shortened.rstrip()
    return translation if shortened == translation or _repeats(source) else shortened


def _repeats(source: str) -> bool:
    words = " ".join(re.findall(r"\w+", source.casefold()))
    return any(_MEANT.search(f"{text} ") for text in (source, words))
