"""CSV and TSV: one column is translated into a new last one."""

import re
from codecs import BOM_UTF8

from hf_bantu.documents.formats.columns import find_column, find_header, new_cells, no_column
from hf_bantu.documents.job import Job
from hf_bantu.system.lines import line_end_of
from hf_bantu.tables.delimited import SEPARATORS, Delimited

_FORMULA = re.compile(r"\s*[=+@-](?![\d.,]*$)")  # a spreadsheet would compute it


def rewrite(content: bytes, job: Job) -> bytes:
    table = Delimited(content, job.name, lambda top: find_header(top, job))
    if not table.header_line and not find_column(table.top(), job):
        raise no_column(table.top(), job)
    rows = table.rows()
    if not (column := find_column(rows, job)):
        raise no_column(rows, job)
    rows = [row for row in rows if row.line >= column.header_line]
    added, width = new_cells(rows, column, job), max(len(row.cells) for row in rows)
    pieces = re.split(f"({line_end_of(table.text).pattern})", table.text)  # each line, then its end
    for line, cells in rows:
        last_line = line + sum(cell.count("\n") for cell in cells)
        pieces[2 * (last_line - 1)] += table.separator * (width - len(cells) + 1) + _quoted(
            added.get(line, "")
        )
    # Windows-1252 cannot hold every translation, and Excel knows UTF-8 only by this mark.
    return (b"" if content == table.text.encode() else BOM_UTF8) + "".join(pieces).encode()


def _quoted(cell: str) -> str:
    cell = f"'{cell}" if _FORMULA.match(cell) else cell
    needs_quotes = any(character in cell for character in f'{SEPARATORS}"\r\n')
    return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell
