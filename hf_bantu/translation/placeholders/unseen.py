"""Hide the names and technical words that a model has never seen, so that they are copied whole.

A model trained from scratch would otherwise build another word from their pieces.
"""

import re

import regex

from hf_bantu.translation.checks.english import FUNCTION_WORDS, NEGATION, NUMBER_WORDS
from hf_bantu.translation.checks.known_words import KnownWords
from hf_bantu.translation.placeholders.masking import PLACEHOLDER, Placeholders
from hf_bantu.translation.placeholders.spans import Span
from hf_bantu.translation.spelling import is_in_capitals

SHORTEST_TERM = 6  # letters
# Letters that touch a span, as in 18th, belong to it.
_ENGLISH = regex.compile(r"(?<![\w'’\p{Co}])\p{L}{2,}+(?:-\p{L}++)*+(?![\w\p{Co}]|['’][^s\W])")
_ORDINARY = re.compile(r"(?:ing|ed|ly|tions?|ments?|ness|ful|less|able|ity|ive|ous|[ae]nce)$")
# uThandiwe and i-amoxicillin, or a capital inside a sentence. Any other word may be a form of a known one.
_MARKED = regex.compile(
    r"""(?<![\w-])(?:(?P<prefix>\p{L}\p{Ll}{0,6}(?<=(?i:[aeiou]))(?:-|(?=\p{Lu}\p{Ll})))(?P<name>\p{L}{3,})
    |(?<=\p{Ll},?\ )(?P<name>\p{Lu}\p{L}{2,}))(?![\w'’-])""",
    regex.VERBOSE,
)
_LONGEST_PREFIX_OF_SMALL = 4  # letters and the hyphen; after more, it is a compound such as uhlelo-kusebenza


def hide_unseen(text: str, placeholders: Placeholders, known: KnownWords, language: str) -> str:
    in_capitals = is_in_capitals(text)

    def english(found: regex.Match) -> str:
        if found[0].lower() in known.words:
            return found[0]
        parts = (found[0].lower() if in_capitals else found[0]).split("-")
        is_copied = any(_is_new_term(part, known) for part in parts)
        return placeholders.add(Span(found[0], "name")) if is_copied else found[0]

    def marked(found: regex.Match) -> str:
        prefix, name = found["prefix"] or "", found["name"]
        is_compound = name.islower() and len(prefix) > _LONGEST_PREFIX_OF_SMALL + 1
        if is_compound or known.has_with_any_prefix(name.lower()):
            return found[0]
        return (prefix and prefix.removesuffix("-") + "-") + placeholders.add(Span(name, "name"))

    if language == "en":
        return _ENGLISH.sub(english, text)
    return text if in_capitals or _is_heading(text) else _MARKED.sub(marked, text)


def show_unseen(text: str, placeholders: Placeholders) -> str:
    """They are words again, for the glossary and the markup to find."""

    def shown(found: re.Match[str]) -> str:
        span = placeholders[found[0]]
        return span.text if span.kind == "name" else found[0]

    return PLACEHOLDER.sub(shown, text)


def _is_new_term(word: str, known: KnownWords) -> bool:
    small = word.lower()
    if len(word) < 2 or known.has_english_form_of(small) or small in FUNCTION_WORDS or NEGATION.match(small):
        return False
    return (
        word != small or small in NUMBER_WORDS or (len(word) >= SHORTEST_TERM and not _ORDINARY.search(word))
    )


def _is_heading(text: str) -> bool:
    """Its capitals are no sign of names."""
    words = text.split()
    return len(words) > 1 and all(not word.islower() for word in words) and words[0].istitle()
