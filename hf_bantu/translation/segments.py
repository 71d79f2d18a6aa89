"""Divide a line that is too long for a model, losing none of it."""

import re
from collections.abc import Callable

import sentencex


def split_to_fit(line: str, language: str, fits: Callable[[str], bool]) -> list[str]:
    """The line if it fits, else its sentences; a sentence that still does not fit is halved until it does."""
    if not line.strip():
        return []
    if fits(line.strip()):
        return [line.strip()]
    sentences = sentencex.segment(language, line)
    return [piece for sentence in sentences for piece in _halve_to_fit(sentence.strip(), fits)]


def _halve_to_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    if not text:
        return []
    if len(text) == 1 or fits(text):
        return [text]
    middle = len(text) // 2
    spaces = [space.start() for space in re.finditer(r"\s", text)]
    cut = min(spaces, key=lambda index: abs(index - middle), default=middle)
    return _halve_to_fit(text[:cut].strip(), fits) + _halve_to_fit(text[cut:].strip(), fits)
