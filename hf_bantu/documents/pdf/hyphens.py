"""Join wrapped lines. A hyphen at a line's end may split a word, or belong to it, as in e-Afrika."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_WORD = re.compile(r"\w+(?:-\w+)*")
_BEFORE_HYPHEN = re.compile(r"(?<!\w)(\w+)[-‐]$")
SOFT_HYPHEN = "\xad"


class Joiner:
    """It learns from all of a document's lines how the document spells its words."""

    def __init__(self, lines: Sequence[str]) -> None:
        words = [word.casefold().split("-") for line in lines for word in _WORD.findall(line)]
        self._solid = Counter(part for parts in words for part in parts)
        self._hyphenated = Counter(pair for parts in words for pair in pairwise(parts))
        self._prefixes = Counter(first for first, _ in self._hyphenated)
        # A document that is never seen to split a word has only real hyphens at its lines' ends.
        breaks = [halves for line, following in pairwise(lines) if (halves := _halves(line, following))]
        split = sum(self._solid[first + second] > 0 for first, second in breaks)
        self._splits_words = split >= sum(self._hyphenated[halves] > 0 for halves in breaks)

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
        return self._splits_words and len(first) > 1 and self._prefixes[first] < 2


def _halves(line: str, following: str) -> tuple[str, str] | None:
    """Of what may be a split word. A capital or a digit after the hyphen shows that it is none."""
    first, second = _BEFORE_HYPHEN.search(line), re.match(r"\w+", following)
    if not (first and second and first[1].isalpha()):
        return None
    is_one_word = second[0][0].islower() or (
        first[1].isupper() and second[0].isupper() and second[0].isalpha()
    )
    return (first[1].casefold(), second[0].casefold()) if is_one_word else None
