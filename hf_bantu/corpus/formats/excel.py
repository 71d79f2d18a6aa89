"""Excel workbooks: every sheet that names its languages."""

import datetime
import logging
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats.columns import NoPairs
from hf_bantu.corpus.formats.file import Allowance, File
from hf_bantu.corpus.formats.grid import MAX_TITLE_ROWS, rows_of_grid
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.names import SPLIT_NAMES
from hf_bantu.corpus.formats.table import bitexts_of
from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)


def read(file: File, hints: Hints) -> list[Bitext]:
    import openpyxl

    if file.shown.suffix.casefold() in (".xls", ".ods"):
        raise DataError(f"{file}: this kind of workbook cannot be read. Save it as .xlsx or as CSV UTF-8.")
    try:
        with zipfile.ZipFile(file.path) as archive:
            Allowance(file).spend(sum(entry.file_size for entry in archive.infolist()))
        with file.path.open("rb") as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and other things not read here
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            return _read_sheets(workbook.worksheets, file, hints)
    except (OSError, KeyError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise DataError(f"{file} is not a readable workbook ({error}). Save it again as .xlsx.") from error


def _read_sheets(sheets: list[Any], file: File, hints: Hints) -> list[Bitext]:
    bitexts: list[Bitext] = []
    skipped = []
    for sheet in sheets:
        place = f"{file} [{sheet.title}]"
        split = SPLIT_NAMES.get(sheet.title.strip().casefold(), file.split)
        try:
            bitexts += bitexts_of(
                rows_of_grid(_grid(sheet, place, file), place, hints), file.origin(), place, split
            )
        except NoPairs as error:
            skipped.append(error)
    if skipped and not bitexts:
        raise skipped[0]
    for problem in skipped:
        logger.warning(f"Skipping a sheet. {problem}")
    return bitexts


def _grid(sheet: Any, place: str, file: File) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.cell.read_only import EMPTY_CELL

    sheet.reset_dimensions()  # some programs declare too few rows, and the rest would be lost
    width = _width(sheet)
    valueless = set()
    for number, row in enumerate(sheet.iter_rows(max_col=width), 1):
        if not (cells := [cell for cell in row if cell is not EMPTY_CELL]):
            continue
        if errors := [cell.value for cell in cells if cell.data_type == "e"]:
            logger.warning(
                f"{place}, row {number}: a cell holds Excel's error {errors[0]}, and is read as empty."
            )
        # A formula whose stored value is empty text has another type.
        valueless |= {cell.coordinate for cell in cells if cell.value is None and cell.data_type == "n"}
        yield number, [_text(cell) for cell in row]
    if valueless and (
        formulas := [cell for cell in _formulas(file, sheet.title, width) if cell in valueless]
    ):
        logger.warning(
            f"{place}: formulas with no stored value, which are read as empty: {len(formulas):,}, first in "
            f"{formulas[0]}. Open the workbook in Excel or LibreOffice and save it, which computes them."
        )


def _width(sheet: Any) -> int:
    """As far as the header can reach. A cell that is only styled may lie 16,000 columns further."""
    filled = (row for row in sheet.iter_rows(values_only=True) if row.count(None) < len(row))
    top = islice(filled, MAX_TITLE_ROWS)
    return max((i for row in top for i, value in enumerate(row, 1) if value is not None), default=1)


def _formulas(file: File, title: str, width: int) -> list[str]:
    """The cells that hold one. openpyxl gives a workbook's formulas or its values, never both."""
    import openpyxl

    with file.path.open("rb") as stream:
        sheet = openpyxl.load_workbook(stream, read_only=True)[title]
        sheet.reset_dimensions()
        return [
            cell.coordinate for row in sheet.iter_rows(max_col=width) for cell in row if cell.data_type == "f"
        ]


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
