"""Pairs in delimited text and workbooks: the header that names the languages, and the rows under it."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import mode

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats.columns import (
    NoPairs,
    chosen_columns,
    language_columns,
    named_columns,
    numbered_columns,
    unknown_columns,
)
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.layout import Layout, Texts
from hf_bantu.corpus.formats.names import split_named
from hf_bantu.corpus.formats.pairing import bitexts_of
from hf_bantu.errors import DataError
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.languages.words import language_named
from hf_bantu.system.lines import read_bytes
from hf_bantu.tables import headers
from hf_bantu.tables.delimited import Delimited
from hf_bantu.tables.rows import Row, top_rows
from hf_bantu.tables.workbook import read_sheets

logger = logging.getLogger(__name__)

UNPAIRED = "Sentence without a pair"  # a header in the sheet of what `data align` has left out
CHECKS = "Checks that ran"  # one in a review sheet


def read_delimited(file: File, hints: Hints) -> list[Bitext]:
    table = Delimited(read_bytes(file.path, str(file)), str(file), lambda rows: find_header(rows, hints))
    # Refuse for the columns, not for some later fault of a file that may be no table at all.
    rows = table.rows() if table.header_line or numbered_columns(hints) else table.top()
    return bitexts_of(_texts(rows, str(file), hints), file.origin(), str(file), file.split)


def read_workbook(file: File, hints: Hints) -> list[Bitext]:
    """Every sheet that names its languages."""
    if file.shown.suffix.casefold() in (".xls", ".ods"):
        raise DataError(f"{file}: this kind of workbook cannot be read. Save it as .xlsx or as CSV UTF-8.")
    bitexts: list[Bitext] = []
    skipped = []
    for sheet in read_sheets(read_bytes(file.path, str(file)), str(file)):
        if sheet.rows and {UNPAIRED, CHECKS} & set(sheet.rows[0].cells):
            continue
        place = f"{file} [{sheet.title}]"
        if sheet.uncomputed:
            logger.warning(
                f"{place}: formulas with no stored value, which are read as empty: "
                f"{len(sheet.uncomputed):,}, first in {sheet.uncomputed[0].coordinate}. Open the workbook in "
                "Excel or LibreOffice and save it, which computes them."
            )
        split = split_named(sheet.title) or file.split
        try:
            bitexts += bitexts_of(_texts(sheet.rows, place, hints), file.origin(), place, split)
        except NoPairs as error:
            skipped.append(error)
    if skipped and not bitexts:
        raise skipped[0]
    for problem in skipped:
        logger.warning(f"Skipping a sheet. {problem}")
    return bitexts


def _texts(rows: list[Row], place: str, hints: Hints) -> Iterator[Texts]:
    filled = (row for row in rows if row.filled)
    if not (top := top_rows(filled)):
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


def find_header(top: list[Row], hints: Hints) -> int | None:
    """The row that names the languages. Any rows above it are titles."""
    rows = [row.cells for row in top]
    expected = {*LANGUAGES, *(hints.pair or ()), *(hints.roles or ())}
    for i, cells in enumerate(rows):
        if chosen_columns(cells, hints) or language_columns(cells):
            return i
        columns = named_columns(cells, hints)
        # "Yes, Ewe" is a pair of sentences, though both are also ISO's words for languages.
        coded = i == 0 and all(cells[column][:2].islower() for column in columns)
        if columns and (coded or expected & set(columns.values())):
            neighbours = [*rows[max(i - 1, 0) : i], *rows[i + 1 : i + 2]]
            if not any(_has_languages_as_values(row, cells, columns, hints) for row in neighbours):
                return i
    return None


def _layout(top: list[Row], place: str, hints: Hints) -> tuple[Layout, list[Row]]:
    """How to read the table, and those of its top rows that are data."""
    numbered = numbered_columns(hints)
    at = find_header(top[: 1 if numbered else None], hints)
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
