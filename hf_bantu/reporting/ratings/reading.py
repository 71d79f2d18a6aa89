"""Read back what speakers made of the rating sheets."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

from hf_bantu.errors import DataError, NewerFormatError, RunError
from hf_bantu.evaluation.comparison.records import Marks, RatedSystem, Ratings
from hf_bantu.records import FORMAT_VERSION, Json, Record, read_record
from hf_bantu.system.files import is_temporary
from hf_bantu.tables.delimited import Delimited
from hf_bantu.tables.rows import Row
from hf_bantu.tables.workbook import read_sheets

FOLDER, KEY = "ratings", "rating-key.json"
SCALES = ("Meaning", "Fluency")
HEADER = ("ID", "Source", "Translation", *SCALES, "Comment")
REFERENCE = "the reference"
CELL_CHARACTERS = 32_767


class RatedItem(Record):
    sentence: int  # its place in the test set
    rows: dict[str, int | None]  # the systems that gave this translation, each with its seed


class RatingKey(Record):
    format_version: int
    items: dict[str, RatedItem]  # by ID
    blank_sheets: list[str]  # the hashes of the sheets as we wrote them, which we may write over


def plain(cell: Any) -> str:
    """A cell's text, in a form that saving it again does not change."""
    text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", "" if cell is None else str(cell))
    return " ".join(text.split())[:CELL_CHARACTERS].strip()


def item_id(source: str, translation: str) -> str:
    """From the text alone, so it betrays no system and never changes. With a letter, it is never a number."""
    return "R" + hashlib.sha256(f"{plain(source)}\n{plain(translation)}".encode()).hexdigest()[:9]


def read_key(folder: Path) -> RatingKey:
    if not (folder / KEY).exists():
        return RatingKey(format_version=FORMAT_VERSION, items={}, blank_sheets=[])
    try:
        return read_record(folder / KEY, RatingKey)
    except NewerFormatError:
        raise
    except RunError as error:
        raise RunError(f"{folder / KEY} is damaged. Delete it, and the report makes it anew.") from error


def read_sheet(path: Path) -> tuple[list[Json], str | None]:
    """The lines under the header, wherever it and its columns now are, or why there are none."""
    try:
        if path.suffix.lower() == ".xlsx":
            tables = [sheet.rows for sheet in read_sheets(path.read_bytes(), path.name)]
        elif path.suffix.lower() == ".csv":
            tables = [Delimited(path.read_bytes(), path.name, _find_header).rows()]
        else:
            return [], "it is not read. Save it as .xlsx"
    except (DataError, OSError):
        return [], "it cannot be opened. Save it again as .xlsx"
    lines = []
    for rows in tables:
        if (at := _find_header(rows)) is not None:
            names = [plain(cell).casefold() for cell in rows[at].cells]
            for number, cells in rows[at + 1 :]:
                texts = dict(zip(names, map(plain, cells), strict=False))
                lines.append({"row": number} | {name: texts.get(name.casefold(), "") for name in HEADER[:-1]})
    return lines, None if lines else f"it has no rows under the headings {', '.join(HEADER[:-1])}"


def _find_header(rows: list[Row]) -> int | None:
    wanted = {name.casefold() for name in HEADER[:-1]}
    return next(
        (i for i, row in enumerate(rows) if wanted <= {plain(cell).casefold() for cell in row.cells}), None
    )


def read_ratings(folder: Path, *, may_quote: bool) -> Ratings:
    """Every file in the folder is one rater's."""
    items, raters = read_key(folder).items, 0
    problems: list[str] = []
    # By system and scale, then by sentence.
    marks: dict[tuple[str, str], dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(filter(Path.is_file, (folder / FOLDER).rglob("*"))):
        if path.name.startswith(("~$", ".")) or is_temporary(path.parent):  # an open editor's files, and ours
            continue
        found = list(_marks_in(path, path.relative_to(folder).as_posix(), items, problems, may_quote))
        raters += bool(found)
        for item, scale, mark in found:
            for system in item.rows:
                marks[system, scale][item.sentence].append(mark)
    rows = [
        RatedSystem(row=name, meaning=_mean(marks[name, "Meaning"]), fluency=_mean(marks[name, "Fluency"]))
        for name in sorted({system for system, _ in marks})
    ]
    rows.sort(key=lambda row: -row.meaning.mean if row.meaning else 0)
    return Ratings(files=raters, rows=rows, problems=problems)


def _marks_in(
    path: Path, name: str, items: dict[str, RatedItem], problems: list[str], may_quote: bool
) -> Iterator[tuple[RatedItem, str, int]]:
    """Each valid mark with its scale. Whatever else the file holds is added to `problems`."""
    lines, unread = read_sheet(path)
    if unread:
        problems.append(f"{name}: {unread}.")
    counted: set[str] = set()
    blank = []
    for line in lines:
        if not any(line[scale] for scale in SCALES):
            blank += [str(line["row"])] if line["ID"] else []
            continue
        if fault := _fault(line, items, counted):
            problems.append(f"{name}, row {line['row']}: {fault}, so it is not counted.")
            continue
        counted.add(line["ID"])
        for scale in SCALES:
            if re.fullmatch(r"[1-5]([.,]0+)?", value := line[scale]):
                yield items[line["ID"]], scale, int(value[0])
                continue
            shown = f"“{value[:40]}”, " if may_quote else ""
            fault = f"{shown}not a whole number from 1 to 5" if value else "blank"
            problems.append(f"{name}, row {line['row']}: {scale} is {fault}.")
    if counted and blank:
        rows = ", ".join([*blank[:5], "…"] if len(blank) > 5 else blank)
        problems.append(f"{name}: {len(blank)} not rated (row {rows}).")


def _fault(line: Json, items: dict[str, RatedItem], counted: set[str]) -> str | None:
    if line["ID"] not in items:
        return f"its ID is not in {KEY}"
    if line["ID"] != item_id(line["Source"], line["Translation"]):
        return "its text is not that of its ID (was it edited, or were only some columns sorted?)"
    return "it repeats an earlier row" if line["ID"] in counted else None


def _mean(by_sentence: dict[int, list[int]]) -> Marks | None:
    """Over sentences, each the mean of its raters: two marks of one output are not two sentences."""
    if not (means := list(map(fmean, by_sentence.values()))):
        return None
    number = len(means)
    margin = float(stdtrit(number - 1, 0.975)) * stdev(means) / number**0.5 if number > 1 else None
    return Marks(mean=fmean(means), margin=margin, sentences=number)
