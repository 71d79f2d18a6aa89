"""Terms with approved translations, found with the prefixes that Bantu languages join to them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from hf_bantu.corpus.text import normalise
from hf_bantu.languages import Direction, is_bantu
from hf_bantu.translation.placeholders.masking import PLACEHOLDER, Placeholders
from hf_bantu.translation.spelling import LONGEST_ACRONYM, is_in_capitals

SHORTEST_STEM = 3  # letters; a shorter one is the end of too many words
_COALESCED = {"a": "a", "i": "e", "u": "o"}  # na + umuntu = nomuntu


class Term(NamedTuple):
    source: str
    target: str


class Occurrence(NamedTuple):
    term: Term  # masked as its sentence is
    start: int
    end: int


class Glossary:
    def __init__(self, pairs: Iterable[tuple[str, str]], direction: Direction) -> None:
        self.direction = direction
        terms = [Term(*(normalise(PLACEHOLDER.sub("", side)) for side in pair)) for pair in pairs]
        latest = {term.source.replace("’", "'"): term for term in terms if all(term)}
        alike = defaultdict(list)  # terms that differ only in case, the one in small letters first
        for source in sorted(latest, reverse=True):
            alike[source.lower()].append(latest[source])
        # The longest first, so that "blood pressure" is not taken for "blood".
        self._terms = [
            (_plain(_stem(alike[source][0].source, direction.source))[:-1], alike[source])
            for source in sorted(alike, key=len, reverse=True)
        ]

    def find(self, sentence: str, placeholders: Placeholders) -> list[Occurrence]:
        """The terms in a masked sentence, from left to right. One in the very same case goes first."""
        found: list[Occurrence] = []
        plain = _plain(placeholders.visible(sentence))
        for terms in (terms for stem, terms in self._terms if stem in plain):
            for same_case, term in product((True, False), terms):
                masked = Term(*(_masked(side, sentence, placeholders) for side in term))
                for match in pattern(masked.source, self.direction.source, same_case).finditer(sentence):
                    is_free = all(match.end() <= other.start or other.end <= match.start() for other in found)
                    if is_free and (same_case or not _is_acronym(match[0], sentence)):
                        found.append(Occurrence(_cased_as(match[0], masked), match.start(), match.end()))
        return sorted(found, key=lambda occurrence: occurrence.start)


def _is_acronym(found: str, sentence: str) -> bool:
    """AIDS in an ordinary sentence is not the plural of aid."""
    return is_in_capitals(found) and len(found) <= LONGEST_ACRONYM and not is_in_capitals(sentence)


@lru_cache(4096)
def pattern(term: str, language: str, same_case: bool = False) -> re.Pattern[str]:
    """The term in any case, unless it is an acronym. In a Bantu language, with a prefix or as a locative."""
    stem = _stem(term, language)
    flags = re.NOFLAG if same_case or term.isupper() else re.IGNORECASE
    if not is_bantu(language) or len(stem) < SHORTEST_STEM:
        return re.compile(rf"(?<!\w){_escaped(term)}(?!\w)", flags)
    body = _escaped(stem)
    if len(stem) > SHORTEST_STEM + 1 and stem[-1] in "aeiou":  # isikole, esikoleni
        body = f"{_escaped(stem[:-1])}(?:{stem[-1]}|w?[aei]ni)"
    return re.compile(rf"(?<!\w)(?:\w{{0,7}}[aeiouAEIOU]-?)?{body}(?!\w)", flags)


def with_prefix(prefix: str, term: str, language: str) -> str:
    """Join a prefix that was written for another word: ngo- and isikole give ngesikole."""
    prefix = prefix.rstrip("-")
    if not is_bantu(language) or not prefix.lower().strip("aiu") or prefix[-1] not in "aeiou":
        return term
    stem = _stem(term, language)
    if stem != term and len(prefix) > 1 and prefix[-1] in _COALESCED.values():
        prefix = prefix[:-1] + _COALESCED[term[0].lower()]
    return prefix + stem


def prefix_of(word: str, bare: str, language: str) -> str:
    """What `word` has before the stem of `bare`."""
    return word[: max(0, word.lower().find(_stem(bare, language).lower()[:SHORTEST_STEM]))]


def _stem(term: str, language: str) -> str:
    """Without the first vowel of an isiZulu noun, which a prefix replaces."""
    if (
        is_bantu(language)
        and len(term) > SHORTEST_STEM
        and term[0].lower() in _COALESCED
        and not term.isupper()
    ):
        return term[1:].lstrip("-")
    return term


def _cased_as(found: str, term: Term) -> Term:
    """A spreadsheet's cells often begin with a capital that the word does not have in a sentence."""
    if found[0].islower() and term.source[0].isupper() and not term.target[:2].isupper():
        return Term(term.source, term.target[0].lower() + term.target[1:])
    return term


def _escaped(text: str) -> str:
    return re.sub("['’]", "['’]", re.escape(text))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _masked(text: str, sentence: str, placeholders: Placeholders) -> str:
    """With the sentence's own placeholder for a span inside the term, as in "COVID-19 vaccine"."""
    for placeholder in PLACEHOLDER.findall(sentence):
        if placeholders[placeholder].text and not placeholders[placeholder].given:
            text = re.sub(
                rf"(?<!\w){re.escape(placeholders[placeholder].text)}(?!\w)", placeholder, text, count=1
            )
    return text
