"""Translate with a pretrained model as its makers left it."""

from collections.abc import Iterable
from pathlib import Path

from hf_bantu.errors import LanguageError
from hf_bantu.languages import Direction, language_code, language_name
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.models.pretrained.engine import open_engine
from hf_bantu.translation.translator import Hop, Translator


class Untouched(Translator):
    """It takes any two languages that the model has, and lists those to and from English of our table."""

    def __init__(self, folder: Path, device: str) -> None:
        self.engine = open_engine(folder)
        self.engine.on(device)
        others = sorted(LANGUAGES.keys() - {"en"}, key=_bantu_first)
        listed = [*(Direction("en", code) for code in others), *(Direction(code, "en") for code in others)]
        if not any(map(self._takes, listed)):  # a model of one pair without English
            listed = [Direction(source, target) for source in others for target in others if source != target]
        super().__init__(
            {direction: [Hop(self.engine, direction)] for direction in listed if self._takes(direction)}
        )

    def _takes(self, direction: Direction) -> bool:
        return not self.engine.naming.lacking(direction)

    def to_score(self, available: Iterable[Direction]) -> list[Direction]:
        """Each pair one way: out of English if it can be, and else as the data names it."""
        chosen: dict[frozenset[str], Direction] = {}
        for direction in sorted(
            filter(self._takes, available), key=lambda direction: direction.source != "en"
        ):
            chosen.setdefault(frozenset(direction), direction)
        return list(chosen.values()) or list(self._routes)[:10]

    def other_languages(self, direction: Direction) -> list[str]:
        return []

    def _route(self, to: str, source: str | None = None) -> list[Hop]:
        target = language_code(to)
        listed = [direction.source for direction in self._routes if direction.target == target]
        # English, unless the model has only one other source.
        direction = Direction(language_code(source or (listed[0] if len(listed) == 1 else "en")), target)
        if direction.source == target:
            raise LanguageError(f"Say which language to translate into {language_name(target)}, with --from.")
        if lacking := self.engine.naming.lacking(direction):
            raise LanguageError(
                f"Cannot translate {direction}: the model was not trained for "
                f"{' or '.join(map(language_name, lacking))} there. Teach it with "
                f"`hf-bantu train fine_tune --init MODEL --pair {direction} --data SOURCE`."
            )
        return [Hop(self.engine, direction)]


def _bantu_first(code: str) -> tuple[bool, int]:
    return LANGUAGES[code].group is None, list(LANGUAGES).index(code)
