"""The features of a translation, and the ways to translate each span of a sentence."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from hf_bantu.models.statistical.language_model import NO_CONTEXT, LanguageModel
from hf_bantu.models.statistical.phrases import SCORES, PhraseTable
from hf_bantu.models.statistical.subwords import ANY_NUMBER, UNKNOWN, Subword

DEFAULT_WEIGHTS = {
    "source_given_target": 0.3,
    "target_given_source": 0.4,
    "lexical_source": 0.3,
    "lexical_target": 0.15,
    "rarity": 0.2,
    "phrases": 0.0,
    "pieces": 0.5,
    "words": 0.1,
    "characters": 0.15,
    "joins": -0.7,
    "omissions": -0.7,
    # An option has all but these two, which depend on what comes before it.
    "language_model": 0.7,
    "distortion": -0.4,
}
FEATURES = tuple(DEFAULT_WEIGHTS)
CACHED_PHRASES = 20_000


class Option(NamedTuple):
    estimate: float  # the score, with the language model's opinion of the phrase out of context
    score: float
    ids: list[int]
    subwords: list[Subword]
    features: list[float]
    numbers: int


class Options:
    """A phrase table under one set of weights."""

    def __init__(
        self,
        table: PhraseTable,
        model: LanguageModel,
        texts: Sequence[str],
        weights: Mapping[str, float],
        *,
        fills_numbers: bool = True,
    ) -> None:
        """Without `fills_numbers`, the table's numbers are ordinary words."""
        self.fills_numbers = fills_numbers
        self.table, self.model, self.texts, self.weights = table, model, texts, weights
        self._vector = [weights[name] for name in FEATURES]
        self._of_phrase = lru_cache(CACHED_PHRASES)(self._look_up)

    def of_sentence(self, source: Sequence[Subword]) -> list[dict[int, list[Option]]]:
        """By start and end, best first. A subword with none of its own is copied. No new word is omitted."""
        ids = tuple(subword.id for subword in source)
        spans = []
        for start, subword in enumerate(source):
            ends = range(start + 1, min(start + self.table.longest, len(ids)) + 1)
            found = {end: self._of_phrase(ids[start:end]) for end in ends}
            if self.fills_numbers:
                found = {end: _with_numbers(options, source[start:end]) for end, options in found.items()}
            own = [option for option in found[start + 1] if option.ids or not subword.opens_new_word]
            found[start + 1] = own or [self._option([Subword(UNKNOWN, subword.text)], [0.0] * len(SCORES))]
            spans.append({end: options for end, options in found.items() if options})
        return spans

    def _look_up(self, phrase: tuple[int, ...]) -> list[Option]:
        options = [
            self._option([Subword(each, self.texts[each]) for each in ids], scores)
            for ids, scores in self.table.translations(phrase)
        ]
        return sorted(options, reverse=True)

    def _option(self, subwords: list[Subword], scores: list[float]) -> Option:
        ids, text = [subword.id for subword in subwords], "".join(subword.text for subword in subwords)
        features = [*scores, 1, len(ids), text.count(" "), len(text), text[:1].isalnum(), not text]
        score = sum(map(mul, self._vector, features))
        estimate = score + self.weights["language_model"] * self.model.score(NO_CONTEXT, ids)[0]
        return Option(estimate, score, ids, subwords, features, text.count(ANY_NUMBER))


def _with_numbers(options: list[Option], phrase: Sequence[Subword]) -> list[Option]:
    """The options that have as many numbers as the phrase, with the phrase's own written in."""
    numbers = [subword.text.strip() for subword in phrase if subword.is_number]
    fitting = [option for option in options if option.numbers == len(numbers)]
    if not numbers:
        return fitting

    def filled(option: Option) -> Option:
        left = iter(numbers)
        subwords = [
            each._replace(text=re.sub(ANY_NUMBER, lambda _: next(left), each.text))
            for each in option.subwords
        ]
        return option._replace(subwords=subwords)

    return list(map(filled, fitting))
