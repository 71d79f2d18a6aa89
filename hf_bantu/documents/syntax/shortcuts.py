"""A menu's keyboard shortcut: the sign before one letter, as in _Save, Co_mment and Save &As."""

import re

from hf_bantu.documents.markup import Parts, plain
from hf_bantu.translation.drafts import joined
from hf_bantu.translation.placeholders.spans import find_spans

LONGEST_LABEL = 100  # characters
_SHORTCUT = re.compile(
    r"""
    (?<![&A-Z])&(?=[^\W\d_])(?!\w+[;=]) | (?<=[A-Z])&(?=[a-z])(?!\w+[;=])  # not Q&A, &amp; or &page=2
    | (?<![\w/.])_(?=[^\W\d_])
    | \b[A-Z][a-z]*_(?=[a-z]+\b)  # not file_name
    """,
    re.VERBOSE,
)
_IN_SMALL_WORD = re.compile(r"\b([a-z]+)_([a-z]+)\b")


def without_shortcuts(messages: list[Parts]) -> list[tuple[Parts, str]]:
    """Each message with its word made whole, and its sign, if it has one."""
    words = set(re.findall(r"\w+", " ".join(map(plain, messages)).lower()))
    return [_without_shortcut(parts, words) for parts in messages]


def _without_shortcut(parts: Parts, words: set[str]) -> tuple[Parts, str]:
    text = "\0".join(part for part in parts if isinstance(part, str))
    signs = [found[0][-1] for found in _SHORTCUT.finditer(text)]
    # Page or_dering looks like file_name, but other messages may have the word whole.
    signs += [
        "_" for start, end in _IN_SMALL_WORD.findall(text) if start + end in words and text[0].isupper()
    ]
    sign = next((sign for sign in signs if text.count(sign) == 1 + 2 * text.count(sign * 2)), "")
    if not sign or len(text) > LONGEST_LABEL:
        return parts, ""
    single = re.compile(rf"(?<!{sign}){sign}(?!{sign})")
    return [single.sub("", part) if isinstance(part, str) else part for part in parts], sign


def with_shortcut(parts: Parts, sign: str) -> Parts | None:
    """The sign goes before the first letter, as its own may be gone. None if it would not be the only one."""
    if not sign:
        return parts
    if any(isinstance(part, str) and sign in part.replace(sign * 2, "") for part in parts):
        return None
    for index, part in enumerate(parts):
        if isinstance(part, str) and (at := _first_letter(part)) is not None:
            return joined([*parts[:index], part[:at], sign, part[at:], *parts[index + 1 :]])
    return None


def _first_letter(text: str) -> int | None:
    in_spans = {at for start, span in find_spans(text) for at in range(start, start + len(span.text))}
    return next((at for at, letter in enumerate(text) if letter.isalpha() and at not in in_spans), None)
