"""Divide a line into its markers and sentences, losing none of it.

A model that learnt from single sentences drops some of a paragraph long before its length limit.
"""

import re
from collections.abc import Callable
from itertools import pairwise

import regex
import sentencex

from hf_bantu.corpus.text import normalise
from hf_bantu.translation.placeholders.masking import PLACEHOLDER, PLACEHOLDERS, Placeholders, is_placeholder

_MARKER = r"""
    [-*+–—>·•‣⁃◦●○▪▫■□◆◇►▶➢➤✓✔☐☑☒\uf000-\uf0ff] | \#{1,6} | \[[ xX]\]
    | (?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})[.)] | \(\w{1,4}\)
    | \d{1,3}(?:\.\d{1,3})+(?:\.|(?=\ +(?!IU|[LVW]\b|M[GL]\b|K[GM]\b)\p{Lu}))  # 1.1 Title, but not 1.5 ml
"""
# Indentation, then bullets, a heading's hashes or an item's number. Markup may surround them.
MARGIN = regex.compile(
    rf"\s*(?P<marker>(?:[{PLACEHOLDERS}]*(?:{_MARKER})[{PLACEHOLDERS}]*(?:\s+|$))+)?", regex.VERBOSE
)
_AMOUNT_OR_SIGN = regex.compile(r"\d\.\d+\s.*\0|[-+–—>]\s*\0[.\p{Sc}R]?\p{N}")
# sentencex does not know the titles of these languages, nor that they take prefixes: uMnu., kuDkt.
_TITLE = re.compile(r"(?:Mnu|Nkk|Nks|Nksz|Nksk|Nkosk|Dkt|Gq|Njing|Solw|Mfu|Mof|Mong|Bw|Prof|Dr|Mrs?)\. $")
# sentencex never cuts inside quotes or brackets, however many sentences they hold.
_OPENING, _CLOSING = re.compile(r"""(?<!\S)["'“‘«(\[]"""), re.compile(r"""["'”’»)\]]""")
LONG_QUOTATION = 200  # characters


def cells_of(line: str, placeholders: Placeholders) -> list[tuple[str, str]]:
    """The margin and the text between each two tabs. That text is cleaned as training text is, and masked."""
    cells = []
    texts = line.rstrip().split("\t")
    for number, text in enumerate(texts, 1):
        is_word_bullet = text.strip() == "o" and number < len(texts)
        margin = text if is_word_bullet else margin_of(text)
        cells.append((margin, normalise(placeholders.hide_found(text[len(margin) :]))))
    return cells


def margin_of(line: str) -> str:
    return MARGIN.match(line)[0]


def may_be_meaning(margin: str, text: str) -> bool:
    """Whether what looks like an item's number or a bullet may be an amount or its sign: 0.5 Tablet, > 38."""
    return bool(_AMOUNT_OR_SIGN.search(PLACEHOLDER.sub("", margin) + "\0" + text[:2]))


def has_words(text: str) -> bool:
    """Given spans alone, a model would invent a sentence."""
    return has_letters(Placeholders().hide_found(PLACEHOLDER.sub(" ", text)))


def has_letters(masked: str) -> bool:
    return any(map(str.isalpha, masked))


def split_sentences(text: str, placeholders: Placeholders, language: str) -> list[str]:
    """Joined by single spaces, they are the text again."""
    shown = [index for index, character in enumerate(text) if not placeholders.is_markup(character)]
    guide = "".join(_for_splitter(text[index], placeholders) for index in shown)
    spaces = []
    for start, end in pairwise([0, *_starts(guide, language), len(guide)]):
        inner = []
        if end - start > LONG_QUOTATION:
            inner = _starts(_CLOSING.sub(" ", _OPENING.sub("A", guide[start:end])), language)
        spaces += [start + offset - 1 for offset in (0, *inner) if start + offset]
    cuts = [-1, *(shown[space] for space in spaces if guide[space] == " "), len(text)]  # never inside a word
    return [text[before + 1 : after] for before, after in pairwise(cuts)]


def plain_sentences(line: str, language: str) -> list[str]:
    """The line's markers and sentences, unmasked."""
    placeholders = Placeholders()
    cells = cells_of(placeholders.hide_given([line]), placeholders)
    texts = [
        text for margin, cell in cells for text in (margin, *split_sentences(cell, placeholders, language))
    ]
    return list(filter(None, map(placeholders.visible, texts)))


def _for_splitter(character: str, placeholders: Placeholders) -> str:
    if not is_placeholder(character):
        return character
    return "1" if placeholders[character].text[:1].isdigit() else "A"


def _starts(text: str, language: str) -> list[int]:
    """Of every sentence but the first."""
    found = sentencex.get_sentence_boundaries(language, text)[:-1]
    return [boundary["end_index"] for boundary in found if not _TITLE.search(boundary["text"])]


def halve_to_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    if not text:
        return []
    if len(text) == 1 or fits(text):
        return [text]
    middle = len(text) // 2
    spaces = [space.start() for space in re.finditer(" ", text)]
    cut = min(spaces, key=lambda index: abs(index - middle), default=middle)
    return halve_to_fit(text[:cut].strip(), fits) + halve_to_fit(text[cut:].strip(), fits)
