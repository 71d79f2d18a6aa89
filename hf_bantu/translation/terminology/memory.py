"""Sentences whose translations people have approved."""

from collections.abc import Iterable, Iterator

from hf_bantu.corpus.text import normalise
from hf_bantu.translation.placeholders.masking import PLACEHOLDER
from hf_bantu.translation.sentences import margin_of, may_be_meaning
from hf_bantu.translation.spelling import is_in_capitals

_STRAIGHT = str.maketrans("‘’ʼ“”", "'''\"\"")


class Memory:
    """Of two translations of one sentence the later counts, since corrections are added at the end."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self.pairs = list(pairs)
        exact, unmarked = {}, {}
        for source, target in _lines(self.pairs):
            margin, own = margin_of(source), margin_of(target)
            is_layout = margin and not may_be_meaning(margin, source[len(margin) :])
            if is_layout and (own == margin or not any(map(str.isdigit, margin))):
                bare = target if may_be_meaning(own, target[len(own) :]) else target[len(own) :]
                unmarked[_key(source[len(margin) :])] = bare
                target = target if own else margin + target
            exact[_key(source)] = target
        self._approved = unmarked | exact
        self._in_capitals = {source.upper(): target.upper() for source, target in self._approved.items()}

    def look_up(self, text: str) -> str | None:
        """Spacing and the shape of quotation marks do not matter. Case and punctuation do."""
        key = _key(text)
        return self._approved.get(key) or (self._in_capitals.get(key) if is_in_capitals(key) else None)


def _key(text: str) -> str:
    return normalise(text).translate(_STRAIGHT)


def _lines(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Text is looked up a line at a time, so a cell of several lines gives each of them too."""
    for source, target in pairs:
        sources, targets = source.strip().split("\n"), target.strip().split("\n")
        lines = zip(sources, targets, strict=True) if len(sources) == len(targets) > 1 else []
        for left, right in (*lines, (source, target)):
            if right := normalise(PLACEHOLDER.sub("", right)):
                yield normalise(left), right
