"""Rows of cells, as a spreadsheet shows them."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

MAX_TITLE_ROWS = 30  # the header is among so many filled rows


class Row(NamedTuple):
    line: int  # from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class Value(str):
    """A workbook's number, date or truth value, as it is shown."""


def top_rows(rows: Iterable[Row]) -> list[Row]:
    """Those among which the header must be."""
    return list(islice((row for row in rows if row.filled), MAX_TITLE_ROWS))
