"""Find a number word or a fraction that only one side has, where one side is English."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pydantic import BaseModel

from hf_bantu.translation.checks.english import IMPLIED_NUMBER, NUMBER_WORD, NUMBER_WORDS
from hf_bantu.translation.checks.lexicon import learn_lexicon
from hf_bantu.translation.checks.words import Pairs, padded, words_of
from hf_bantu.translation.drafts import Doubt

MOST_MISSED = 0.35  # of a word's sound translations, for the lack of its cues to be a fault
FEWEST_USES, LEAST_PRECISION = 5, 0.9  # for a cue to mean nothing but a number
_DIGITS = re.compile(r"\d+(?:/\d+)?|[½¼¾]")
_as_number = lru_cache(50_000)(NUMBER_WORD.match)


class NumberWords(BaseModel):
    """How one language writes the English ones."""

    cues: dict[str, list[str]]
    reliable: list[str]  # the English words whose translations nearly always have a cue
    telling: dict[str, str]  # the cues that mean nothing else, each with its English word

    def doubts(self, english: str, other: str, *, from_english: bool) -> Iterator[Doubt]:
        words, text = _number_words(english), padded(other)
        digits = set(_DIGITS.findall(other))
        has_further_digits = bool(digits - set(_DIGITS.findall(english)))
        for word in words:
            value = NUMBER_WORDS[word]
            is_part = len(words) > 1 or len(value) > 2  # twenty-five, 2 million, half: many ways in digits
            if value in digits or (is_part and has_further_digits):
                continue
            if word in text or any(cue in text for cue in self.cues.get(word, ())):
                continue
            if word in self.reliable or has_further_digits:
                yield _unmatched(word, is_in_source=from_english)
            else:
                yield Doubt("unchecked", f'Check "{word}": the training text does not show how it is said.')
        for cue, word in self.telling.items():
            if cue in text and not _may_say(english, word):
                found = next(own for own in text.split() if cue in f" {own} ")
                yield _unmatched(found, is_in_source=not from_english)
                break


def _unmatched(word: str, *, is_in_source: bool) -> Doubt:
    return Doubt(
        "number", f'The number "{word}" has no counterpart{"" if is_in_source else " in the source"}.'
    )


def _number_words(english: str) -> list[str]:
    return list(dict.fromkeys(found[1] for found in map(_as_number, words_of(english)) if found))


def _may_say(english: str, word: str) -> bool:
    value, digits = NUMBER_WORDS[word], _DIGITS.findall(english)
    in_digits = any(value in number or len(number) > 1 or len(value) > 2 for number in digits)
    return in_digits or bool(NUMBER_WORD.search(english) or IMPLIED_NUMBER.search(english))


def learn_number_words(pairs: Pairs) -> NumberWords:
    """From pairs that have English first."""
    keys, texts = [_number_words(english) for english, _ in pairs], [padded(text) for _, text in pairs]
    # A translation in digits says nothing of the word.
    spelt = [
        [word for word in words if NUMBER_WORDS[word] not in _DIGITS.findall(text)]
        for words, (_, text) in zip(keys, pairs, strict=True)
    ]
    lexicon = learn_lexicon(spelt, texts)
    telling = {}
    for word, entry in lexicon.items():
        for cue in entry.cues:
            rows = [row for row, text in enumerate(texts) if cue in text]
            own = sum(word in keys[row] for row in rows)
            said = sum(_may_say(pairs[row][0], word) for row in rows)
            if own >= max(FEWEST_USES, len(rows) / 2) and said >= LEAST_PRECISION * len(rows):
                telling[cue] = word
    return NumberWords(
        cues={word: entry.cues for word, entry in lexicon.items()},
        reliable=[word for word, entry in lexicon.items() if entry.miss_rate <= MOST_MISSED],
        telling=telling,
    )
