"""Workbooks for people to read and correct."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hf_bantu.system.files import replacing

LINE_HEIGHT, TALLEST_ROW = 15, 409  # points; the second is Excel's limit
FILLED = 0.85  # of a column's width, by words that wrap


class Column(NamedTuple):
    name: str
    width: int  # characters


Table = tuple[Sequence[Column], Iterable[Sequence[str | float]]]


def write_sheets(path: Path, tables: Mapping[str, Table], *, identifier: str | None = None) -> None:
    """A sheet for each table, by its title, with a header that stays in view and can sort."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    workbook.properties.identifier = identifier
    for title, (columns, rows) in tables.items():
        rows = list(rows)
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "A2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(rows) + 1}"
        header = []
        for number, column in enumerate(columns, 1):
            sheet.column_dimensions[get_column_letter(number)].width = column.width
            header.append(_cell(sheet, column.name))
            header[-1].font = Font(bold=True)
        sheet.append(header)
        for number, row in enumerate(rows, 2):
            sheet.row_dimensions[number] = _fitted_row(sheet, number, row, columns)
            sheet.append([_cell(sheet, value) for value in row])
    with replacing(path.resolve(), keep_old=True) as draft:
        workbook.save(draft)


def _fitted_row(sheet: Any, number: int, row: Sequence[str | float], columns: Sequence[Column]) -> Any:
    """LibreOffice may not fit the rows of a file that it opens, and then draws them over each other."""
    from openpyxl.worksheet.dimensions import RowDimension

    dimension = RowDimension(sheet, number)
    lines = max(
        sum(len(line) // int(FILLED * column.width) + 1 for line in str(value).split("\n"))
        for value, column in zip(row, columns, strict=True)
    )
    dimension.ht = min(LINE_HEIGHT * lines, TALLEST_ROW)
    # Without `customHeight`, the row still grows when somebody types in it.
    dimension.__fields__ = ("ht",)
    return dimension


def _cell(sheet: Any, value: str | float) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment

    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value) or None)
        cell.data_type, cell.number_format = "s", "@"  # never a formula, even if one is typed in
    else:
        cell = WriteOnlyCell(sheet, value)
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    return cell
