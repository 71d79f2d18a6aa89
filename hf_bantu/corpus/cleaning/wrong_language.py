"""The language filter. It acts only on good evidence, as a Bantu language is easily taken for another."""

import logging
from collections.abc import Collection, Sequence
from functools import cache
from importlib.util import find_spec

from hf_bantu.corpus.options import FORMAT_1_LANGUAGE_FILTER
from hf_bantu.languages import kinship
from hf_bantu.languages.identifier import LEAST_LEAD, Rival, known_languages, rivals
from hf_bantu.languages.table import LANGUAGES

logger = logging.getLogger(__name__)

MIN_IDENTIFIED = 40  # characters; shorter text is mostly names and loan words to an identifier


def wrong_lines(lines: Sequence[str], language: str, other_side: str, filters: Collection[str]) -> set[str]:
    """Those that the chosen filters remove for their language. Each is judged by itself."""
    if not {"language", FORMAT_1_LANGUAGE_FILTER}.intersection(filters):
        return set()
    long = [line for line in lines if len(line) >= MIN_IDENTIFIED]
    if FORMAT_1_LANGUAGE_FILTER in filters and _has_cld2():
        return {line for line in long if _is_wrong_by_cld2(line, language, other_side)}
    if not long or not (expected := _standing_for(language)):
        return set()

    def is_wrong(rival: Rival) -> bool:
        return rival.lead > LEAST_LEAD and _gets_mixed_in(rival.language, language, other_side)

    suspects = [line for line, rival in zip(long, rivals(long, expected), strict=True) if is_wrong(rival)]
    plain = [_plain_words(line) for line in suspects]
    return {
        line
        for line, words, rival in zip(suspects, plain, rivals(plain, expected), strict=True)
        if len(words) >= MIN_IDENTIFIED and is_wrong(rival)
    }


def _standing_for(language: str) -> list[str]:
    """The known languages that its text may pass for: itself and any other Bantu language."""
    return [code for code in known_languages() if code == language or kinship(code, language)]


def _gets_mixed_in(found: str, language: str, other_side: str) -> bool:
    """Odd text passes for any of an identifier's rarer languages, so those are not believed."""
    return found == other_side or (found in LANGUAGES and not kinship(found, language))


def _plain_words(line: str) -> str:
    """Good isiZulu quotes English names and titles, and borrows words with a hyphen (kwi-website)."""
    return " ".join(word for word in line.split() if word.islower() and "-" not in word)


@cache
def _has_cld2() -> bool:
    if not find_spec("pycld2"):
        logger.warning(
            "This run's text was first cleaned with pycld2, which is not installed. "
            "If the data is refused as changed, `pip install pycld2` and give the command again."
        )
    return bool(find_spec("pycld2"))


def _is_wrong_by_cld2(line: str, language: str, other_side: str) -> bool:
    """The verdict that a run of format 1 began with, and needs again to go on with the same text."""
    import pycld2

    def identify(text: str) -> str | None:
        try:
            reliable, _, ((_, code, percent, _), *_) = pycld2.detect(text, isPlainText=True)
        except pycld2.error:  # it refuses control codes and non-characters
            return None
        return code if reliable and percent >= 90 and code != "un" else None

    found, words = identify(line), _plain_words(line)
    if found is None or found == language or kinship(found, language) >= 2:
        return False
    return (
        any(code == language and name in pycld2.DETECTED_LANGUAGES for name, code in pycld2.LANGUAGES)
        and _gets_mixed_in(found, language, other_side)
        and len(words) >= MIN_IDENTIFIED
        and identify(words) == found
    )
