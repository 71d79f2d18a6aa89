"""From fragments to whole lines."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise

from hf_bantu.documents.pdf.fragment import WIDEST_SPACE, Fragment
from hf_bantu.translation.sentences import margin_of

MARKER_REACH = 5  # ems from a bullet or a number to its text
WIDEST_STRETCH = 2.0  # ems that a space may be in a justified line; a wider gap lies between cells
EVEN = 0.25  # ems by which equal distances may differ
DEEPEST_INDENT = 4  # ems
DROP_CAP = 2  # times the size of its text


def with_justified_lines(page: list[Fragment]) -> list[Fragment]:
    """Join the words of lines that are stretched to fill a narrow column. They would pass for cells."""
    rows: list[list[Fragment]] = []
    for fragment in page:
        if rows and rows[-1][-1].is_level_with(fragment) and rows[-1][-1].right < fragment.left:
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    whole_lines = [line for line, *others in rows if not others and " " in line.text]
    return [
        fragment
        for row in rows
        for fragment in ([reduce(Fragment.followed_by, row)] if _is_justified(row, whole_lines) else row)
    ]


def _is_justified(row: list[Fragment], whole_lines: list[Fragment]) -> bool:
    """Its gaps are equal, and it is as wide as other lines are."""
    first, last, em = row[0], row[-1], row[0].size
    gaps = [
        after.left - before.right for before, after in pairwise(row) if margin_of(before.text) != before.text
    ]
    has_narrow_gaps = any(" " in fragment.text for fragment in row)
    if not gaps or max(gaps) - min(gaps) > EVEN * em or (has_narrow_gaps and max(gaps) > em):
        return False
    return any(
        abs(line.right - last.right) < EVEN * em and abs(line.left - first.left) < DEEPEST_INDENT * em
        for line in whole_lines
    )


def with_markers(page: list[Fragment]) -> list[Fragment]:
    """Join each bullet, number and large first letter to its text. They are often drawn at another time."""
    fragments = list(page)
    for marker in sorted(page, key=lambda fragment: -fragment.left):
        is_capital = len(marker.text) == 1 and marker.text.isupper()
        if marker not in fragments or not (is_capital or margin_of(marker.text) == marker.text):
            continue
        beside = [other for other in fragments if _is_beside(marker, other, is_capital)]
        if not beside:
            continue
        if is_capital:
            text = min(beside, key=lambda other: other.baseline)
            joined = replace(text, text=marker.text + text.text, left=marker.left)
        else:
            text = min(beside, key=lambda other: other.left)
            width = text.left + text.marker_width - marker.left
            joined = replace(text, text=f"{marker.text} {text.text}", left=marker.left, marker_width=width)
        fragments[fragments.index(text)] = joined
        fragments.remove(marker)
    return fragments


def _is_beside(marker: Fragment, other: Fragment, is_capital: bool) -> bool:
    if not marker.left < other.left < marker.right + MARKER_REACH * other.size:
        return False
    if is_capital:
        is_within_its_height = -other.size / 2 < marker.baseline - other.baseline < marker.size * 0.8
        return marker.size > DROP_CAP * other.size and is_within_its_height
    return marker.is_level_with(other)


def lines_of(fragments: list[Fragment]) -> list[Fragment]:
    """The fragments are in reading order."""
    lines: list[Fragment] = []
    for fragment in fragments:
        gap = (fragment.left - lines[-1].right) / fragment.size if lines else 0
        widest = WIDEST_SPACE if fragment.in_table else WIDEST_STRETCH
        if lines and lines[-1].is_level_with(fragment) and -0.5 < gap < widest:
            lines[-1] = lines[-1].followed_by(fragment, " " * (gap > 0.15))
        else:
            lines.append(fragment)
    return lines
