"""Reading the rows under one header, and refusing those that could be read in two ways."""

import logging
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from hf_bantu.corpus.formats.columns import (
    chosen_columns,
    language_columns,
    listed,
    named_columns,
    side_columns,
    unknown_columns,
)
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.names import split_in_cell
from hf_bantu.errors import DataError
from hf_bantu.languages.codes import find_language
from hf_bantu.languages.table import AMBIGUOUS
from hf_bantu.tables import headers

logger = logging.getLogger(__name__)

# An embedding or a score, as programs print them.
_NUMBERS = re.compile(r"\s*(?:\[+\s*(?:[-+]?\d+\.\d*(?:e[-+]?\d+)?[\s,]+){2}|-?\d\.\d{5,}$)")
_TICK = re.compile(r"[\W\d]*(?:y|n|yes|no|true|false|ok|x|n/?a|done)?\W*", re.IGNORECASE)


class Texts(NamedTuple):
    """What one row, record or unit of a file says in each language."""

    line: int
    texts: dict[str, str]  # by language
    split: str | None = None


def is_header(cells: Sequence[str], hints: Hints) -> bool:
    return bool(language_columns(cells) or named_columns(cells, hints))


def _tidy(name: str) -> str:
    return name.lstrip("\ufeff").strip().casefold()


class Layout:
    """`numbered` is what --columns says of a table by position."""

    def __init__(
        self, header: Sequence[str], place: str, hints: Hints, numbered: dict[int, str] | None = None
    ) -> None:
        self.header, self.place = header, place
        chosen = numbered or chosen_columns(header, hints)
        self.naming = {} if chosen else language_columns(header)
        if self.naming:
            unnamed = {i: side for i, side in side_columns(header).items() if i not in self.naming}
            if unnamed and not hints.roles:
                raise unknown_columns(place, header, hints)
            self.languages = {i: hints.roles[side] for i, side in unnamed.items() if hints.roles}
        else:
            self.languages = chosen or self._by_name(hints)
        self.names = list(map(_tidy, header))
        self.split_at = self.names.index("split") if "split" in self.names else None
        has_corrections = any(name.startswith("correction (") for name in self.names)
        self.is_review = has_corrections and any(map(headers.is_draft, header))
        languages = set(self.languages.values())
        self.rivals = [
            i
            for i, name in enumerate(header)
            if not (chosen or self.naming) and i not in self.languages
            if headers.could_be_one_of(name, languages, hints.pair)
        ]
        self.has_shown_text = bool(chosen)

    def is_repeated_by(self, cells: Sequence[str]) -> bool:
        """Files joined end to end repeat their header."""
        columns = [*self.languages, *self.naming]
        return all(i < min(len(cells), len(self.names)) and _tidy(cells[i]) == self.names[i] for i in columns)

    def row(self, line: int, cells: Sequence[Any]) -> Texts | None:
        """None for a draft that nobody has corrected."""
        cells = [*cells, *[None] * (len(self.header) - len(cells))]
        columns = self.languages | {i: self._language(line, cells[at]) for i, at in self.naming.items()}
        texts = {language: self._text(line, i, cells) for i, language in columns.items()}
        if len(texts) < len(columns):
            raise DataError(f"{self.place}, line {line}: both sides are said to be {next(iter(texts))}.")
        self.has_shown_text = self.has_shown_text or all(texts.values())
        for i in self.rivals:
            if isinstance(cells[i], str) and not _TICK.fullmatch(cells[i][:100]):
                raise self._ambiguous([*self.languages, i])
        if self.is_review and not all(text.strip() for text in texts.values()):
            return None
        return Texts(line, texts, None if self.split_at is None else split_in_cell(cells[self.split_at]))

    def _by_name(self, hints: Hints) -> dict[int, str]:
        found = named_columns(self.header, hints)
        for i, name in enumerate(self.header):
            if i not in found and (meanings := AMBIGUOUS.get(name.strip().casefold())) and not hints.columns:
                raise DataError(
                    f"{self.place}: the column {name!r} could be {' or '.join(meanings)}. "
                    "Rename it, or give --columns."
                )
        if hints.pair_in_name not in (None, hints.pair) and found.keys() == side_columns(self.header).keys():
            logger.info(f"{self.place}: reading the source and the target as {hints.roles}, by its name.")
        wanted = hints.wanted(set(found.values()), self.place)
        found = {i: language for i, language in found.items() if language in wanted}
        if len(wanted) < len(found):
            raise self._ambiguous(list(found))
        return found

    def _ambiguous(self, columns: list[int]) -> DataError:
        return DataError(
            f"{self.place}: of the columns {listed([self.header[i] for i in sorted(columns)])}, more than "
            "one could be the same language. Say which to read with --columns NAME=en,NAME=zu."
        )

    def _language(self, line: int, cell: object) -> str:
        if language := find_language(str(cell or "")):
            return language
        raise DataError(f"{self.place}, line {line}: {cell!r} is not a known language. Give its ISO code.")

    def _text(self, line: int, column: int, cells: list[Any]) -> str:
        cell = cells[column] if column < len(cells) else None
        text = "" if cell is None else str(cell)
        if isinstance(cell, list | dict | bytes) or (not self.has_shown_text and _NUMBERS.match(text)):
            raise DataError(
                f"{self.place}, line {line}: {self.header[column]!r} is not text, but {text[:24]!r}... "
                f"Columns found: {listed(self.header)}. Name those with the sentences, as "
                "--columns NAME=en,NAME=zu."
            )
        return text
