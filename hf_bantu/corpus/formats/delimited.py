"""CSV, TSV and Excel's "Unicode text"."""

import csv
import logging
import re
from collections.abc import Iterator
from itertools import islice
from statistics import mode

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats.columns import numbered_columns
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.grid import MAX_TITLE_ROWS, find_header, rows_of_grid
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.table import bitexts_of
from hf_bantu.errors import DataError
from hf_bantu.system.lines import MAX_LINE, lines_of, read_table_text

logger = logging.getLogger(__name__)

SEPARATORS = "\t,;|"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
Grid = list[tuple[int, list[str]]]


def read(file: File, hints: Hints) -> list[Bitext]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = lines_of(read_table_text(file.path, str(file)), str(file))
    if not any(map(str.strip, lines)):
        return []
    separator, start = _layout(lines, hints)
    if start is None and not numbered_columns(hints):
        # Refuse for the columns, not for some later fault of a file that may be no table at all.
        grid = [(1, _cells(line, separator)) for line in lines[:MAX_TITLE_ROWS]]
    else:
        titles = [(number, [line.strip(separator)]) for number, line in enumerate(lines[: start or 0], 1)]
        grid = titles + _grid(lines, start or 0, separator, str(file))
    del lines
    return bitexts_of(rows_of_grid(grid, str(file), hints), file.origin(), str(file), file.split)


def _layout(lines: list[str], hints: Hints) -> tuple[str, int | None]:
    """The separator under which a line near the top names two languages, and that line's index."""
    top = list(islice((i for i, line in enumerate(lines) if line.strip(f'{SEPARATORS} "')), MAX_TITLE_ROWS))
    headers = []
    for separator in SEPARATORS:
        rows = [_cells(lines[i], separator) for i in top]
        at = find_header([[cell.strip(' "') for cell in row] for row in rows], hints)
        # "English, Zulu" may also be the title of a table that has other separators.
        if at is not None:
            headers.append((-sum(len(row) == len(rows[at]) for row in rows[at:]), top[at], separator))
    if headers:
        _, start, separator = min(headers)
        return separator, start
    return max(SEPARATORS, key=lambda separator: sum(separator in lines[i] for i in top)), None


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.replace("\r", " ")], delimiter=separator), [])


def _grid(lines: list[str], start: int, separator: str, place: str) -> Grid:
    """The rows from `start` on. Many files never quote, so a quotation mark may be just text."""
    numbered = [(number, line) for number, line in enumerate(lines[start:], start + 1) if line.strip()]
    if not numbered:
        return []
    first = numbered[0][1]
    separators = first.count(separator)
    line_is_row = all(line.count(separator) == separators for _, line in numbered)
    if (
        line_is_row
        and not _quotes_cells([line for _, line in numbered if '"' in line], separator)
        and (separator == "\t" or not _has_broken_cell(lines, start, separator, place))
    ):
        return [(number, [_unescaped(cell) for cell in line.split(separator)]) for number, line in numbered]
    grid = list(_quoted_rows(lines, start, separator, place))
    _check_widths(grid, separator, place)
    return grid


def _quotes_cells(lines: list[str], separator: str) -> bool:
    """Whether the quotation marks are those of a program that writes CSV: around whole cells only."""
    cells = [cell for line in lines for cell in line.split(separator) if '"' in cell]
    if separator != "\t":  # a mark inside a cell is harmless, and commas are nearly always saved with quoting
        cells = [cell for cell in cells if cell.startswith('"')]
    return bool(cells) and all(_QUOTED.fullmatch(cell) for cell in cells)


def _has_broken_cell(lines: list[str], start: int, separator: str, place: str) -> bool:
    """Whether the file is also good CSV with a cell of several lines, which is then the likelier reading."""
    try:
        grid = [row for row in _quoted_rows(lines, start, separator, place) if row[1]]
    except DataError:
        return False
    broken = [number for number, cells in grid if any("\n" in cell for cell in cells)]
    if not broken or len({len(cells) for _, cells in grid}) > 1:
        return False
    logger.warning(
        f"{place}, line {broken[0]}: a quoted cell runs over several lines that could each be a row. "
        "If they are rows, close the quotation mark on that line."
    )
    return True


def _unescaped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if '""' in cell and _QUOTED.fullmatch(cell) else cell


def _quoted_rows(lines: list[str], start: int, separator: str, place: str) -> Iterator[tuple[int, list[str]]]:
    # csv takes a stray CR for the end of a row. NUL stands in for it, as no text file holds one.
    ended = (line.replace("\r", "\0") + "\n" for line in islice(lines, start, None))
    spaced = f"{separator} " in lines[start]
    reader = csv.reader(ended, delimiter=separator, strict=True, skipinitialspace=spaced)
    number = start + 1
    try:
        for cells in reader:
            yield number, [cell.replace("\0", "\r") for cell in cells]
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{place}, line {number}: a quotation mark opens a cell and does not close it ({error}). "
            'Put the whole cell in quotation marks and double those inside it: "He said ""yes""."'
        ) from error


def _check_widths(grid: Grid, separator: str, place: str) -> None:
    filled = [(number, cells) for number, cells in grid if any(cell.strip() for cell in cells)]
    width = len(filled[0][1]) if filled else 0
    # Most rows end in an empty cell where the table has a column for notes, and no header over it.
    spare = [len(cells) if not any(cells[width:]) else 0 for _, cells in filled[1:]]
    room = max(width, mode(spare or [0]))
    for number, cells in filled:
        if len(cells) > room and any(cell.strip() for cell in cells[width:]):
            raise DataError(
                f"{place}, line {number}: {len(cells)} cells where the first row has {width}. "
                f"Put quotation marks around a cell that holds {separator!r}."
            )
        if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            logger.warning(
                f"{place}, line {number}: a quoted cell seems to hold whole rows. Check its quotes."
            )
    if short := [number for number, cells in filled if len(cells) < width]:
        logger.warning(
            f"{place}: rows with fewer than {width} cells: {len(short):,}, first at line {short[0]}. "
            "Their last cells are read as empty. Look there for a sentence broken over two lines."
        )
