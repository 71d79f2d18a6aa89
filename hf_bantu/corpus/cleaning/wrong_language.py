"""The language filter. It acts only on good evidence, as a Bantu language is easily taken for another."""

from collections.abc import Collection, Sequence

from hf_bantu.languages import kinship
from hf_bantu.languages.identifier import LEAST_LEAD, Guess, best_guesses, known_languages
from hf_bantu.languages.table import LANGUAGES

MIN_IDENTIFIED = 40  # characters; shorter text is mostly names and loan words to an identifier


def wrong_lines(lines: Sequence[str], language: str, other_side: str, filters: Collection[str]) -> set[str]:
    """Those that the chosen filters remove for their language. Each is judged by itself."""
    long = [line for line in lines if len(line) >= MIN_IDENTIFIED] if "language" in filters else []
    if not long or not (expected := _standing_for(language)):
        return set()

    def is_wrong(guess: Guess) -> bool:
        return guess.lead > LEAST_LEAD and _gets_mixed_in(guess.language, language, other_side)

    suspects = [
        line for line, guess in zip(long, best_guesses(long, expected), strict=True) if is_wrong(guess)
    ]
    plain = [_plain_words(line) for line in suspects]
    return {
        line
        for line, words, guess in zip(suspects, plain, best_guesses(plain, expected), strict=True)
        if len(words) >= MIN_IDENTIFIED and is_wrong(guess)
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
