"""CSV and TSV: one column is translated into a new last one."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from hf_bantu.documents.formats.columns import MAX_TITLE_ROWS, find_column, new_cells, no_column
from hf_bantu.documents.job import Job
from hf_bantu.documents.splicing import decode
from hf_bantu.errors import DataError

SEPARATORS = ",;\t|"
_FORMULA = re.compile(r"\s*[=+@-](?![\d.,]*$)")  # a spreadsheet would compute it


def rewrite(content: bytes, job: Job) -> bytes:
    bom, text = decode(content, job.name)
    lines = io.StringIO(text, newline="").readlines()
    separator = _separator(lines, job)
    records = list(_records(lines, separator, job.name))
    rows = [cells for _, cells in records]
    column = find_column(rows, job)
    if column is None:
        raise no_column(rows, job)
    first = column.header or 0
    width = max(map(len, rows[first:]))
    for number, row in enumerate(rows[first:], first + 1):
        if column.header is not None and any(cell.strip() for cell in row[len(rows[first]) :]):
            raise DataError(
                f"{job.name}, row {number}: {len(row)} cells under a header of {len(rows[first])}. "
                f"Put quotation marks around a cell that holds {separator!r}, or name every column."
            )

    added = new_cells(rows, column, job)
    written = [bom]
    for number, (record, cells) in enumerate(records):
        body = record.rstrip("\r\n")
        if number >= first and cells:
            cell = _quoted(added.get(number, ""))
            record = body + separator * (width - len(cells) + 1) + cell + record[len(body) :]
        written.append(record)
    return "".join(written).encode()


def _separator(lines: list[str], job: Job) -> str:
    """The one that shows the wanted header, and divides the most rows as it does the header."""

    def merit(separator: str) -> tuple[bool, int]:
        top = [line for line in lines[: 5 * MAX_TITLE_ROWS] if len(line) < csv.field_size_limit()]
        rows = list(csv.reader(top, delimiter=separator))
        column = find_column(rows, job)
        table = [row for row in islice(rows, (column and column.header) or 0, None) if row]
        is_even = all(len(row) <= len(table[0]) for row in table)
        return column is not None, sum(len(row) == len(table[0]) > 1 for row in table) or is_even - 1

    return max("\t" + SEPARATORS if job.name.lower().endswith(".tsv") else SEPARATORS, key=merit)


def _records(lines: list[str], separator: str, name: str) -> Iterator[tuple[str, list[str]]]:
    """Each row as it is written, and its cells."""
    try:
        yield from list(_read(lines, separator, name))
    except DataError:
        if separator != "\t":
            raise
        yield from ((line, line.rstrip("\r\n").split("\t")) for line in lines)  # many such files never quote


def _read(lines: list[str], separator: str, name: str) -> Iterator[tuple[str, list[str]]]:
    reader, done = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True), 0
    try:
        for cells in reader:
            yield "".join(lines[done : reader.line_num]), cells
            done = reader.line_num
    except csv.Error as error:
        raise DataError(
            f"{name}, line {done + 1}: {error}. "
            "Put the whole cell in quotation marks, and double those inside."
        ) from error


def _quoted(cell: str) -> str:
    cell = f"'{cell}" if _FORMULA.match(cell) else cell
    needs_quotes = any(character in cell for character in f'{SEPARATORS}"\r\n')
    return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell
