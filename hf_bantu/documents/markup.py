"""Inline markup, and what every format needs done with it before and after translating."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from hf_bantu.translation.drafts import Part, Protected, joined, text_of

Parts = list[Part]

# What a raised or lowered sign belongs to: a number, a length or a formula, as in 10³, cm² and H₂O.
_BASE = re.compile(r"(?<!\w)(?:[-−]?(?:\d+[.,])*\d+|\d*[kcdm]?m|(?:[A-Z][a-z]?){0,3}[A-Z])$")
_TAIL = re.compile(r"(?:[a-z]{1,2}|[A-Z]{1,2})\b")
_BASE_REACH = 40  # characters


@dataclass(frozen=True)
class Markup(Protected):
    name: str = ""  # shared by an "open" and its "close"
    stops: bool = False  # no sentence runs across it, as across a tab or a line break
    clings: bool = False  # it is one with the number or the letter that it touches
    ordered: bool = False  # it must not overtake others of its kind, as a bookmark's end its start


@dataclass(frozen=True)
class Syntax(Markup):
    """Markup that is written inside a format's text, as a template's tag is. Its payload is that writing."""


@dataclass(frozen=True)
class _Cluster(Protected):
    """Parts that pass for one word. They are its payload."""


class Passage:
    """A paragraph, a cell or a cue, cut into the `texts` that a translator reads."""

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self._frames = [
            _margins(_clustered(stretch)) if is_between and has_letters(stretch) else (stretch, [], [])
            for is_between, stretch in _stretches(parts)
        ]
        self.texts = [text for _, text, _ in self._frames if text]

    def with_translations(self, translations: Iterable[Sequence[Part]]) -> Parts:
        """The passage, with a translation in the place of each of its texts."""
        waiting, parts = iter(translations), []
        for before, text, after in self._frames:
            translation = _in_order(_unclustered(next(waiting)), text) if text else []
            parts += [*before, *translation, *after]
        return joined(parts)


def without_syntax(parts: Parts) -> Parts:
    return joined(part.payload if isinstance(part, Syntax) else part for part in parts)


def _stretches(parts: Parts) -> Iterator[tuple[bool, Parts]]:
    """Cut at stops, and at tags that have no partner between two stops. True comes with what lies between."""
    cuts: set[int] = set()
    opened: list[tuple[int, str]] = []
    for index, part in enumerate(parts):
        if not isinstance(part, Markup):
            continue
        if part.stops or (part.role == "close" and not (opened and opened[-1][1] == part.name)):
            cuts.update([index], (at for at, _ in opened))
            opened.clear()
        elif part.role == "open":
            opened.append((index, part.name))
        elif part.role == "close":
            opened.pop()
    cuts.update(at for at, _ in opened)
    for between, group in groupby(range(len(parts)), key=lambda index: index not in cuts):
        yield between, [parts[index] for index in group]


def _margins(parts: Parts) -> tuple[Parts, Parts, Parts]:
    """The space and the marks before the text, the text, and those after it."""
    pieces: Parts = []
    for part in parts:
        if isinstance(part, str) and part.strip():
            pieces += [part.removesuffix(part.lstrip()), part.strip(), part.removeprefix(part.rstrip())]
        else:
            pieces.append(part)
    solid = [index for index, piece in enumerate(pieces) if not _is_margin(piece)] or [0]
    start, end = solid[0], solid[-1] + 1
    return pieces[:start], joined(pieces[start:end]), pieces[end:]


def _is_margin(part: Part) -> bool:
    return not part.strip() if isinstance(part, str) else part.role == "mark"


def _clustered(parts: Parts) -> Parts:
    """Join each part that clings to what it touches, so that the model cannot part them."""
    result: Parts = []
    for part in parts:
        last = result[-1] if result else None
        clings = isinstance(part, Markup) and part.clings
        if clings and isinstance(last, str) and (base := _BASE.search(last, len(last) - _BASE_REACH)):
            result[-1:] = [last[: base.start()], _cluster(base[0], part)]
        elif clings and isinstance(last, _Cluster):
            result[-1] = _cluster(*last.payload, part)
        elif isinstance(part, Markup) and part.clings and part.role == "word":
            result.append(_cluster(part))
        elif isinstance(part, str) and isinstance(last, _Cluster) and (tail := _TAIL.match(part)):
            result[-1:] = joined([_cluster(*last.payload, tail[0]), part[tail.end() :]])
        else:
            result.append(part)
    return joined(result)


def _cluster(*parts: Part) -> _Cluster:
    return _Cluster(text_of(parts), "word", parts)


def _unclustered(parts: Iterable[Part]) -> Parts:
    return [inner for part in parts for inner in (part.payload if isinstance(part, _Cluster) else [part])]


def _in_order(translation: Parts, source: Parts) -> Parts:
    """Give the places of the ordered marks to those marks, in the order that they had."""

    def is_ordered(part: Part) -> bool:
        return isinstance(part, Markup) and part.ordered

    marks = filter(is_ordered, _unclustered(source))
    return [next(marks, part) if is_ordered(part) else part for part in translation]


def plain(parts: Iterable[Part]) -> str:
    """What a reader sees."""
    return text_of(part for part in parts if isinstance(part, str) or part.role == "word")


def has_letters(parts: Iterable[Part]) -> bool:
    return any(isinstance(part, str) and any(map(str.isalpha, part)) for part in parts)


def raised(text: str, *, lowered: bool = False) -> str:
    """How a superscript or a subscript is shown in plain text."""
    return text.translate(str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋" if lowered else "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"))
