"""Excel workbooks."""

import datetime
import io
import logging
import warnings
import zipfile
import zlib
from itertools import islice
from typing import Any, NamedTuple

from hf_bantu.errors import DataError
from hf_bantu.system.unpacking import check_unpacked
from hf_bantu.tables.rows import MAX_TITLE_ROWS, Row, Value

logger = logging.getLogger(__name__)

MAX_ROWS = 2**20  # Excel's own limit


class Sheet(NamedTuple):
    title: str
    part: str  # its name in the workbook's archive
    rows: list[Row]
    uncomputed: list[Any]  # the cells with a formula and no stored value, which are read as empty


def read_sheets(content: bytes, name: str) -> list[Sheet]:
    from openpyxl.reader.excel import ExcelReader

    check_unpacked(content, name)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and other things not read here
            reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
            reader.read()
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            return [_read(sheet, parts[sheet.title], content, name) for sheet in reader.wb.worksheets]
    except (OSError, KeyError, ValueError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{name} is not a readable workbook ({error}). Save it again as .xlsx.") from error


def _read(sheet: Any, part: str, content: bytes, name: str) -> Sheet:
    from openpyxl.cell.read_only import EMPTY_CELL

    sheet.reset_dimensions()  # some programs declare too few rows, and the rest would be lost
    width, rows, valueless = _width(sheet), [], set()
    for number, row in enumerate(islice(sheet.iter_rows(max_col=width), MAX_ROWS), 1):
        if not (cells := [cell for cell in row if cell is not EMPTY_CELL]):
            continue
        if errors := [cell.value for cell in cells if cell.data_type == "e"]:
            logger.warning(
                f"{name} [{sheet.title}], row {number}: a cell holds Excel's error {errors[0]}, and is read "
                "as empty."
            )
        # A formula whose stored value is empty text has another type.
        valueless |= {cell.coordinate for cell in cells if cell.value is None and cell.data_type == "n"}
        rows.append(Row(number, list(map(_text, row))))
    formulas = _formulas(content, sheet.title, width) if valueless else []
    return Sheet(sheet.title, part, rows, [cell for cell in formulas if cell.coordinate in valueless])


def _width(sheet: Any) -> int:
    """As far as the header can reach. A cell that is only styled may lie 16,000 columns further."""
    filled = (row for row in sheet.iter_rows(values_only=True) if row.count(None) < len(row))
    top = islice(filled, MAX_TITLE_ROWS)
    return max((i for row in top for i, value in enumerate(row, 1) if value is not None), default=1)


def _formulas(content: bytes, title: str, width: int) -> list[Any]:
    """The cells that hold one. openpyxl gives a workbook's formulas or its values, never both."""
    import openpyxl

    sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[title]
    sheet.reset_dimensions()
    rows = islice(sheet.iter_rows(max_col=width), MAX_ROWS)
    return [cell for row in rows for cell in row if cell.data_type == "f"]


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, int) and set(cell.number_format) == {"0"}:  # 7 shown as 007
        return Value(str(value).zfill(len(cell.number_format)))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return Value(value.date().isoformat())
    return Value(str(value).upper() if isinstance(value, bool) else value)
