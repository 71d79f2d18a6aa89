"""Excel workbooks: every sheet that names its languages."""

import datetime
import logging
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.files import Allowance, File
from hf_bantu.corpus.formats.columns import UnknownColumns
from hf_bantu.corpus.formats.table import bitexts_of, rows_of_grid
from hf_bantu.corpus.names import SPLIT_NAMES
from hf_bantu.corpus.options import DataOptions
from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)


def read(file: File, options: DataOptions) -> list[Bitext]:
    import openpyxl

    if file.shown.suffix.casefold() in (".xls", ".ods"):
        raise DataError(f"{file}: this kind of workbook cannot be read. Save it as .xlsx or as CSV UTF-8.")
    try:
        with zipfile.ZipFile(file.path) as archive:
            Allowance(file).spend(sum(entry.file_size for entry in archive.infolist()))
        with file.path.open("rb") as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and other things not read here
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            return _read_sheets(workbook.worksheets, file, options)
    except (OSError, KeyError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise DataError(f"{file} is not a readable workbook ({error}). Save it again as .xlsx.") from error


def _read_sheets(sheets: list[Any], file: File, options: DataOptions) -> list[Bitext]:
    bitexts: list[Bitext] = []
    skipped = []
    for sheet in sheets:
        place = f"{file} [{sheet.title}]"
        split = SPLIT_NAMES.get(sheet.title.strip().casefold(), file.split)
        try:
            bitexts += bitexts_of(
                rows_of_grid(_grid(sheet, place), place, options), file.origin(), place, split
            )
        except UnknownColumns as error:
            skipped.append(error)
    if skipped and not bitexts:
        raise skipped[0]
    for problem in skipped:
        logger.warning(f"Skipping a sheet. {problem}")
    return bitexts


def _grid(sheet: Any, place: str) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs declare too few rows, and the rest would be lost
    for number, row in enumerate(sheet.iter_rows(), 1):
        if errors := [cell.value for cell in row if cell.data_type == "e"]:
            logger.warning(
                f"{place}, row {number}: a cell holds Excel's error {errors[0]}, and is read as empty."
            )
        yield number, [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # 7 shown as 007
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return unescape(str(value))
