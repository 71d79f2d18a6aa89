"""Excel: one column of each sheet is translated into a new one.

openpyxl reads the cells. Saving with it would drop shapes and the values of formulas, so the new cells go
straight into the sheet's XML.
"""

import io
import logging
import zipfile
from typing import Any

from lxml import etree
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.utils.escape import escape

from hf_bantu.documents.formats.columns import find_column, new_cells, no_column
from hf_bantu.documents.job import Job
from hf_bantu.errors import DataError
from hf_bantu.tables.workbook import read_sheets

logger = logging.getLogger(__name__)

MAX_CELL = 2**15 - 1  # Excel's limit
_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


def rewrite(content: bytes, job: Job) -> bytes:
    sheets = read_sheets(content, job.name)
    found = {sheet.part: (sheet, column) for sheet in sheets if (column := find_column(sheet.rows, job))}
    if not found:
        raise no_column(next((sheet.rows for sheet in sheets if sheet.rows), []), job)
    for sheet in sheets:
        if sheet.part not in found and any(row.filled for row in sheet.rows):
            logger.warning(
                "%s: the sheet %r has no such column, and is left as it is.", job.name, sheet.title
            )
    for sheet, column in found.values():
        if rows := [cell.row for cell in sheet.uncomputed if cell.column == column.position + 1]:
            raise DataError(
                f"{job.name}, row {rows[0]}: a formula has no stored value. Open the file and save it again."
            )
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for entry in old.infolist():
            data = old.read(entry)
            if entry.filename in found:
                sheet, column = found[entry.filename]
                cells = new_cells(sheet.rows, column, job)
                if any(len(cell) > MAX_CELL for cell in cells.values()):
                    raise DataError(
                        f"{job.name}: a translation is longer than a cell can be. Divide its text."
                    )
                data = _with_column(data, cells, column.position + 1)
            new.writestr(entry, data)
    return result.getvalue()


def _with_column(sheet: bytes, texts: dict[int, str], source: int) -> bytes:
    root = etree.fromstring(sheet, etree.XMLParser(resolve_entities=False))
    rows, number = {}, 0
    for row in root.iter(f"{_MAIN}row"):
        number = int(row.get("r", number + 1))
        rows[number] = row, _by_column(row)
    filled = [column for _, cells in rows.values() for column, cell in cells.items() if len(cell)]
    merged = [
        coordinate_to_tuple(merge.get("ref").split(":")[-1])[1] for merge in root.iter(f"{_MAIN}mergeCell")
    ]
    free = max(filled + merged, default=0) + 1
    for line, text in texts.items():
        row, cells = rows[line]
        cell = etree.Element(f"{_MAIN}c", r=f"{get_column_letter(free)}{line}", t="inlineStr")
        cell.set("s", cells[source].get("s", "0"))
        holder = etree.SubElement(etree.SubElement(cell, f"{_MAIN}is"), f"{_MAIN}t")
        holder.text = escape(text).replace("_x000a_", "\n").replace("_x0009_", "\t")
        holder.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        if free in cells:  # styled, and empty
            row.remove(cells[free])
        row.insert(sum(column < free for column in cells), cell)
        row.attrib.pop("spans", None)
    for dimension in root.iter(f"{_MAIN}dimension"):
        dimension.set("ref", f"A1:{get_column_letter(free)}{max(rows, default=1)}")
    _copy_width(root, source, free)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)


def _by_column(row: Any) -> dict[int, Any]:
    cells, column = {}, 0
    for cell in row.iter(f"{_MAIN}c"):
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        cells[column] = cell
    return cells


def _copy_width(root: Any, source: int, target: int) -> None:
    ranges = [(int(widths.get("min")), int(widths.get("max")), widths) for widths in root.iter(f"{_MAIN}col")]
    for first, last, model in ranges:
        if first <= source <= last and model.get("width") and all(end < target for _, end, _ in ranges):
            attributes = {
                "min": str(target),
                "max": str(target),
                "width": model.get("width"),
                "customWidth": "1",
            }
            etree.SubElement(model.getparent(), model.tag, attributes)
