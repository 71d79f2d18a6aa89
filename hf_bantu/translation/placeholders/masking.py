"""A line with one private-use character, a placeholder, in the place of each span.

No later step can then cut a span, or change its case or spacing.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from hf_bantu.errors import DataError
from hf_bantu.translation.drafts import Part, joined
from hf_bantu.translation.placeholders.spans import MARKUP, Span, find_spans

FIRST_PLACEHOLDER, MOST_SPANS = 0xF0000, 65_000
PLACEHOLDERS = "\U000f0000-\U000fffff"  # for a character class
PLACEHOLDER = re.compile(f"[{PLACEHOLDERS}]")


class Placeholders:
    """The spans of one line."""

    def __init__(self) -> None:
        self._spans: list[Span] = []

    def __getitem__(self, placeholder: str) -> Span:
        return self._spans[ord(placeholder) - FIRST_PLACEHOLDER]

    def add(self, span: Span) -> str:
        if len(self._spans) == MOST_SPANS:
            raise DataError(
                f"A line holds over {MOST_SPANS:,} numbers, tags or symbols. Break it into lines."
            )
        self._spans.append(span)
        return chr(FIRST_PLACEHOLDER + len(self._spans) - 1)

    def hide_given(self, parts: Iterable[Part]) -> str:
        """Hide the protected parts, and any character of the text that would pass for a placeholder."""
        return "".join(
            PLACEHOLDER.sub(lambda found: self.add(Span(found[0], "symbol")), part)
            if isinstance(part, str)
            else self.add(Span(part.text, part.role, part))
            for part in parts
        )

    def hide_found(self, text: str) -> str:
        hidden, done = [], 0
        for start, span in find_spans(text):
            if not PLACEHOLDER.search(span.text):
                hidden += [text[done:start], self.add(span)]
                done = start + len(span.text)
        return "".join(hidden) + text[done:]

    def is_markup(self, character: str) -> bool:
        return is_placeholder(character) and self[character].kind in MARKUP

    def parts(self, text: str) -> list[Part]:
        return joined(
            (self[character].given or self[character].text) if is_placeholder(character) else character
            for character in text
        )

    def visible(self, text: str) -> str:
        """As a reader sees it: without a format's markup."""

        def shown(found: re.Match[str]) -> str:
            span = self[found[0]]
            return "" if span.given and span.kind in MARKUP else span.text

        return PLACEHOLDER.sub(shown, text).strip()


@lru_cache(2**12)
def is_placeholder(character: str) -> bool:
    return PLACEHOLDER.fullmatch(character) is not None
