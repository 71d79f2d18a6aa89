"""The blind spreadsheet that speakers rate, and its key."""

import hashlib
import io
from itertools import count
from pathlib import Path
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.records import Ratings
from hf_bantu.languages import Direction
from hf_bantu.records import write_record
from hf_bantu.reporting.ratings.reading import (
    FOLDER,
    HEADER,
    KEY,
    REFERENCE,
    RatedItem,
    item_id,
    plain,
    read_key,
    read_ratings,
    read_sheet,
)
from hf_bantu.reporting.words import languages
from hf_bantu.system.files import replacing

SENTENCES = 30
INSTRUCTIONS = (
    "Each line of the sheet Ratings holds a sentence and one translation of it. Give two marks from 1 to 5.",
    "Meaning: how much of the source's meaning is in the translation? 1 none, 2 a little, 3 about half, "
    "4 most, 5 all.",
    "Fluency: is the translation good language, whatever it means? 1 nonsense or another language, 2 hard to "
    "follow, 3 clumsy, 4 small faults, 5 as a speaker would write it.",
    "Work from the top, and stop after any sentence. Leave blank what you cannot judge.",
    "Leave the columns ID, Source and Translation as they are; put corrections under Comment.",
)


class Line(NamedTuple):
    source: str
    translation: str
    item: RatedItem


def gather_ratings(folder: Path, comparison: Comparison | None, *, may_quote: bool) -> Ratings:
    """The marks that have come back, and the sheet of what is still to be rated."""
    sheet = write_sheet(folder, comparison) if comparison and may_quote else None
    return read_ratings(folder, may_quote=may_quote).model_copy(update={"sheet": sheet})


def write_sheet(folder: Path, comparison: Comparison) -> str | None:
    """Offer the outputs that no changed sheet holds, and name the file. A changed sheet is never touched."""
    lines, key = _lines(comparison), read_key(folder)
    for name, line in lines.items():
        item = key.items.setdefault(name, line.item)
        item.rows = line.item.rows | item.rows
    for number in count(1):
        path = folder / FOLDER / ("sheet.xlsx" if number == 1 else f"sheet-{number}.xlsx")
        held = {line["ID"] for line in read_sheet(path)[0]} if path.exists() else set()
        if not path.exists() or _digest(path.read_bytes()) in key.blank_sheets:
            break
        lines = {name: line for name, line in lines.items() if name not in held}
    content = _workbook(comparison.test.direction, lines) if lines and lines.keys() != held else None
    if content:
        key.blank_sheets.append(_digest(content))
    write_record(folder / KEY, key)  # first, so that no sheet is ever without its key
    if content:
        with replacing(path) as unfinished:
            unfinished.write_bytes(content)
    return Path(FOLDER, path.name).as_posix() if lines else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _lines(comparison: Comparison) -> dict[str, Line]:
    """Sentences and outputs are ordered by hashes: shuffled, and the same whenever the report is made."""
    test = comparison.test
    lines: dict[str, Line] = {}
    distinct = {item_id(test.sources[row], ""): int(row) for row in comparison.rows}
    for _, row in sorted(distinct.items())[:SENTENCES]:
        source = test.sources[row]
        outputs: list[tuple[str, int | None, str]] = [(REFERENCE, None, test.references[0][row])]
        for system in comparison.systems:
            outputs.append((system.name, system.outputs[0].seed, system.outputs[0].translations[row]))
        for name, seed, translation in sorted(outputs, key=lambda translated: item_id(source, translated[2])):
            new = Line(plain(source), plain(translation), RatedItem(sentence=row, rows={}))
            lines.setdefault(item_id(source, translation), new).item.rows[name] = seed
    return lines


def _workbook(pair: Direction, lines: dict[str, Line]) -> bytes:
    workbook = Workbook()
    guide, sheet = workbook.worksheets[0], workbook.create_sheet("Ratings")
    guide.title, guide.column_dimensions["A"].width = "How to rate", 110
    for paragraph in (f"Rating translations from {languages(pair)}", *INSTRUCTIONS):
        guide.append([paragraph])
        guide.cell(guide.max_row, 1).alignment = Alignment(wrap_text=True, vertical="top")
    sheet.append(HEADER)
    for cell in (guide["A1"], *sheet[1]):
        cell.font = Font(bold=True)
    shaded, before = True, None
    wrapped, shade = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", fgColor="EEF3F8")
    for row, (name, line) in enumerate(lines.items(), 2):
        if line.item.sentence != before:
            shaded, before = not shaded, line.item.sentence
        for column, text in enumerate([name, line.source, line.translation], 1):
            cell = sheet.cell(row, column, text)
            cell.data_type, cell.quotePrefix = "s", True  # never a formula, even once it is edited
            cell.alignment = wrapped
            if shaded:
                cell.fill = shade
    for letter, width in zip("ABCDEF", (13, 55, 55, 12, 12, 35), strict=True):
        sheet.column_dimensions[letter].width = width
    marks = DataValidation(type="whole", operator="between", formula1="1", formula2="5", allow_blank=True)
    marks.error, marks.showErrorMessage = "Give a whole number from 1 (worst) to 5 (best).", True
    marks.add(f"D2:E{len(lines) + 1}")
    sheet.add_data_validation(marks)
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", f"A1:F{len(lines) + 1}"
    workbook.save(content := io.BytesIO())
    return content.getvalue()
