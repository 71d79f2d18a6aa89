"""Rows of cells, as a spreadsheet shows them: finding the header, and the rows under it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import mode

from hf_bantu.corpus.formats.columns import (
    NoPairs,
    chosen_columns,
    language_columns,
    named_columns,
    numbered_columns,
    unknown_columns,
)
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.layout import Layout, Row
from hf_bantu.corpus.formats.names import language_named
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.tables import headers

logger = logging.getLogger(__name__)

MAX_TITLE_ROWS = 30


def rows_of_grid(grid: Iterable[tuple[int, list[str]]], place: str, hints: Hints) -> Iterator[Row]:
    """`grid` holds each row's line and its cells."""
    filled = ((line, cells) for line, cells in grid if any(cell.strip() for cell in cells))
    top = list(islice(filled, MAX_TITLE_ROWS))
    if not top:
        return
    layout, body = _layout(top, place, hints)
    read = uncorrected = 0
    for line, cells in chain(body, filled):
        if layout.is_repeated_by(cells):
            continue
        if _is_another_header(cells, layout, hints):
            logger.info(f"{place}, line {line}: taking this row for a new header.")
            layout = Layout(cells, place, hints)
        elif row := layout.row(line, cells):
            read += 1
            yield row
        else:
            uncorrected += 1
    if uncorrected and not read:
        raise NoPairs(
            f"{place}: no row has a correction, and drafts are never read as translations. To approve a "
            "draft, copy it into the Correction column."
        )
    if uncorrected:
        logger.info(f"{place}: {read:,} corrections; leaving out {uncorrected:,} rows that have none.")


def find_header(rows: Sequence[Sequence[str]], hints: Hints) -> int | None:
    """The row that names the languages. Any rows above it are titles."""
    expected = {*LANGUAGES, *(hints.pair or ()), *(hints.roles or ())}
    for i, cells in enumerate(rows):
        if chosen_columns(cells, hints) or language_columns(cells):
            return i
        columns = named_columns(cells, hints)
        # "Yes, Ewe" is a pair of sentences, though both are also ISO's words for languages.
        coded = i == 0 and all(cells[column][:2].islower() for column in columns)
        if columns and (coded or expected & set(columns.values())):
            neighbours = [*rows[max(i - 1, 0) : i], *rows[i + 1 : i + 2]]
            if not any(_has_languages_as_values(each, cells, columns, hints) for each in neighbours):
                return i
    return None


def _layout(
    top: list[tuple[int, list[str]]], place: str, hints: Hints
) -> tuple[Layout, list[tuple[int, list[str]]]]:
    """How to read the table, and those of its top rows that are data."""
    numbered = numbered_columns(hints)
    at = find_header([cells for _, cells in top[: 1 if numbered else None]], hints)
    if at is None:
        width = mode(len(cells) for _, cells in top)
        if not numbered or max(numbered) >= width:
            raise unknown_columns(place, next(cells for _, cells in top if len(cells) == width), hints)
        return Layout([], place, hints, numbered), top
    line, header = top[at]
    if at:
        logger.warning(f"{place}: the header is line {line}. The text above it is taken for a title.")
    return Layout(header, place, hints, numbered), top[at + 1 :]


def _has_languages_as_values(
    neighbour: Sequence[str], cells: Sequence[str], columns: dict[int, str], hints: Hints
) -> bool:
    """Two rows that name languages in the same columns, and differ in others, are both data."""
    if len(neighbour) != len(cells):
        return False
    if sum(bool(language_named(neighbour[i], hints.pair, listed_only=True)) for i in columns) < 2:
        return False
    return any(i not in columns and cell != neighbour[i] for i, cell in enumerate(cells))


def _is_another_header(cells: list[str], layout: Layout, hints: Hints) -> bool:
    """A header further down, perhaps spelt or ordered otherwise, or with one language changed."""
    if not layout.header or layout.naming or len(cells) <= max(layout.languages, default=0):
        return False
    found = set()
    for i in layout.languages:
        if not (language := headers.language_of(cells[i], hints.pair, listed_only=True)):
            return False
        found.add(language)
    return len(found) == len(layout.languages) and not found.isdisjoint(layout.languages.values())
