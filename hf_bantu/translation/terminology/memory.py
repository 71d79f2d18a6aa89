"""Sentences whose translations people have approved."""

from collections.abc import Iterable

from hf_bantu.corpus.text import normalise
from hf_bantu.translation.placeholders.masking import PLACEHOLDER
from hf_bantu.translation.sentences import margin_of
from hf_bantu.translation.spelling import is_in_capitals

_STRAIGHT = str.maketrans("‘’ʼ“”", "'''\"\"")


class Memory:
    """Of two translations of one sentence the later counts, since corrections are added at the end."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._approved = {_key(_unmarked(source)): _line(source, target) for source, target in pairs}
        self._in_capitals = {source.upper(): target.upper() for source, target in self._approved.items()}

    def look_up(self, text: str) -> str | None:
        """Spacing and the shape of quotation marks do not matter. Case and punctuation do."""
        key = _key(text)
        return self._approved.get(key) or (self._in_capitals.get(key) if is_in_capitals(key) else None)


def _key(text: str) -> str:
    return normalise(text).translate(_STRAIGHT)


def _unmarked(text: str) -> str:
    return text.removeprefix(margin_of(text))


def _line(source: str, target: str) -> str:
    """Without its bullet or number, which the text being translated supplies."""
    return normalise(PLACEHOLDER.sub("", _unmarked(target) if margin_of(source).strip() else target))
