"""Which column of a table is translated, and what the new one is called."""

import re
from typing import NamedTuple

from hf_bantu.documents.job import Job
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction, language_name
from hf_bantu.languages.table import LANGUAGES
from hf_bantu.tables.headers import is_data, languages_of
from hf_bantu.tables.rows import Row, Value, top_rows


class Column(NamedTuple):
    position: int
    header_line: int  # 0 if there is no header


def find_header(top: list[Row], job: Job) -> int | None:
    """The row that names the wanted column. A title may have that name too, and stands alone in its row."""
    rows = [
        index
        for index, row in enumerate(top)
        if _wanted(row, job) and (job.column or _can_be_header(top, index, job))
    ]
    return next((index for index in rows if top[index].filled > 1), rows[0] if rows else None)


def find_column(rows: list[Row], job: Job) -> Column | None:
    """By its header: --column, or else the source language's name. A number means that it has none."""
    if re.fullmatch(r"[1-9]\d{0,3}", job.column or ""):
        position = int(job.column or "") - 1
        return Column(position, 0) if any(len(row.cells) > position for row in rows) else None
    top = top_rows(rows)
    if (index := find_header(top, job)) is None:
        return None
    position, *others = _wanted(header := top[index], job)
    if others:
        names = " and ".join(repr(header.cells[column]) for column in (position, *others))
        raise DataError(f"{job.name} has the columns {names}. Name one with --column, or rename the other.")
    return Column(position, header.line)


def _wanted(row: Row, job: Job) -> list[int]:
    if job.column:
        name = job.column.strip().casefold()
        return [
            i for i, cell in enumerate(row.cells) if cell.strip().casefold() == name and not name.isdigit()
        ]
    hint = Direction(job.source, job.target) if job.source else None
    found = languages_of(row.cells, hint, needed=len(row.cells))
    return [i for i, code in found.items() if code == job.source or (not job.source and code in LANGUAGES)]


def _can_be_header(top: list[Row], index: int, job: Job) -> bool:
    """A cell of data may read `English` too, as in a column of school subjects."""
    row, above = top[index], top[:index]
    if any(map(is_data, row.cells)):
        return False
    just_above = above[-1] if above and above[-1].line == row.line - 1 else None
    if row.filled == 1:
        return not just_above and all(other.filled == 1 for other in top)
    column = _wanted(row, job)[0]
    is_under_a_header = (
        just_above and just_above.filled > 1 and "".join(just_above.cells[column : column + 1]).strip()
    )
    return not is_under_a_header and all(other.filled < row.filled for other in above)


def no_column(rows: list[Row], job: Job) -> DataError:
    widest = max(top_rows(rows), key=lambda row: row.filled, default=Row(0, []))
    wanted = (
        repr(job.column) if job.column else f"for {language_name(job.source) if job.source else 'a language'}"
    )
    return DataError(
        f"{job.name} has no column named {wanted}. It starts with: "
        f"{', '.join(repr(cell[:30]) for cell in widest.cells[:12]) or 'nothing'}. Give --column the name of "
        "the column to translate or, if the table has no header, its number."
    )


def new_cells(rows: list[Row], column: Column, job: Job) -> dict[int, str]:
    """The new column, by line. Its header is no language's name, lest drafts be read as training data."""
    sources = {
        line: cell
        for line, cells in rows
        if line > column.header_line
        for cell in cells[column.position : column.position + 1]
        if cell.strip() and not isinstance(cell, Value)
    }
    drafts = dict(zip(sources, job.translate_texts(sources.values()), strict=True))
    return {column.header_line: f"Draft ({job.target})", **drafts} if column.header_line else drafts
