"""Pass masked sentences through a model, or a chain of models, so that every span comes through."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hf_bantu.languages import Direction
from hf_bantu.translation.checks.repetition import without_loops
from hf_bantu.translation.engines.engine import Engine, Translation
from hf_bantu.translation.placeholders.masking import MASKS, Masks
from hf_bantu.translation.placeholders.model_input import StandIns
from hf_bantu.translation.sentences import halve_to_fit, has_letters
from hf_bantu.translation.spelling import is_in_capitals, respelt

_UNUSABLE = re.compile(f"[\\x00-\\x1f\\x7f\\ufffe\\uffff{MASKS}]")  # XML, and so Word, cannot hold controls
_LOOSE_STOP = re.compile(r"(?<=\w) (?=[.,;:?!](?: |$))")  # learnt from text that was tokenised


class Hop(NamedTuple):
    engine: Engine
    direction: Direction


@dataclass
class Work:
    """A masked sentence with no markup on its way into the target language, and what has befallen it."""

    text: str
    masks: Masks
    score: float | None = None  # the lowest that a model gave
    unsureness: float = 0.0  # that score, as a multiple of its engine's `low_score`
    put_back: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    loop_cut: bool = False
    was_empty: bool = False


def pass_through(hops: Sequence[Hop], works: Sequence[Work], beams: int | None) -> None:
    for hop in hops:
        by_work = [_requests(work, hop) for work in works]
        texts = dict.fromkeys(request.text for requests in by_work for request in requests)
        asked = list(filter(has_letters, texts))
        translations = hop.engine.translate(asked, hop.direction, beams) if asked else []
        answers = dict(zip(asked, translations, strict=True))
        for work, requests in zip(works, by_work, strict=True):
            outputs = [_output(work, request, answers.get(request.text), hop.engine) for request in requests]
            work.text = " ".join(outputs)


class _Request(NamedTuple):
    """A sentence, or a part of one that is too long for the model."""

    masked: str
    stand_ins: StandIns
    text: str  # as the model reads it


def _requests(work: Work, hop: Hop) -> list[_Request]:
    def fits(part: str) -> bool:
        return hop.engine.fits(StandIns(part, work.masks).text, hop.direction)

    requests = []
    for part in halve_to_fit(work.text, fits):
        stand_ins = StandIns(part, work.masks)
        requests.append(_Request(part, stand_ins, respelt(stand_ins.text, hop.engine, hop.direction)))
    return requests


def _output(work: Work, request: _Request, answer: Translation | None, engine: Engine) -> str:
    """The masked translation. Every edit is noted in `work`."""
    if answer is None:
        return request.masked
    work.score = answer.score if work.score is None else min(work.score, answer.score)
    work.unsureness = max(work.unsureness, answer.score / engine.low_score)
    # A byte-level model can produce a line break, which would misalign every line after it.
    line = " ".join(_UNUSABLE.sub(" ", answer.text).split())
    if line == request.text:
        return request.masked
    if not has_letters(line):
        work.was_empty = True
        return request.masked
    shortened = without_loops(line, request.text)
    work.loop_cut |= shortened != line
    if not _LOOSE_STOP.search(request.text):
        shortened = _LOOSE_STOP.sub("", shortened)
    restored = request.stand_ins.restore(shortened.upper() if is_in_capitals(request.masked) else shortened)
    work.put_back += restored.put_back
    work.removed += restored.removed
    work.added += restored.added
    return restored.text
