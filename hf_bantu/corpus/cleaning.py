"""The filters: why a pair is not worth training on."""

from collections import defaultdict
from collections.abc import Callable

import pycld2

from hf_bantu.corpus.bitext import Bitext, Pair, Removed
from hf_bantu.corpus.text import add_keys, normalise
from hf_bantu.languages import Direction, kinship
from hf_bantu.languages.table import LANGUAGES

MAX_RATIO = 3
RATIO_SLACK = 10  # characters added to both sides, since "No." can be "Cha, akunjalo."
MIN_IDENTIFIED = 40  # characters; shorter text is mostly names and loan words to an identifier

_CLD2_CODES = {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}


def sift(bitext: Bitext, fault: Callable[[Pair], str | None], removed: list[Removed]) -> Bitext:
    """Keep the pairs without a fault, and add the others to `removed`. Nothing is dropped any other way."""
    by_reason = defaultdict(list)
    for pair in bitext.pairs:
        by_reason[fault(pair)].append(pair)
    removed += [Removed(reason, bitext.having(pairs)) for reason, pairs in by_reason.items() if reason]
    return bitext.having(by_reason[None])


def clean(bitext: Bitext, filters: set[str], removed: list[Removed]) -> Bitext:
    """Judge each pair by itself alone, so that adding rows changes no verdict."""
    if "normalise" in filters:
        for pair in bitext.pairs:
            pair.source, pair.target = normalise(pair.source), normalise(pair.target)
    add_keys(bitext.pairs)
    return sift(bitext, lambda pair: _fault(pair, bitext.languages, filters), removed)


def without_duplicates(bitexts: list[Bitext], removed: list[Removed]) -> list[Bitext]:
    seen: dict[Direction, set[int]] = defaultdict(set)

    def unseen(bitext: Bitext) -> Bitext:
        known = seen[bitext.languages]

        def fault(pair: Pair) -> str | None:
            both = pair.source_key << 64 | pair.target_key
            if both in known:
                return "duplicate"
            known.add(both)
            return None

        return sift(bitext, fault, removed)

    return [unseen(bitext) for bitext in bitexts]


def _fault(pair: Pair, languages: Direction, filters: set[str]) -> str | None:
    if not (pair.source_key and pair.target_key):
        return "empty" if "empty" in filters else None
    if "copy" in filters and pair.source_key == pair.target_key:
        return "copy"
    shorter, longer = sorted((len(pair.source), len(pair.target)))
    if "ratio" in filters and longer + RATIO_SLACK > MAX_RATIO * (shorter + RATIO_SLACK):
        return "ratio"
    if "language" in filters and (
        in_wrong_language(pair.source, languages.source, languages.target)
        or in_wrong_language(pair.target, languages.target, languages.source)
    ):
        return "language"
    return None


def identify(text: str) -> str | None:
    """The language of nearly all the text, if CLD2 is sure. It is fast enough for millions of lines."""
    try:
        reliable, _, ((_, code, percent, _), *_) = pycld2.detect(text, isPlainText=True)
    except pycld2.error:  # it refuses control codes and non-characters
        return None
    return code if reliable and percent >= 90 and code != "un" else None


def can_identify(language: str) -> bool:
    return language in _CLD2_CODES


def in_wrong_language(text: str, language: str, other_side: str) -> bool:
    """True only on good evidence: one Bantu language is too often taken for another of its zone."""
    if len(text) < MIN_IDENTIFIED or not can_identify(language):
        return False
    found = identify(text)
    if found is None or found == language or kinship(found, language) >= 2:
        return False
    # Odd text passes for any of CLD2's rarer languages. Believe it only of those that do get mixed in.
    if found != other_side and (found not in LANGUAGES or kinship(found, language)):
        return False
    # Good isiZulu quotes English names and titles, and borrows words with a hyphen (kwi-website).
    plain = " ".join(word for word in text.split() if word.islower() and "-" not in word)
    return len(plain) >= MIN_IDENTIFIED and identify(plain) == found
