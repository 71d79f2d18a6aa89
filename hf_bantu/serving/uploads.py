"""An uploaded file: its checks, a table's columns, and its review sheet."""

from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from flask import request
from werkzeug.exceptions import BadRequest

from hf_bantu.documents import formats
from hf_bantu.documents.files import PDF, translate_pdf
from hf_bantu.documents.formats.columns import find_column, find_header
from hf_bantu.documents.job import Job
from hf_bantu.documents.pdf import is_pdf
from hf_bantu.documents.review import write_review
from hf_bantu.errors import DataError
from hf_bantu.serving.service import MAX_UNPACKED_BYTES
from hf_bantu.system.extras import require
from hf_bantu.system.unpacking import check_unpacked
from hf_bantu.tables.delimited import Delimited
from hf_bantu.tables.rows import Row, top_rows
from hf_bantu.tables.workbook import read_sheets
from hf_bantu.translation.checks.checker import Checker
from hf_bantu.translation.drafts import Sentence

MAX_COLUMNS = 200
SUFFIXES = (*formats.FORMATS, ".pdf")


class Upload(NamedTuple):
    path: PureWindowsPath  # which reads both kinds of slash
    content: bytes


def read_upload() -> Upload:
    file = request.files.get("file")
    if file is None or not file.filename:
        raise BadRequest("file: Field required. Send a form with file, source and target.")
    path = PureWindowsPath("".join(filter(str.isprintable, file.filename)))
    if path.suffix.lower() not in SUFFIXES:
        raise BadRequest(f"{path.name} cannot be translated. Send one of these: {' '.join(SUFFIXES)}.")
    content = file.read()
    check_unpacked(content, path.name, MAX_UNPACKED_BYTES)
    return Upload(path, content)


def translated(upload: Upload, job: Job) -> tuple[str, bytes]:
    """The translation's suffix and content. A PDF becomes a Word file."""
    if not is_pdf(upload.path):
        return upload.path.suffix, formats.rewrite(upload.content, job)
    formats.check_options(PDF, job.name, job.column)
    require("docx")
    return ".docx", translate_pdf(upload.content, ".docx", job)


def columns_of(content: bytes, job: Job) -> dict[str, Any]:
    """What `column` can be for this table, and the column that is translated without it."""
    tops = [top for top in _tops_of_sheets(content, job) if top]
    if not tops:
        raise DataError(f"{job.name} is empty. Send a table that holds text.")
    names = dict.fromkeys(cell.strip() for top in tops for cell in _likely_header(top, job).cells)
    return {
        # `column` takes digits as a position, so they cannot name a column.
        "names": [name for name in names if name and not name.isdigit()][:MAX_COLUMNS],
        "first_row": _likely_header(tops[0], job).cells[:MAX_COLUMNS],
        "default": next(filter(None, (_default_column(top, job) for top in tops)), None),
    }


def _tops_of_sheets(content: bytes, job: Job) -> list[list[Row]]:
    kind = PDF if is_pdf(Path(job.name)) else formats.format_of(job.name)
    if kind == "excel":
        return [top_rows(sheet.rows) for sheet in read_sheets(content, job.name)]
    if kind == "delimited":
        return [Delimited(content, job.name, lambda top: find_header(top, job)).top()]
    raise DataError(f"{job.name} is no table, so it has no columns. Send a CSV, TSV or Excel file.")


def _likely_header(top: list[Row], job: Job) -> Row:
    """The row that names the source language, or else the first that is too wide to be a title."""
    if (index := find_header(top, job)) is not None:
        return top[index]
    widest = max(top, key=lambda row: row.filled)
    return next(row for row in top if 2 * row.filled > widest.filled or _reach(row) >= _reach(widest))


def _reach(row: Row) -> int:
    return max((number for number, cell in enumerate(row.cells, 1) if cell.strip()), default=0)


def _default_column(top: list[Row], job: Job) -> str | None:
    try:
        column = find_column(top, job)
    except DataError:  # several columns are in the source language, so someone must choose
        return None
    return _likely_header(top, job).cells[column.position].strip() if column else None


def review_sheet(sentences: list[Sentence], checker: Checker) -> bytes:
    with TemporaryDirectory() as folder:
        write_review(path := Path(folder, "review.xlsx"), sentences, checker)
        return path.read_bytes()
