"""The order in which a person reads a page: cut it along its best gutter, and then each part again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from hf_bantu.documents.pdf.fragment import NARROWEST_COLUMN, Fragment

GUTTER = 0.7  # ems between two columns, at the least
LETTER_HEIGHT = 0.6  # ems
RUNNING_ON = 0.4  # of the lines of prose start with a small letter
FEWEST_ROWS = 3  # of a table; the spaces of two justified lines may meet by chance

Region = list[Fragment]


class Gutter(NamedTuple):
    """White space that runs down between texts, through the bands from `start` to before `end`."""

    start: int
    end: int
    left: Region
    right: Region

    @property
    def letters(self) -> int:
        """On its emptier side."""
        return min(sum(len(fragment.text) for fragment in side) for side in (self.left, self.right))


def in_reading_order(page: Region) -> Region:
    turned = groupby(sorted(page, key=lambda fragment: fragment.angle), key=lambda fragment: fragment.angle)
    return [fragment for _, region in turned for fragment in _ordered(list(region))]


def _ordered(region: Region) -> Region:
    bands = _bands(region)
    gutter = max(_gutters(bands), key=lambda gutter: gutter.letters, default=None)
    if not gutter:
        return _all(map(_as_drawn, bands))
    if _are_columns(gutter.left, gutter.right):
        middle = _ordered(gutter.left) + _ordered(gutter.right)
    else:  # programs draw a table cell by cell
        is_table = min(len(gutter.left), len(gutter.right)) >= FEWEST_ROWS
        middle = [replace(cell, in_table=is_table) for cell in _as_drawn(gutter.left + gutter.right)]
    return _ordered(_all(bands[: gutter.start])) + middle + _ordered(_all(bands[gutter.end :]))


def _bands(region: Region) -> list[Region]:
    """From the top down, with white space across the region between each two."""
    bands: list[Region] = []
    bottom = float("-inf")
    for fragment in sorted(region, key=_top):
        if _top(fragment) > bottom:
            bands.append([])
        bands[-1].append(fragment)
        bottom = max(bottom, fragment.baseline)
    return bands


def _top(fragment: Fragment) -> float:
    return fragment.baseline - LETTER_HEIGHT * fragment.size


def _start(fragment: Fragment) -> int:
    """A bullet may hang in a gutter."""
    return int(fragment.left + fragment.marker_width)


def _gutters(bands: list[Region]) -> Iterator[Gutter]:
    extents = [[(_start(piece), piece.right + GUTTER * piece.size) for piece in band] for band in bands]
    for edge in sorted({start for band in extents for start, _ in band}):
        is_clear = [not any(start < edge < end for start, end in band) for band in extents]
        for clear, group in groupby(range(len(bands)), key=is_clear.__getitem__):
            run = list(group)
            if clear and (gutter := _gutter(bands, run[0], run[-1] + 1, edge)):
                yield gutter


def _gutter(bands: list[Region], start: int, end: int, edge: int) -> Gutter | None:
    if start + 1 < end < len(bands) and all(_start(fragment) < edge for fragment in bands[end - 1]):
        above, last, below = (band[0].baseline for band in bands[end - 2 : end + 1])
        end -= below - last < last - above  # a short heading of the wide text below the columns
    inside = _all(bands[start:end])
    left = [fragment for fragment in inside if _start(fragment) < edge]
    right = [fragment for fragment in inside if _start(fragment) >= edge]
    is_beside = left and right and _top(left[0]) < right[-1].baseline and _top(right[0]) < left[-1].baseline
    return Gutter(start, end, left, right) if is_beside else None


def _are_columns(left: Region, right: Region) -> bool:
    """Columns are drawn one after the other, or else both read as prose. A table's do neither."""
    drawn = sorted((fragment.order, side) for side, region in enumerate((left, right)) for fragment in region)
    switches = sum(one != other for (_, one), (_, other) in pairwise(drawn))
    return switches == 1 or (_is_prose(left) and _is_prose(right))


def _is_prose(region: Region) -> bool:
    running = [
        fragment
        for fragment in region
        if fragment.text[0].islower() and fragment.right - fragment.left > NARROWEST_COLUMN * fragment.size
    ]
    return len(running) >= max(2, RUNNING_ON * len({round(fragment.baseline) for fragment in region}))


def _as_drawn(region: Region) -> Region:
    return sorted(region, key=lambda fragment: fragment.order)


def _all(regions: Iterable[Region]) -> Region:
    return [fragment for region in regions for fragment in region]
