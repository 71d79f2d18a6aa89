"""A run's models behind one `translate`, whether a direction takes one model or a chain of them."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple, overload

from hf_bantu.errors import LanguageError, SettingsError
from hf_bantu.languages import Direction, language_code
from hf_bantu.translation.engine import Engine
from hf_bantu.translation.segments import split_to_fit


class Leg(NamedTuple):
    engine: Engine
    direction: Direction


class Translator:
    """What `hf_bantu.load` returns."""

    def __init__(self, routes: Mapping[Direction, list[Leg]]) -> None:
        self._routes = routes

    @property
    def directions(self) -> list[str]:
        """The directions that it translates, such as "en-zu", the run's own pair first."""
        return [str(direction) for direction in self._routes]

    @overload
    def translate(self, text: str, *, to: str, source: str | None = ..., beams: int | None = ...) -> str: ...

    @overload
    def translate(
        self, text: Iterable[str], *, to: str, source: str | None = ..., beams: int | None = ...
    ) -> list[str]: ...

    def translate(
        self, text: str | Iterable[str], *, to: str, source: str | None = None, beams: int | None = None
    ) -> str | list[str]:
        """Translate a text, or each of several. Every line gives one line, and a blank one stays blank."""
        if isinstance(text, str):
            return self.translate([text], to=to, source=source, beams=beams)[0]
        if beams is not None and beams < 1:
            raise SettingsError(f"The number of beams must be 1 or more, not {beams}.")
        texts = [each.split("\n") for each in text]
        lines = [line for each in texts for line in each]
        for leg in self._route(to, source):
            lines = _translate_lines(leg, lines, beams)
        translated = iter(lines)
        return ["\n".join(islice(translated, len(each))) for each in texts]

    def _route(self, to: str, source: str | None = None) -> list[Leg]:
        """The models that a text passes through. Without `source`, the first direction into `to`."""
        known = f"This model translates {', '.join(self.directions)}."
        try:
            target, origin = language_code(to), source and language_code(source)
        except LanguageError as error:
            raise LanguageError(f"{error} {known}") from None
        for direction, legs in self._routes.items():
            if direction.target == target and origin in (None, direction.source):
                return legs
        raise LanguageError(f"Cannot translate {f'from {origin} ' if origin else ''}into {target}. {known}")


def _translate_lines(leg: Leg, lines: list[str], beams: int | None) -> list[str]:
    engine, (source, target) = leg
    pieces = [split_to_fit(line, source, lambda text: engine.fits(text, target)) for line in lines]
    distinct = list(dict.fromkeys(piece for line in pieces for piece in line))
    translations = dict(zip(distinct, engine.translate(distinct, target, beams), strict=True))
    # A byte-level model can produce a line break, which would misalign every line after it.
    return [" ".join(" ".join(translations[piece] for piece in line).split()) for line in pieces]
