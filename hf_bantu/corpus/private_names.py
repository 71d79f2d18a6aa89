"""The names in a text that must not be published, left out so that no vocabulary learns to spell them.

There is no list of names for these languages, so this errs towards leaving out ordinary words too. That
costs little: such a word is still read and written, in more pieces.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

import regex

from hf_bantu.languages import Direction, kinship

if TYPE_CHECKING:
    from datasets import Dataset

_WORD = regex.compile(r"\S+@\S+|\d{5,}|[\p{L}\p{M}]+")
_STEM = regex.compile(r"\p{Lu}.*")  # after any prefix: uMkhabela
_OPENS = regex.compile(r"""(?r)(?:^|[.?!:]["'”’]* | ["'“‘])\W*$""")
SHORTEST_COPIED = 4  # letters


def without_private_names(
    texts: dict[str, list[str]], pairs: Mapping[Direction, "Dataset"], private: Collection[str]
) -> dict[str, list[str]]:
    """`texts` are the pairs' sentences by language, and `private` the origins that state no licence."""
    hidden: set[str] = set()
    unrelated = []
    for direction, rows in pairs.items():
        columns = zip(*(rows[column][:] for column in ("source", "target", "origin")), strict=True)
        own = [(source, target) for source, target, origin in columns if origin in private]
        hidden.update(*own)
        unrelated += [] if kinship(*direction) else own
    if not hidden:
        return texts
    names = PrivateNames(chain(*texts.values()), unrelated)
    return {
        language: [names.removed_from(line) if line in hidden else line for line in lines]
        for language, lines in texts.items()
    }


class PrivateNames:
    def __init__(self, texts: Iterable[str], unrelated: Iterable[tuple[str, str]]) -> None:
        """In the pairs of `unrelated` languages, a word on both sides is likely a name, in any case."""
        self._small: Counter[str] = Counter()
        self._capitalised: Counter[str] = Counter()
        for word, times in Counter(chain.from_iterable(map(_WORD.findall, texts))).items():
            stem = _STEM.search(word)
            (self._capitalised if stem else self._small)[(stem[0] if stem else word).lower()] += times
        self._is_usually_a_name = cache(self._is_usually_a_name)  # type: ignore[method-assign]
        self._copied: Counter[str] = Counter()  # how much more often than not
        for source, target in (map(str.lower, pair) for pair in unrelated):
            for word in _WORD.findall(source):
                self._copied[word] += 1 if len(word) >= SHORTEST_COPIED and word in target else -1

    def removed_from(self, text: str) -> str:
        return " ".join(_WORD.sub(lambda word: "" if self._is_name(word) else word[0], text).split())

    def _is_name(self, found: regex.Match) -> bool:
        word = found[0]
        if not word[0].isalpha() or "@" in word:  # an address, or a long number
            return True
        if not word.islower() and not (word.istitle() and _OPENS.search(found.string, 0, found.start())):
            return True
        return self._is_usually_a_name(word)

    def _is_usually_a_name(self, word: str) -> bool:
        stems = (word[prefix:].lower() for prefix in range(max(1, min(5, len(word) - SHORTEST_COPIED))))
        return any(self._copied[stem] > 0 or self._capitalised[stem] > self._small[stem] for stem in stems)
