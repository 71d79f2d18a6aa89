"""Whether a sentence and its translation have the same numbers."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.languages import Direction

logger = logging.getLogger(__name__)

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
# English words that a translator may write in digits.
_NUMBER_WORD = re.compile(
    rf"""\b(?:(?:{"|".join(_SMALL)}|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ie))(?:th)?s?(?:fold)?
    |(?:hundred|thousand|[mb]illion|trillion|dozen|decade|fortnight|quarter|third|couple|pair)\w*|centur\w+
    |first|second|fifth|eighth|ninth|twelfth|once|twice|both|half|single|double\w*|triple\w*|noon|midnight
    |(?-i:I[IVX]*(?<=..)|[VX][IVX]*|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\w*)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TIME = re.compile(r"\b(\d\d?)(?:[:h]([0-5]\d)|(?:\.([0-5]\d))?(?= ?[ap]\.?m\b))", re.IGNORECASE)
_YEARS = re.compile(r"\b((19|20)\d\d[-–/])(\d\d)\b(?![-/])")  # 2007-08
_DATE = re.compile(r"\b(\d{1,4})\.(\d\d?)\.(\d{1,4})\b")


def differing_numbers(source: str, target: str, languages: Direction) -> list[str]:
    """The numbers that only one side has, unless the other may have them as words. Empty if they agree."""
    # 5 100 is one number or two.
    readings = (_unmatched(source, target, languages, groups) for groups in (",. ", ",."))
    return min(readings, key=len)


def _unmatched(source: str, target: str, languages: Direction, groups: str) -> list[str]:
    first, second = _numbers(source, groups), _numbers(target, groups)
    only = [first - second, second - first]
    for own, other, text, language in zip(only, only[::-1], (source, target), languages, strict=True):
        if language == "en" and other:
            words = [word.lower() for word in _NUMBER_WORD.findall(text)]
            other -= Counter(str(_SMALL.index(word)) for word in words if word in _SMALL)
            if not own and not words:  # so the English has nothing that the other side's could stand for
                return sorted(other.keys() - (first & second).keys())
    return [*only[0], *only[1]] if all(only) else []


def _numbers(text: str, groups: str) -> Counter[str]:
    """Each in one spelling: 1,000 and 1 000, 0,50 and .5, 14h00 and 2 pm."""
    text = _DATE.sub(r"\1/\2/\3", _YEARS.sub(r"\1\2\3", unicodedata.normalize("NFKC", text)))
    text = _TIME.sub(
        lambda time: f"{int(time[1]) % 12 or 12};{(time[2] or time[3] or '').lstrip('0')};", text
    )
    whole = rf"[1-9]\d{{0,2}}(?:[{groups}]\d{{3}}(?!\d))+|\d+|(?<![\w.,)])(?=\.\d)"
    return Counter(
        (re.sub(r"\D", "", digits).lstrip("0") or "0") + f".{decimals}".rstrip("0").rstrip(".")
        for digits, decimals in re.findall(rf"({whole})(?:[.,](\d+))?", text)
    )


def rows_with_other_numbers(bitexts: Iterable[Bitext]) -> list[str]:
    """A line for each pair whose numbers disagree."""
    return [
        f"{bitext.place}, row {pair.line}: {', '.join(numbers)}"
        for bitext in bitexts
        for pair in bitext.pairs
        if (numbers := differing_numbers(pair.source, pair.target, bitext.languages))
    ]


def warn_of_other_numbers(bitexts: Iterable[Bitext]) -> None:
    if rows := rows_with_other_numbers(bitexts):
        logger.warning(
            "The two sides of these approved pairs have different numbers:\n  %s", "\n  ".join(rows)
        )
