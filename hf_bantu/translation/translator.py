"""A run's models behind one `translate`, whether a direction takes one model or a chain of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Self, overload

from hf_bantu.corpus.options import Given
from hf_bantu.errors import DataError, LanguageError, SettingsError
from hf_bantu.languages import Direction, language_code
from hf_bantu.translation.checks.checker import Checker
from hf_bantu.translation.checks.evidence import Evidence
from hf_bantu.translation.drafting import Drafter
from hf_bantu.translation.drafts import Draft, Segment, text_of
from hf_bantu.translation.engines.chain import Hop
from hf_bantu.translation.engines.engine import Engine
from hf_bantu.translation.terminology.glossary import Glossary
from hf_bantu.translation.terminology.memory import Memory
from hf_bantu.translation.terminology.reading import read_approved

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Translator:
    """What `hf_bantu.load` returns."""

    def __init__(self, routes: Mapping[Direction, list[Hop]], evidence: Evidence | None = None) -> None:
        self._routes = routes
        self._evidence = evidence or Evidence()
        self._memories: dict[Direction, Memory] = {}
        self._glossaries: dict[Direction, Glossary] = {}

    def using(
        self,
        *,
        memory: "Given | Sequence[Given] | None" = None,
        glossary: "Given | Sequence[Given] | None" = None,
        pair: str | None = None,
    ) -> Self:
        """The same models, with approved sentences and terms from sources such as `data=` takes.

        `pair` gives the languages of columns named `source` and `target`, where the model has several pairs.
        """
        directions = list(self._routes)
        has_one_pair = len(set(map(frozenset, directions))) == 1
        hint = Direction.parse(pair) if pair else directions[0] if has_one_pair else None
        usable = [*directions, *([hint] if hint else [])]
        changed = copy(self)
        if memory is not None:
            changed = changed.remembering(read_approved(memory, usable, hint))
        if glossary is not None:
            terms = read_approved(glossary, usable, hint)
            changed._glossaries = {
                direction: Glossary(pairs, direction) for direction, pairs in terms.items()
            }
        return changed

    def remembering(self, approved: Mapping[Direction, Sequence[tuple[str, str]]]) -> Self:
        """The same models, with more in their memory. These pairs win over earlier ones."""
        changed = copy(self)
        changed._memories = self._memories | {
            direction: Memory([*self._memories.get(direction, Memory()).pairs, *pairs])
            for direction, pairs in approved.items()
        }
        return changed

    def checking(self, evidence: Evidence) -> Self:
        """The same models, with this evidence for their checks."""
        changed = copy(self)
        changed._evidence = evidence
        return changed

    def checker(self, direction: Direction) -> Checker:
        return Checker(self._evidence, direction)

    @property
    def directions(self) -> list[str]:
        """The directions that it translates, such as "en-zu", the run's own pair first."""
        return [str(direction) for direction in self._routes]

    def to_score(self, available: Iterable[Direction]) -> list[Direction]:
        """The directions to look for in test data that has these."""
        return list(self._routes)

    def other_languages(self, direction: Direction) -> list[str]:
        """Those that it was trained on beside the direction's own, and so may answer in."""
        return sorted({language for direction in self._routes for language in direction} - set(direction))

    @overload
    def translate(  # type: ignore[overload-overlap]  # a str is an Iterable[str] too
        self, text: str, *, to: str, source: str | None = ..., beams: int | None = ...
    ) -> str: ...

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
        return [draft.text for draft in self._draft(text, to, source, beams, identifies=False)]

    def draft(
        self,
        segments: Iterable[Segment | str],
        *,
        to: str,
        source: str | None = None,
        beams: int | None = None,
    ) -> list[Draft]:
        """Translate each segment, and say what was edited after the model and what may be wrong."""
        if isinstance(segments, str):
            segments = [segments]
        return self._draft(segments, to, source, beams, identifies=True)

    def _draft(
        self,
        texts: Iterable[Segment | str],
        to: str,
        source: str | None,
        beams: int | None,
        *,
        identifies: bool,
    ) -> list[Draft]:
        if beams is not None and beams < 1:
            raise SettingsError(f"The number of beams must be 1 or more, not {beams}.")
        segments: list[Segment] = [[text] if isinstance(text, str) else text for text in texts]
        if any(_SURROGATE.search(text_of(segment)) for segment in segments):
            raise DataError(
                "The text holds half of a surrogate pair, which is no character. Give valid Unicode."
            )
        direction = self.direction(to, source)
        drafter = Drafter(
            hops=self._route(to, source),
            direction=direction,
            beams=beams,
            memory=self._memories.get(direction, Memory()),
            glossary=self._glossaries.get(direction),
            checker=self.checker(direction),
            other_languages=self.other_languages(direction) if identifies else None,
        )
        return drafter.draft(segments)

    def direction(self, to: str, source: str | None = None) -> Direction:
        """The one that `translate` takes with these options."""
        hops = self._route(to, source)
        return Direction(hops[0].direction.source, hops[-1].direction.target)

    def _route(self, to: str, source: str | None = None) -> list[Hop]:
        """The models that a text passes through. Without `source`, the first direction into `to`."""
        known = f"This model translates {', '.join(self.directions)}."
        try:
            target, origin = language_code(to), source and language_code(source)
        except LanguageError as error:
            raise LanguageError(f"{error} {known}") from None
        for direction, hops in self._routes.items():
            if direction.target == target and origin in (None, direction.source):
                return hops
        refusal = f"Cannot translate {f'from {origin} ' if origin else ''}into {target}. {known}"
        for direction in self._routes:
            if direction.source == target and origin in (None, direction.target):
                raise LanguageError(
                    f"{refusal} Train the reverse direction with "
                    f"`hf-bantu train recommended --pair {direction.reversed()} --data SOURCE --output DIR`."
                )
        raise LanguageError(refusal)


def only_engine(translator: Translator, direction: Direction) -> Engine | None:
    """The model of a direction, unless it takes a chain of them."""
    first, *further = translator._route(direction.target, direction.source)
    return None if further else first.engine
