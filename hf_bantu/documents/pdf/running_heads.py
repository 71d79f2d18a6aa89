"""Leave out what belongs to the page and not to the text: running heads, running feet and page numbers."""

import logging
import re
from collections import Counter

from hf_bantu.documents.pdf.fragment import LARGER, Fragment, usual_size

logger = logging.getLogger(__name__)

MARGIN = 0.15  # of the page's height, at its top and at its bottom
APART = 1.7  # ems from the nearest line of the text
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?i:page|p\.|ikhasi|iphepha|likhasi)\s*)?"
    r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?:\s*(?:of|/|kwa\w*-?)\s*\d{1,4})?[^\w.%]*"
)


def without_running_heads(pages: list[list[Fragment]], name: str) -> list[list[Fragment]]:
    size = usual_size(fragment for page in pages for fragment in page)
    edges = list(map(_at_edges, pages))
    candidates = [fragment for edge in edges for fragment in edge]
    # The one line of a page that has no other is no sign of a running head.
    framing = [edge for edge, page in zip(edges, pages, strict=True) if len(edge) < len(page)]
    alike = Counter(wording for edge in framing for wording in set(map(_wording, edge)))
    copies = Counter(text for edge in framing for text in {fragment.text for fragment in edge})

    def is_running(fragment: Fragment) -> bool:
        if _is_number(fragment) and not fragment.angle:
            return True
        if fragment.angle or fragment.size > LARGER * size:
            return copies[fragment.text] > max(1, len(pages) / 2)
        if fragment.is_bold and fragment.size >= size:  # "Lesson 1" and "Lesson 2" are headings
            return copies[fragment.text] > 1
        return alike[_wording(fragment)] > 1

    heads = set(filter(is_running, candidates))
    # A head that names its own page's section never repeats, but stands where the others do.
    taken, places = Counter(map(_place, heads)), Counter(map(_place, candidates))
    heads |= {
        fragment for fragment in candidates if taken[_place(fragment)] > max(2, places[_place(fragment)] / 3)
    }
    if heads:
        longest = max(sorted(fragment.text for fragment in heads), key=len)
        logger.info(
            f"{name}: leaving out {len(heads):,} running heads and page numbers, such as {longest!r}."
        )
    return [[fragment for fragment in page if fragment not in heads] for page in pages]


def _at_edges(page: list[Fragment]) -> list[Fragment]:
    """What stands apart above or below the text, and what is turned from it, as a watermark is."""
    upright = sorted((fragment for fragment in page if not fragment.angle), key=lambda piece: piece.baseline)
    found = {fragment for fragment in page if fragment.angle}
    for inwards in (upright, upright[::-1]):
        for count, fragment in enumerate(inwards, 1):
            if fragment.margin > MARGIN:
                break
            following = inwards[count : count + 1]
            if not following or abs(following[0].baseline - fragment.baseline) > APART * following[0].size:
                found.update(inwards[:count])
                break
    return sorted(found, key=lambda fragment: fragment.order)


def _is_number(fragment: Fragment) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(fragment.text))


def _wording(fragment: Fragment) -> tuple[str, int]:
    return re.sub(r"[\d\s]+", "", fragment.text), round(fragment.size)


def _place(fragment: Fragment) -> tuple[int, float, int]:
    return round(fragment.baseline), fragment.size, fragment.angle
