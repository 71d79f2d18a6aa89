"""Where in a translation something from the source belongs, when the model has not said."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz

from hf_bantu.translation.placeholders.masking import PLACEHOLDERS, is_placeholder

WORD = re.compile(f"[\\w{PLACEHOLDERS}]+(?:['’-][\\w{PLACEHOLDERS}]+)*")
SURE_LIKENESS = 70  # out of 100: the words found are the ones sought
DISTANCE_COST = 30  # points of likeness, for a match a whole sentence away from where it is expected


class Match(NamedTuple):
    start: int
    end: int
    likeness: float  # from 0 to 100


def insert_word(text: str, word: str, place: float) -> str:
    """Between two words, `place` of the way through, and if possible not beside another span."""
    words = list(WORD.finditer(text))
    if not words:
        return f"{word} {text}".strip()

    def cost(at: int) -> float:
        is_crowded = any(map(is_placeholder, text[max(0, at - 1) : at + 2]))
        return is_crowded + abs(at / len(text) - place)

    at = min([0, *(existing.end() for existing in words)], key=cost)
    return f"{text[:at]} {word}{text[at:]}" if at else f"{word} {text}"


def nearest_words(text: str, phrase: str, start: float, end: float) -> Match:
    """The run of words most like `phrase`, near the stretch from `start` to `end`, as shares of the text."""
    words = list(WORD.finditer(text))
    wanted = " ".join(WORD.findall(phrase.lower()))
    longest = max(len(wanted.split()), round((end - start) * len(words))) + 1
    matches = [
        Match(first.start(), last.end(), fuzz.ratio(wanted, text[first.start() : last.end()].lower()))
        for index, first in enumerate(words)
        for last in words[index : index + longest]
    ]

    def fitness(match: Match) -> float:
        distance = abs(match.start / len(text) - start) + abs(match.end / len(text) - end)
        # Any two strings are somewhat alike, so a weak likeness counts for nothing.
        return max(match.likeness, 50) - DISTANCE_COST * distance / 2

    return max(matches, key=fitness, default=Match(0, len(text), 0))
