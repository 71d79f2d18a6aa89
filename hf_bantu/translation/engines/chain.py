"""Pass masked sentences through a model, or a chain of models, so that every span comes through."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hf_bantu.languages import Direction
from hf_bantu.translation.checks.repetition import without_loops
from hf_bantu.translation.engines.engine import Engine, Translation
from hf_bantu.translation.placeholders.masking import PLACEHOLDERS
from hf_bantu.translation.placeholders.model_input import ModelInput
from hf_bantu.translation.placeholders.sentence import MaskedSentence
from hf_bantu.translation.sentences import halve_to_fit, has_letters
from hf_bantu.translation.spelling import is_in_capitals, respelt

_UNUSABLE = re.compile(
    f"[\\x00-\\x1f\\x7f\\ufffe\\uffff{PLACEHOLDERS}]"
)  # XML, and so Word, cannot hold controls
_LOOSE_STOP = re.compile(r"(?<=\w) (?=[.,;:?!](?: |$))")  # learnt from text that was tokenised


class Hop(NamedTuple):
    engine: Engine
    direction: Direction


def pass_through(hops: Sequence[Hop], sentences: Sequence[MaskedSentence], beams: int | None) -> None:
    for hop in hops:
        inputs = [_model_inputs(sentence, hop) for sentence in sentences]
        asked = list(filter(has_letters, dict.fromkeys(part.text for parts in inputs for part in parts)))
        translations = hop.engine.translate(asked, hop.direction, beams) if asked else []
        answers = dict(zip(asked, translations, strict=True))
        for sentence, parts in zip(sentences, inputs, strict=True):
            sentence.text = " ".join(
                _output(sentence, part, answers.get(part.text), hop.engine) for part in parts
            )


def _model_inputs(sentence: MaskedSentence, hop: Hop) -> list[ModelInput]:
    def fits(part: str) -> bool:
        return hop.engine.fits(ModelInput(part, sentence.placeholders).text, hop.direction)

    parts = [ModelInput(part, sentence.placeholders) for part in halve_to_fit(sentence.text, fits)]
    for part in parts:
        part.text = respelt(part.text, hop.engine, hop.direction)
    return parts


def _output(sentence: MaskedSentence, part: ModelInput, answer: Translation | None, engine: Engine) -> str:
    """The masked translation. Every edit is noted in `sentence`."""
    if answer is None:
        return part.masked
    sentence.score = answer.score if sentence.score is None else min(sentence.score, answer.score)
    sentence.uncertainty = max(sentence.uncertainty, answer.score / engine.low_score)
    sentence.agreement = answer.agreement
    # A byte-level model can produce a line break, which would misalign every line after it.
    line = " ".join(_UNUSABLE.sub(" ", answer.text).split())
    if line == part.text:
        return part.masked
    if not has_letters(line):
        sentence.was_empty = True
        return part.masked
    shortened = without_loops(line, part.text)
    sentence.loop_cut |= shortened != line
    if not _LOOSE_STOP.search(part.text):
        shortened = _LOOSE_STOP.sub("", shortened)
    return part.restore(shortened.upper() if is_in_capitals(part.masked) else shortened, sentence)
