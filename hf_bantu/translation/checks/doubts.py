"""The checks that need no evidence: what befell a sentence on its way through the model."""

import math
from collections.abc import Iterator, Sequence

from hf_bantu.corpus.cleaning.numbers import differing_numbers
from hf_bantu.languages import Direction, language_name
from hf_bantu.translation.drafts import Doubt
from hf_bantu.translation.placeholders.sentence import MaskedSentence

SHORT = 20  # characters added to both lengths, so that a short sentence may differ more


def find_doubts(
    source: str, translation: str, sentence: MaskedSentence, direction: Direction, is_wrong_language: bool
) -> Iterator[Doubt]:
    if sentence.put_back:
        yield Doubt("span", f"Put back by rule, so check the place: {_listed(sentence.put_back)}")
    if sentence.is_approved:
        if numbers := differing_numbers(source, translation, direction):
            yield Doubt(
                "number", f"The approved translation has other numbers than the source: {_listed(numbers)}"
            )
        return
    if sentence.was_empty:
        yield Doubt("untranslated", "The model gave nothing, so the source was kept.")
    elif translation == source:
        yield Doubt("untranslated", "The translation is the same as the source.")
    if sentence.removed:
        yield Doubt("span", f"Taken out, as the model invented it: {_listed(sentence.removed)}")
    if sentence.added and differing_numbers(source, translation, direction):
        yield Doubt("number", f"The source does not have this number: {_listed(sentence.added)}")
    elif sentence.added:
        yield Doubt("span", f"The source does not have this in digits: {_listed(sentence.added)}")
    if sentence.forced_terms:
        yield Doubt(
            "term",
            f"The model left out a glossary term, so check its place: {_listed(sentence.forced_terms)}",
        )
    if sentence.loop_cut:
        yield Doubt("loop", "The model repeated itself, and the repetition was cut.")
    if is_wrong_language:
        yield Doubt("language", f"It may not be in {language_name(direction.target)}.")


def stretch(source: str, translation: str) -> float:
    """The log of how many times longer the translation is."""
    return math.log((len(translation) + SHORT) / (len(source) + SHORT))


def _listed(texts: Sequence[str]) -> str:
    return "; ".join(dict.fromkeys(texts))
