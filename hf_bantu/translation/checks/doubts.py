"""Why a sentence's translation may be wrong, and how soon to look at it."""

import math
from collections.abc import Iterator, Sequence

from hf_bantu.corpus.cleaning.numbers import differing_numbers
from hf_bantu.languages import Direction, language_name
from hf_bantu.translation.drafts import Doubt
from hf_bantu.translation.placeholders.sentence import MaskedSentence

ODD_LENGTH = 1.5  # times as many characters as the source, or as few
SHORT = 20  # characters added to both lengths, so that a short sentence may differ more
# A changed figure or term matters more than its share of a sentence.
RISKS = {"number": 10.0, "untranslated": 10.0, "span": 1.0, "term": 1.0, "loop": 1.0, "language": 1.0}
LENGTH_RISK, UNCERTAINTY_RISK = 1.0, 4.0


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
    if sentence.added:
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
    if abs(stretch := _stretch(source, translation)) > math.log(ODD_LENGTH):
        yield Doubt("length", f"It is much {'longer' if stretch > 0 else 'shorter'} than the source.")
    if sentence.uncertainty > 1:
        yield Doubt("confidence", "The model is unsure of it.")


def risk(source: str, translation: str, sentence: MaskedSentence, doubts: Sequence[Doubt]) -> float:
    flagged = sum(RISKS.get(kind, 0.0) for kind in {doubt.kind for doubt in doubts})
    return (
        flagged + LENGTH_RISK * abs(_stretch(source, translation)) + UNCERTAINTY_RISK * sentence.uncertainty
    )


def _stretch(source: str, translation: str) -> float:
    return math.log((len(translation) + SHORT) / (len(source) + SHORT))


def _listed(texts: Sequence[str]) -> str:
    return "; ".join(dict.fromkeys(texts))
