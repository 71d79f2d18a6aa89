"""ICU MessageFormat: {count, plural, one {# child} other {# children}}.

Keywords and braces are stops, so each branch is translated by itself. A library's parser cannot be used, as
a message may be several texts with a format's own tags between them.
"""

import re
from collections import Counter
from collections.abc import Iterator

from hf_bantu.documents.markup import Parts, Syntax, plain
from hf_bantu.translation.drafts import Part, joined

_NAME = r"\{\s*\w+\s*"
_LIMIT = r"\s*-?[\d.∞]+[#<≤]"
_TYPES = "plural|selectordinal|select|choice|number|date|time|spellout|ordinal|duration"
_IS_MESSAGE = re.compile(rf"{_NAME},\s*(?:{_TYPES})\s*[,}}]")
_IN_TEXT = re.compile(
    rf"""
    (?P<plural>{_NAME},\s*(?:plural|selectordinal)\s*,(?:\s*offset:\s*\d+)?)
    | (?P<select>{_NAME},\s*select\s*,)
    | (?P<choice>{_NAME},\s*choice\s*,{_LIMIT})
    | (?P<word>\{{\{{[^{{}}]*\}}\}} | {_NAME}(?:,[^{{}}]*)?\}} | '[{{}}](?:[^']|'')*')
    | (?P<apostrophe>'') | (?P<number>\#) | (?P<limit>\|{_LIMIT}) | (?P<end>\}}) | (?P<stray>\{{)
    """,
    re.VERBOSE,
)
_BETWEEN_BRANCHES = re.compile(r"\s*(?:(?P<branch>[^\s{}]+\s*\{)|(?P<end>\})|\Z)")


class BrokenMessage(ValueError):
    pass


def read(parts: Parts) -> Parts:
    """With the syntax as parts of its own. Text with no typed argument is no message, and stays as it is."""
    if not any(isinstance(part, str) and _IS_MESSAGE.search(part) for part in parts):
        return parts
    opened: list[str] = []
    result = [
        piece for part in parts for piece in (_pieces(part, opened) if isinstance(part, str) else [part])
    ]
    if opened:
        raise BrokenMessage
    # How a message writes its apostrophes is kept for `quoted`.
    doubles = [Syntax("", "mark", "", name="doubles", stops=True)] * ("''" in plain(parts))
    return joined([*doubles, *result])


def _pieces(text: str, opened: list[str]) -> Iterator[Part]:
    """`opened` holds the arguments and the branches that have not ended, and lasts from text to text."""
    done = 0
    while done < len(text):
        inside = opened[-1] if opened else ""
        if inside in ("plural", "select"):
            if not (found := _BETWEEN_BRANCHES.match(text, done)):
                raise BrokenMessage
        elif not (found := _IN_TEXT.search(text, done)):
            yield text[done:]
            return
        yield text[done : found.start()]
        done, kind = found.end(), found.lastgroup
        if kind == "stray" or (kind == "end" and not opened):
            raise BrokenMessage
        if kind == "apostrophe":
            yield "'"
        elif kind == "word" or (kind == "number" and "plural" in opened):
            yield Syntax(found[0], "word", found[0], name="icu")
        elif kind == "number" or (kind == "limit" and inside != "choice"):
            yield found[0]
        else:
            yield Syntax(found[0], "mark", found[0], name="icu", stops=True)
            if kind == "end":
                opened.pop()
            elif kind in ("plural", "select", "choice", "branch"):
                opened.append(kind)


def quoted(source: Parts, translation: Parts) -> Parts:
    """An apostrophe is doubled if the source's were, or if it would otherwise quote the syntax after it."""
    names = {part.name for part in source if isinstance(part, Syntax)}
    if "icu" not in names or (translation == source and "doubles" not in names):
        return translation
    pattern = "'" if "doubles" in names else r"'\Z"
    return [re.sub(pattern, "''", part) if isinstance(part, str) else part for part in translation]


def reads_back(source: Parts, written: Parts) -> bool:
    """Whether the translation, as it is written, parses and has the source's arguments and keywords."""
    try:
        return not _syntax(source) or _syntax(read(written)) == _syntax(source)
    except BrokenMessage:
        return False


def _syntax(parts: Parts) -> Counter[str]:
    return Counter(part.text for part in parts if isinstance(part, Syntax) and part.name == "icu")
