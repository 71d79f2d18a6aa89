"""Training pairs that teach a network to copy a number that stands for a span, and to join a prefix to it.

They are made from the real pairs, where both sides have the same span or the same name:
"He went to Galilee" and "Waya eGalile" give "He went to 58" and "Waya e-58".
"""

from collections.abc import Iterator, Sequence
from random import Random

import regex
from rapidfuzz import fuzz

from hf_bantu.translation.placeholders.model_input import SPARE_NUMBERS
from hf_bantu.translation.placeholders.spans import MARKUP, find_spans

_NAME = regex.compile(r"(?<![\w-])(?P<prefix>\p{L}{0,6}?-?)(?P<stem>\p{Lu}\p{Ll}{2,})\b")
SAME_NAME = 60  # likeness out of 100: Peter and Petru, Galilee and Galile
MOST_USES = 4  # of one pair, each time with other numbers
YEARS = range(1900, 2050)

Stretch = tuple[int, int]


def span_examples(
    sources: Sequence[str], targets: Sequence[str], share: float, seed: int
) -> list[tuple[str, str]]:
    """Up to `share` times as many pairs as were given."""
    random, wanted = Random(seed), round(share * len(sources))
    usable: list[tuple[str, str, list[tuple[Stretch, Stretch]]]] = []
    for index in random.sample(range(len(sources)), len(sources)):
        if len(usable) == wanted:
            break
        source, target = sources[index], targets[index]
        if shared := list(_shared_spans(source, target)) or list(_shared_names(source, target)):
            usable.append((source, target, shared))
    return [_with_numbers(*example, random) for example in (usable * MOST_USES)[:wanted]]


def _shared_spans(source: str, target: str) -> Iterator[tuple[Stretch, Stretch]]:
    ours, theirs = (
        {
            span.text: (start, start + len(span.text))
            for start, span in find_spans(text)
            if span.kind not in MARKUP
        }
        for text in (source, target)
    )
    return ((ours[text], theirs[text]) for text in ours if text in theirs)


def _shared_names(source: str, target: str) -> Iterator[tuple[Stretch, Stretch]]:
    unmatched = list(_NAME.finditer(target))
    for name in _NAME.finditer(source):
        for other in unmatched:
            if fuzz.ratio(name["stem"], other["stem"]) >= SAME_NAME:
                unmatched.remove(other)
                yield name.span("stem"), other.span("stem")
                break


def _with_numbers(
    source: str, target: str, shared: list[tuple[Stretch, Stretch]], random: Random
) -> tuple[str, str]:
    """The numbers are of the kinds that a model will be shown: spare ones, counts and years."""
    numbers = [
        str(random.choice(random.choice([SPARE_NUMBERS, range(1, 100), range(100, 1000), YEARS])))
        for _ in shared
    ]
    in_source, in_target = zip(*shared, strict=True)
    return _replaced(source, in_source, numbers), _replaced(target, in_target, numbers)


def _replaced(text: str, stretches: Sequence[Stretch], numbers: Sequence[str]) -> str:
    for (start, end), number in sorted(zip(stretches, numbers, strict=True), reverse=True):
        hyphen = "-" if text[start - 1 : start].isalpha() else ""
        text = text[:start] + hyphen + number + text[end:]
    return text
