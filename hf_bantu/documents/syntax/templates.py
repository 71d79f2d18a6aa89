"""The tags of Liquid, Jinja and their like.

A site generator reads them before the page is read as HTML or Markdown, so they may stand anywhere, also
inside an address or a tag. Those formats therefore parse a text in which each tag is one character, a mask.
"""

import re
from collections.abc import Mapping

from hf_bantu.documents.markup import Parts, Syntax
from hf_bantu.errors import DataError
from hf_bantu.translation.drafts import joined

MOST_TAGS = 32_000  # different ones
_FIRST_VALUE, _FIRST_STATEMENT = 0x100000, 0x108000  # Unicode's last plane is for private use
_MASK = "[\U00100000-\U0010ffff]"
STATEMENT_MASK = "[\U00108000-\U0010ffff]"

# No tag holds its own opening, which keeps the search linear. Backticks show a tag that is only talked about.
_TAG = re.compile(
    r"""
    \{%-?\s*(?P<code>comment|doc|highlight|javascript|schema|style|stylesheet)\b
        (?:(?!\{%-?\s*(?P=code)\b).)*?\{%-?\s*end(?P=code)\s*-?%\}
    | \{\{<\s*highlight\b(?:(?!\{\{<).)*\{\{<\s*/\s*highlight\s*>\}\}
    | \{%(?:(?!\{%)[^`])*?%\}
    | \{\{\{[^{}`]*\}\}\}
    | \{\{(?!\{)(?:(?!\{\{|\n\n|</script|</style)[^`])*?\}\}
    | \{\#(?:\s(?:(?!\{\#).)*?|(?:(?!\{\#)[^}])*?)\#\}
    | <%(?:(?!<%)[^`])*?%>
    """,
    re.VERBOSE | re.DOTALL,
)
OPENING = re.compile(r"\{[{%#]|<%")
_TAG_OR_MASK = re.compile(f"{_TAG.pattern}|{_MASK}", _TAG.flags)
# A statement steers the template. Every other tag stands for a value, which is a word of its sentence.
_STATEMENT = re.compile(r"\{[%#]|<%(?!=)|\{\{[-~]?\s*(?:[#/^!<>%]|(?:if|else|end|range|with|define|block)\b)")


def masked(text: str, name: str) -> tuple[str, dict[str, str]]:
    """The text with masks, and the tag behind each mask."""
    masks: dict[str, str] = {}

    def mask(found: re.Match[str]) -> str:
        if len(masks) == MOST_TAGS:
            raise DataError(f"{name} has over {MOST_TAGS:,} template tags. Divide it into smaller files.")
        first = _FIRST_STATEMENT if _STATEMENT.match(found[0]) else _FIRST_VALUE
        return masks.setdefault(found[0], chr(first + len(masks)))

    return _TAG_OR_MASK.sub(mask, text), {character: tag for tag, character in masks.items()}


def shown(text: str, masks: Mapping[str, str]) -> str:
    return re.sub(_MASK, lambda mask: masks.get(mask[0], mask[0]), text)


def read(parts: Parts, masks: Mapping[str, str]) -> Parts:
    """With each tag or mask as a part of its own."""
    result: Parts = []
    for part in parts:
        if not isinstance(part, str):
            result.append(part)
            continue
        done = 0
        for found in _TAG_OR_MASK.finditer(part):
            tag = masks.get(found[0], found[0])
            is_statement = bool(_STATEMENT.match(tag))
            syntax = Syntax(tag, "mark" if is_statement else "word", found[0], stops=is_statement)
            result += [part[done : found.start()], syntax]
            done = found.end()
        result.append(part[done:])
    return joined(result)
