"""Hard-wrapped text: join each paragraph's lines, translate it, and wrap it as it was."""

import textwrap
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from hf_bantu.translation.sentences import MARGIN, has_words, margin_of

# Nobody wraps text outside these widths.
NARROWEST, WIDEST = 30, 132
# Wrapping by hand is uneven: a line that its next word would take past this share of the width is full.
FULL = 0.75


def translate_wrapped(lines: list[str], translate: Callable[[list[str]], list[str]]) -> list[str]:
    paragraphs = list(_paragraphs([line.rstrip() for line in lines]))
    width = max(
        (len(line) for paragraph in paragraphs if len(paragraph) > 1 for line in paragraph), default=0
    )
    joined = [" ".join([first, *map(str.strip, rest)]) for first, *rest in paragraphs]
    wrapped = []
    for paragraph, translation in zip(paragraphs, translate(joined), strict=True):
        if not translation or len(paragraph[0]) > width:
            wrapped.append(translation)
            continue
        last = paragraph[-1]
        indent = last.removesuffix(last.lstrip()) if len(paragraph) > 1 else " " * len(margin_of(last))
        wrapped += textwrap.wrap(
            translation,
            width,
            subsequent_indent=indent,
            expand_tabs=False,
            replace_whitespace=False,
            break_long_words=False,
            break_on_hyphens=False,
        )
    return wrapped


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """A blank line, a heading or a line of a list comes as a paragraph of its own."""
    for is_text, group in groupby(lines, key=bool):
        block = list(group)
        width = max(NARROWEST, *map(len, block))
        paragraph = block[:1]
        for line, following in pairwise(block):
            if not (is_text and width <= WIDEST and _runs_on(line, following, width)):
                yield paragraph
                paragraph = []
            paragraph.append(following)
        yield paragraph


def _runs_on(line: str, following: str, width: int) -> bool:
    margin = MARGIN.match(following)
    if (margin and margin["marker"]) or not has_words(line) or not any(map(str.isalnum, following)):
        return False
    return len(line) + 1 + len(following.split()[0]) > FULL * width
