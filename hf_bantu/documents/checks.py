"""The last step, which knows no list of cases: a translation must have the structure of its source."""

import re
from collections import Counter
from collections.abc import Iterator

from hf_bantu.documents.markup import Parts, plain
from hf_bantu.translation.drafts import Draft, Part, Protected
from hf_bantu.translation.placeholders.spans import find_spans


def is_whole(source: Parts, draft: Draft) -> bool:
    """It has all the source's tags, addresses and placeholders, and no pair of tags has lost its words."""
    parts = list(draft.parts)
    if parts == source:
        return True
    if not plain(parts).strip() or _protected(parts) != _protected(source):
        return False
    typed = _with_typed_spans(source)
    spans = Counter(part.text for part in typed if isinstance(part, _Typed))
    if not spans or any(sentence.approved for sentence in draft.sentences):  # which may have other addresses
        return _holding_words(parts) >= _holding_words(source)
    text = "\n".join(part for part in parts if isinstance(part, str))
    has_all = all(text.count(span) >= count for span, count in spans.items())
    return has_all and _holding_words(_with_typed_spans(parts)) >= _holding_words(typed)


def _protected(parts: Parts) -> Counter[int]:
    return Counter(id(part) for part in parts if not isinstance(part, str))


class _Typed(Protected):
    """A tag, an address or a placeholder that is written out in the text."""


def _with_typed_spans(parts: Parts) -> Parts:
    result: Parts = []
    for part in parts:
        if isinstance(part, str):  # the translator looks for spans between tabs and line ends
            result += [piece for cell in re.split("[\t\n]", part) for piece in _pieces(cell)]
        else:
            result.append(part)
    return result


def _pieces(text: str) -> Iterator[Part]:
    done = 0
    for start, span in find_spans(text):
        if span.kind not in ("number", "symbol"):
            yield text[done:start]
            yield _Typed(span.text, span.kind if span.kind in ("open", "close") else "word")
            done = start + len(span.text)
    yield text[done:]


def _holding_words(parts: Parts) -> Counter[Protected]:
    """The opening tags that have a word before their closing ones."""
    found = Counter[Protected]()
    opened: list[tuple[Protected, int]] = []
    words = 0
    for part in parts:
        if _is_word(part):
            words += 1
        elif isinstance(part, Protected) and part.role == "open":
            opened.append((part, words))
        elif isinstance(part, Protected) and part.role == "close" and opened:
            tag, before = opened.pop()
            found[tag] += words > before
    return found


def _is_word(part: Part) -> bool:
    return any(map(str.isalnum, part)) if isinstance(part, str) else part.role == "word"
