"""What a translator takes from a document, and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal, NamedTuple, get_args


@dataclass(frozen=True)
class Protected:
    """A part of a segment that the model must not change. It comes back exactly once, as this object.

    A "word" stands in the sentence as a word does: inline code, a picture, a field. A "mark" takes no room:
    a note's mark, a bookmark. "open" and "close" surround text, as the tags of bold or of a link do, and
    come back nested as they were.
    """

    text: str
    role: Literal["word", "mark", "open", "close"] = "word"
    payload: Any = field(default=None, compare=False)  # for the format's own use


Part = str | Protected
# A paragraph, a cell or a cue: whole sentences, whose line breaks and tabs keep their places.
Segment = Sequence[Part]
# What may be mended in a model's output.
EDITS = ("spans_put_back", "loops_cut", "empty_replaced")
# A fault names something that differs from the source. Any other doubt is only a reason to look.
Fault = Literal["number", "negation", "omission", "term", "untranslated"]
FAULTS = frozenset(get_args(Fault))


class Doubt(NamedTuple):
    """A reason why a translation may be wrong."""

    kind: Fault | Literal["span", "unchecked", "loop", "language", "length", "confidence"]
    message: str  # a sentence for the reviewer

    @property
    def is_fault(self) -> bool:
        return self.kind in FAULTS


@dataclass(frozen=True)
class Sentence:
    """One translated sentence: a row of a review sheet. Its texts hold no markup."""

    source: str
    text: str
    score: float | None = None  # the engine's; None where no model translated it
    edits: tuple[str, ...] = ()  # of EDITS
    doubts: tuple[Doubt, ...] = ()
    risk: float = 0.0  # review the highest first
    approved: bool = False  # it came from the memory
    agreement: float | None = None  # with a second system's translation, from 0 to 1
    words: int = 0  # of the source, if a model translated it
    unknown_words: tuple[str, ...] = ()  # those that the training text lacks

    @property
    def is_faulty(self) -> bool:
        return any(doubt.is_fault for doubt in self.doubts)


@dataclass(frozen=True)
class Draft:
    """A segment's translation, with an account of each sentence in it."""

    parts: tuple[Part, ...]
    sentences: tuple[Sentence, ...] = ()

    @property
    def text(self) -> str:
        return text_of(self.parts)

    @property
    def score(self) -> float | None:
        """That of its least likely sentence."""
        return min(
            (sentence.score for sentence in self.sentences if sentence.score is not None), default=None
        )

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(doubt for sentence in self.sentences for doubt in sentence.doubts)


def text_of(parts: Iterable[Part]) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in parts)


def joined(parts: Iterable[Part]) -> list[Part]:
    """The same, with neighbouring texts as one and no empty text."""
    result: list[Part] = []
    for is_text, group in groupby(filter(None, parts), key=lambda part: isinstance(part, str)):
        neighbours = list(group)
        result += [text_of(neighbours)] if is_text else neighbours
    return result


def count_edits(drafts: Iterable[Draft]) -> dict[str, int]:
    """How many sentences had each."""
    edits = [edit for draft in drafts for sentence in draft.sentences for edit in sentence.edits]
    return {name: edits.count(name) for name in EDITS}


def fallback_share(drafts: Iterable[Draft]) -> float:
    """Of the sentences, those that are copies of their sources because the model gave nothing."""
    copied = ["empty_replaced" in sentence.edits for draft in drafts for sentence in draft.sentences]
    return sum(copied) / max(1, len(copied))
