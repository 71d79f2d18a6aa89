"""CSV, TSV and Excel's "Unicode text"."""

import csv
import logging
import re
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import mode

from hf_bantu.errors import DataError
from hf_bantu.system.lines import MAX_LINE, decoded, lines_of, with_lf
from hf_bantu.tables.rows import MAX_TITLE_ROWS, Row

logger = logging.getLogger(__name__)

SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

FindHeader = Callable[[list[Row]], int | None]
"""Which of a table's top rows is the header that the caller needs."""


class Delimited:
    """The separator is the one that shows the header, and divides the most rows as it does the header."""

    def __init__(self, content: bytes, name: str, find_header: FindHeader) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        self.name, self.text = name, decoded(content, name, is_table=True)
        self.lines = lines_of(with_lf(self.text), name)
        filled = (i for i, line in enumerate(self.lines) if line.strip(f'{SEPARATORS} "'))
        self._top = list(islice(filled, MAX_TITLE_ROWS))
        usual = "\t" + SEPARATORS if name.lower().endswith((".tsv", ".tab", ".txt")) else SEPARATORS
        headers = {separator: find_header(self.top(separator)) for separator in usual}
        self.separator = max(usual, key=lambda separator: self._evidence(separator, headers[separator]))
        header = headers[self.separator]
        self.header_line = None if header is None else self._top[header] + 1

    def top(self, separator: str | None = None) -> list[Row]:
        """The first filled lines, each read by itself, so that no later fault can stop this."""
        rows = (
            csv.reader([self.lines[i].replace("\r", " ")], delimiter=separator or self.separator)
            for i in self._top
        )
        return [
            Row(i + 1, [cell.strip(' "') for cell in cells])
            for i, [cells] in zip(self._top, rows, strict=True)
        ]

    def _evidence(self, separator: str, header: int | None) -> tuple[int, ...]:
        rows = self.top(separator)
        widths = [len(row.cells) for row in rows[header or 0 :]]
        if header is not None:  # "English, Zulu" may also be the title of a table that has other separators
            return 4 if widths[0] > 1 else 2, widths.count(widths[0]), -header
        # Under a title such as "English leaflet", a table is no single column. Prose has ", ".
        is_table = len(widths) > 2 and len(set(widths[1:])) == 1 and widths[-1] > 1
        usual = mode(widths or [1])
        is_prose = all(f"{separator} " in self.lines[i] for i in self._top[1:])
        return 3 if is_table and not is_prose else 1, widths.count(usual) * (usual > 1), separator == "\t"

    def rows(self) -> list[Row]:
        """A title is one cell. Many files never quote, so a quotation mark may be just text."""
        separator, start = self.separator, (self.header_line or 1) - 1
        lines = [(number, line) for number, line in enumerate(self.lines, 1) if line.strip()]
        titles = [Row(number, [line.strip(separator)]) for number, line in lines[:start] if number <= start]
        body = lines[len(titles) :]

        def unquoted() -> list[Row]:
            return [Row(number, list(map(_unescaped, line.split(separator)))) for number, line in body]

        if (
            len({line.count(separator) for _, line in body}) <= 1
            and not _quotes_cells([line for _, line in body if '"' in line], separator)
            and (separator == "\t" or not self._has_broken_cell(start))
        ):
            return titles + unquoted()
        faults = []
        for spaced in (True,) if f"{separator} " in body[0][1] else (False, True):
            try:
                return titles + self._checked(list(self._quoted_rows(start, spaced)))
            except DataError as fault:
                faults.append(fault)
        if separator != "\t":
            raise faults[0]
        return titles + self._checked(unquoted())

    def _has_broken_cell(self, start: int) -> bool:
        """Whether it is also good CSV with a cell of several lines, which is then the likelier reading."""
        try:
            rows = list(
                self._quoted_rows(start, f"{self.separator} " in "".join(self.lines[start : start + 1]))
            )
        except DataError:
            return False
        broken = [line for line, cells in rows if any("\n" in cell for cell in cells)]
        if not broken or len({len(cells) for _, cells in rows}) > 1:
            return False
        logger.warning(
            f"{self.name}, line {broken[0]}: a quoted cell runs over several lines that could each be a row. "
            "If they are rows, close the quotation mark on that line."
        )
        return True

    def _quoted_rows(self, start: int, spaced: bool) -> Iterator[Row]:
        # csv takes a stray CR for the end of a row. NUL stands in for it, as no text file holds one.
        ended = (line.replace("\r", "\0") + "\n" for line in islice(self.lines, start, None))
        reader = csv.reader(ended, delimiter=self.separator, strict=True, skipinitialspace=spaced)
        number = start + 1
        try:
            for cells in reader:
                if cells:
                    yield Row(number, [cell.replace("\0", "\r") for cell in cells])
                number = start + reader.line_num + 1
        except csv.Error as error:
            raise DataError(
                f"{self.name}, line {number}: a quotation mark opens a cell and does not close it ({error}). "
                'Put the whole cell in quotation marks and double those inside it: "He said ""yes""."'
            ) from error

    def _checked(self, rows: list[Row]) -> list[Row]:
        filled = [row for row in rows if row.filled]
        width = len(filled[0].cells) if filled else 0
        # Most rows end in an empty cell where the table has a column for notes, and no header over it.
        spare = [len(cells) if not any(cells[width:]) else 0 for _, cells in filled[1:]]
        room = max(width, mode(spare or [0]))
        for line, cells in filled:
            if len(cells) > room and any(cell.strip() for cell in cells[width:]):
                raise DataError(
                    f"{self.name}, line {line}: {len(cells)} cells where the first row has {width}. "
                    f"Put quotation marks around a cell that holds {self.separator!r}."
                )
            if self.separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                logger.warning(
                    f"{self.name}, line {line}: a quoted cell seems to hold whole rows. Check its quotes."
                )
        if short := [line for line, cells in filled if len(cells) < width]:
            logger.warning(
                f"{self.name}: rows with fewer than {width} cells: {len(short):,}, first at line {short[0]}. "
                "Their last cells are read as empty. Look there for a sentence broken over two lines."
            )
        return rows


def _quotes_cells(lines: list[str], separator: str) -> bool:
    """Whether the quotation marks are those of a program that writes CSV: around whole cells only."""
    cells = [cell for line in lines for cell in line.split(separator) if '"' in cell]
    if separator != "\t":  # a mark inside a cell is harmless, and commas are nearly always saved with quoting
        cells = [cell for cell in cells if cell.startswith('"')]
    return bool(cells) and all(_QUOTED.fullmatch(cell) for cell in cells)


def _unescaped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if '""' in cell and _QUOTED.fullmatch(cell) else cell
