"""From lines in reading order to headings and paragraphs, which may run over columns and pages."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from hf_bantu.documents.pdf.fragment import LARGER, NARROWEST_COLUMN, Fragment, usual_size
from hf_bantu.documents.pdf.hyphens import Joiner
from hf_bantu.translation.sentences import margin_of

LONGEST_HEADING = 200  # characters
DEEPEST_LEVEL = 3
WIDEST_LEADING = 2.5  # ems from line to line, in double spacing
PARAGRAPH_SPACE = 1.2  # times the usual leading
NEIGHBOURS = 8  # lines on each side that show how wide a column is
INDENT = 0.6  # ems
TALLEST_CELL = 5  # lines
ASIDES = 6  # footnotes or captions that may interrupt a paragraph
_ENDS_SENTENCE = re.compile(r"""[.!?:…]["'”’)\]⁰¹²³⁴-⁹]*$""")
_ENDS_ITEM = re.compile(r"(?:[;,—–]|\s-|[;,] \w+(?: \w+)?)$")


class Paragraph(NamedTuple):
    text: str  # a table's row has tabs between its cells
    level: int = 0  # of a heading, from 1


class Line(NamedTuple):
    text: str
    place: Fragment
    is_full: bool  # the next line's first word would not have fitted


def paragraphs_of(fragments: list[Fragment]) -> list[Paragraph]:
    size, leadings = usual_size(fragments), _leadings(fragments)
    blocks: list[list[Line]] = []
    for index, fragment in enumerate(fragments):
        line = Line(fragment.text, fragment, _is_full(fragments, index))
        if blocks and _runs_on(blocks[-1], line, size, leadings):
            blocks[-1].append(line)
        elif (at := _interrupted(blocks, line)) is not None:
            blocks.append([*blocks.pop(at), line])
        else:
            blocks.append([line])

    joiner = Joiner([fragment.text for fragment in fragments])
    texts = [joiner.join([line.text for line in block]) for block in blocks]
    sizes = [_heading_size(block, text, size) for block, text in zip(blocks, texts, strict=True)]
    levels = {
        size: min(level, DEEPEST_LEVEL) for level, size in enumerate(sorted(set(sizes))[::-1], 1) if size
    }
    paragraphs: list[Paragraph] = []
    for index, (text, size) in enumerate(zip(texts, sizes, strict=True)):
        if index and _is_next_cell(blocks[index - 1], blocks[index][0]):
            paragraphs[-1] = Paragraph(f"{paragraphs[-1].text}\t{text}")
        else:
            paragraphs.append(Paragraph(text, levels.get(size, 0)))
    return paragraphs


def _is_next_cell(block: list[Line], line: Line) -> bool:
    """It starts to the right of a short block, and level with it."""
    is_level = any(above.place.is_level_with(line.place) for above in block)
    return is_level and len(block) <= TALLEST_CELL and line.place.left > block[0].place.right


def _is_under(above: Fragment, below: Fragment) -> bool:
    overlaps = below.left < above.right + below.size and above.left < below.right + 4 * below.size
    drop = (below.baseline - above.baseline) / below.size
    return (above.page, above.angle) == (below.page, below.angle) and overlaps and 0.5 < drop < WIDEST_LEADING


def _leadings(lines: list[Fragment]) -> dict[float, float]:
    """For each size of type, the usual distance between two lines of one sentence."""
    drops = Counter(
        (below.size, round(below.baseline - above.baseline, 1))
        for above, below in pairwise(lines)
        if _is_under(above, below) and not _ENDS_SENTENCE.search(above.text) and _starts_small(below.text)
    )
    return dict(drop for drop, _ in reversed(drops.most_common()))


def _is_full(lines: list[Fragment], index: int) -> bool:
    line, following = lines[index], lines[min(index + 1, len(lines) - 1)]
    edge = line.right
    for step in (-1, 1):  # up and down its column
        for at in range(index + step, index + step * NEIGHBOURS, step):
            if not 0 <= at < len(lines) or not _is_in_column(line, lines[at], step):
                break
            edge = max(edge, lines[at].right)
    letter = (following.right - following.left) / len(following.text)
    word = letter * (len(following.text.split()[0]) + 2)
    return line.right + 1.2 * word > edge and edge - line.left > NARROWEST_COLUMN * line.size


def _is_in_column(line: Fragment, other: Fragment, step: int) -> bool:
    is_in_order = other.page == line.page and (other.baseline - line.baseline) * step > 0
    return is_in_order and line.is_sized_as(other) and other.left < line.right


def _starts_small(text: str) -> bool:
    return text[0].islower() and not margin_of(text)


def _runs_on(block: list[Line], line: Line, size: float, leadings: dict[float, float]) -> bool:
    last = block[-1]
    above, below = last.place, line.place
    is_ended = bool(_ENDS_SENTENCE.search(last.text))
    if not above.is_sized_as(below) or above.angle != below.angle or _starts_item(last, line):
        return False
    goes_on = not is_ended and _starts_small(line.text)
    if not _is_under(above, below):  # another column, page or cell
        if _is_next_cell(block, line) and (below.in_table or not (last.is_full and goes_on)):
            return False
        if goes_on and below.page > above.page:
            return True
        is_next_column = below.page > above.page or below.baseline < above.baseline
        is_alike = above.is_bold == below.is_bold and not _is_prominent(above, size)
        return last.is_full and (goes_on or (is_next_column and is_alike and not is_ended))
    if below.baseline - above.baseline > PARAGRAPH_SPACE * leadings.get(below.size, 1.3 * below.size):
        return goes_on and last.is_full
    if above.is_bold != below.is_bold:
        return goes_on and (last.is_full or len(block) > 1)
    if goes_on or (above.size > LARGER * size and not is_ended):
        return True
    indent = (below.left - above.left - above.marker_width) / below.size
    is_new_indent = indent > INDENT and not margin_of(last.text) if len(block) == 1 else abs(indent) > INDENT
    return last.is_full and not (is_ended and (is_new_indent or (margin_of(last.text) and indent < -INDENT)))


def _starts_item(last: Line, line: Line) -> bool:
    """A wrapped line may start with what looks like an item's number: "in subsection / (3) of"."""
    marker = margin_of(line.text)
    if line.place.marker_width or not marker:
        return bool(marker)
    is_unfinished = last.is_full and not (_ENDS_SENTENCE.search(last.text) or _ENDS_ITEM.search(last.text))
    is_sibling = margin_of(last.text) and abs(last.place.left - line.place.left) < line.place.size
    return not (is_unfinished and re.search(r"\w", marker)) or bool(is_sibling) or line.place.is_bold


def _interrupted(blocks: list[list[Line]], line: Line) -> int | None:
    """The unfinished paragraph that this line goes on with, after footnotes or a caption in other type."""
    for at in reversed(range(max(0, len(blocks) - ASIDES - 1), len(blocks))):
        last = blocks[at][-1]
        if last.place.is_sized_as(line.place) and last.place.angle == line.place.angle:
            is_unfinished = last.is_full and not _ENDS_SENTENCE.search(last.text)
            return at if at < len(blocks) - 1 and is_unfinished and _starts_small(line.text) else None
    return None


def _is_prominent(line: Fragment, size: float) -> bool:
    return line.size > LARGER * size or (line.is_bold and line.size >= size)


def _heading_size(block: list[Line], text: str, size: float) -> int:
    """0 for what is no heading."""
    is_heading = (
        all(_is_prominent(line.place, size) for line in block)
        and text[0] not in "•■-–"
        and any(map(str.isalpha, text))
    )
    is_sentence = text.endswith((".", ",", ";")) and (len(block) > 2 or block[0].place.size <= LARGER * size)
    return (
        round(block[0].place.size) if is_heading and len(text) <= LONGEST_HEADING and not is_sentence else 0
    )
