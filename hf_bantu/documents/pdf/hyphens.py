"""Join wrapped lines. A hyphen at a line's end may split a word, or belong to it, as in e-Afrika."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_WORD = re.compile(r"\w+(?:-\w+)*")
_BEFORE_HYPHEN = re.compile(r"(?<!\w)(\w+)[-‐]$")
SOFT_HYPHEN = "\xad"
SPLIT_LINES = 0.02  # of all lines
SHORTEST_WORD = 4  # letters; a shorter one is often a syllable too


class Joiner:
    """It learns from all of a document's lines how the document spells its words."""

    def __init__(self, lines: Sequence[str]) -> None:
        words = [word.casefold().split("-") for line in lines for word in _WORD.findall(line)]
        self._solid = Counter(part for parts in words for part in parts)
        self._hyphenated = Counter(pair for parts in words for pair in pairwise(parts))
        self._prefixes = Counter(first for first, _ in self._hyphenated)
        breaks = [halves for line, following in pairwise(lines) if (halves := _halves(line, following))]
        self._solid.subtract(half for halves in breaks for half in halves)
        # In a document that splits no words, a line seldom ends in a hyphen, and that is then a real one.
        self._splits_words = len(breaks) > SPLIT_LINES * len(lines)

    def join(self, lines: Sequence[str]) -> str:
        pieces = [self._before(line, following) for line, following in pairwise(lines)]
        return "".join([*pieces, lines[-1]]).replace(SOFT_HYPHEN, "")

    def _before(self, line: str, following: str) -> str:
        """The line, ready for the next to be put after it."""
        if halves := _halves(line, following):
            return line[:-1] if self._is_split(*halves) else line
        return line if re.search(r"\S[-‐/\xad]$", line[-2:]) else f"{line} "

    def _is_split(self, first: str, second: str) -> bool:
        solid, hyphenated = self._solid[first + second], self._hyphenated[first, second]
        if solid or hyphenated:
            return solid > hyphenated
        are_words = all(len(half) >= SHORTEST_WORD and self._solid[half] > 0 for half in (first, second))
        is_prefix = len(first) == 1 or self._prefixes[first] > 1
        return self._splits_words and not (are_words or is_prefix)


def _halves(line: str, following: str) -> tuple[str, str] | None:
    """Of what may be a split word. A capital or a digit after the hyphen shows that it is none."""
    first, second = _BEFORE_HYPHEN.search(line), re.match(r"\w+", following)
    if not (first and second and first[1].isalpha()):
        return None
    is_one_word = (
        second[0].isalpha() and second[0].isupper() if first[1][1:].isupper() else second[0][0].islower()
    )
    return (first[1].casefold(), second[0].casefold()) if is_one_word else None
