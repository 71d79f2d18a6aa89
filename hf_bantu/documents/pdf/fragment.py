"""A piece of a line on a page."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

SAME_LINE = 0.55  # ems that a raised or lowered sign may be from its line
WIDEST_SPACE = 0.8  # ems; a wider gap may lie between two columns
SAME_SIZE = 0.08
LARGER = 1.12  # times the size of the text, as a heading is
NARROWEST_COLUMN = 9  # ems; shorter lines are a list or a table's cells


@dataclass(frozen=True)
class Fragment:
    """Places are in points, as the text itself is turned: x along its line, and y down from line to line."""

    text: str
    page: int
    order: int  # in which the file draws it
    left: float
    right: float
    baseline: float
    size: float  # of its font: one em
    is_bold: bool = False
    angle: int = 0  # in degrees, from that of most of the page's text
    margin: float = 0.5  # to the nearer of the page's top and bottom, as a share of its height
    marker_width: float = 0.0  # that of the bullet or number that stands apart before it
    in_table: bool = False

    def is_level_with(self, other: "Fragment") -> bool:
        is_level = abs(self.baseline - other.baseline) < SAME_LINE * max(self.size, other.size)
        return is_level and (self.page, self.angle) == (other.page, other.angle)

    def is_sized_as(self, other: "Fragment") -> bool:
        return abs(self.size / other.size - 1) < SAME_SIZE

    def followed_by(self, other: "Fragment", between: str = " ") -> "Fragment":
        """The two as one, in the type of the longer."""
        return replace(
            max(self, other, key=lambda fragment: len(fragment.text)),
            text=self.text + between + other.text,
            left=self.left,
            right=other.right,
            is_bold=self.is_bold and other.is_bold,
            marker_width=self.marker_width,
        )


def usual_size(fragments: Iterable[Fragment]) -> float:
    letters = Counter[float]()
    for fragment in fragments:
        letters[fragment.size] += len(fragment.text)
    return max(letters, key=letters.__getitem__, default=1.0)
