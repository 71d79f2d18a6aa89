"""Divide a line into the sentences that a model can take, losing none of it.

A model that learnt from single sentences drops some of a paragraph long before its length limit.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import sentencex

# Indentation, then a bullet, a heading's hashes or an item's number.
MARGIN = re.compile(r" *(?P<marker>(?:[-*+•–>]|#{1,6}|\d{1,3}[.)]|\(\w{1,3}\)) +)?")
# sentencex does not know the titles of these languages, nor that they take prefixes: uMnu., kuDkt.
_TITLE = re.compile(r"(?:Mnu|Nkk|Nks|Nksz|Nksk|Nkosk|Dkt|Gq|Njing|Solw|Mfu|Mof|Mong|Bw|Prof|Dr|Mrs?)\. $")
_ADDRESS = re.compile(r"(?:https?://|www\.|[\w.+-]+@)\S+")
# sentencex never cuts inside quotes or brackets, however many sentences they hold.
_OPENING, _CLOSING = re.compile(r"""(?<!\S)["'“‘«(\[]"""), re.compile(r"""["'”’»)\]]""")
LONG_QUOTATION = 200  # characters


class Cell(NamedTuple):
    """The text between two tabs."""

    margin: str
    pieces: list[str]


def split_line(line: str, language: str, fits: Callable[[str], bool]) -> list[Cell]:
    cells = []
    for cell in line.rstrip().split("\t"):
        margin = margin_of(cell)
        sentences = _sentences(" ".join(cell[len(margin) :].split()), language)
        cells.append(Cell(margin, [piece for each in sentences for piece in _halve_to_fit(each, fits)]))
    return cells


def margin_of(line: str) -> str:
    match = MARGIN.match(line)
    return match[0] if match else ""


def has_words(piece: str) -> bool:
    """Given a number, a rule or a web address alone, a model would invent a sentence."""
    return any(map(str.isalpha, piece)) and not _ADDRESS.fullmatch(piece)


def _sentences(text: str, language: str) -> list[str]:
    sentences = []
    for sentence in _cut(text, text, language):
        if len(sentence) > LONG_QUOTATION:
            sentences += _cut(sentence, _CLOSING.sub(" ", _OPENING.sub("A", sentence)), language)
        else:
            sentences.append(sentence)
    return sentences


def _cut(text: str, guide: str, language: str) -> list[str]:
    """Cut `text` where the sentences of `guide`, which is as long, end."""
    found = sentencex.get_sentence_boundaries(language, guide)[:-1]
    ends = [each["end_index"] for each in found if not _TITLE.search(each["text"])]
    cuts = [0, *(end for end in ends if text[end - 1 : end] == " "), len(text)]  # never inside a word
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def _halve_to_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    if not text:
        return []
    if len(text) == 1 or fits(text):
        return [text]
    middle = len(text) // 2
    spaces = [space.start() for space in re.finditer(" ", text)]
    cut = min(spaces, key=lambda index: abs(index - middle), default=middle)
    return _halve_to_fit(text[:cut].strip(), fits) + _halve_to_fit(text[cut:].strip(), fits)
