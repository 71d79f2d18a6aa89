"""Markdown's inline syntax as markup, and back."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Literal

from markdown_it.token import Token

from hf_bantu.documents.formats.markdown_parser import parse_inline
from hf_bantu.documents.markup import Markup, Parts, plain, raised
from hf_bantu.documents.syntax.templates import STATEMENT_MASK
from hf_bantu.translation.drafts import Part

Role = Literal["word", "mark", "open", "close"]

_EMPHASIS = {"em", "strong", "s"}
_TAG = re.compile(r"<(/?)([\w-]*)")
_SYNTAX = re.compile(r"[\\`*_\[\]<&~$]|!$")


def read(tokens: list[Token]) -> Parts:
    groups = groupby(_with_attributes(tokens), key=lambda token: token.type == "softbreak")
    lines = [[_part(token) for token in line] for is_break, line in groups if not is_break]
    parts = list(lines[0]) if lines else []
    for line, following in pairwise(lines):
        keeps_break = _is_syntax(line) or _is_syntax(following)
        parts += [
            Markup("", "mark", Token("softbreak", "", 0), stops=True) if keeps_break else " ",
            *following,
        ]
    return parts


def _with_attributes(tokens: list[Token]) -> Iterator[Token]:
    """Attributes that touch a link, a picture, code or emphasis belong to it, and must move with it."""
    owner = None
    for token in tokens:
        if token.info == "attributes" and owner:
            owner.meta["attributes"] = owner.meta.get("attributes", "") + token.markup
        elif token.content or token.type != "text":
            owner = token if token.nesting < 0 or token.type in ("image", "verbatim") else None
            yield token


def _is_syntax(line: Parts) -> bool:
    """A line of tags, attributes or statements may mean something only while it is a line of its own."""
    return not re.sub(STATEMENT_MASK, "", plain(line)).strip()


def _part(token: Token) -> Part:
    if token.type in ("text", "text_special"):
        return token.content
    if token.type == "extension":
        role: Role = "word" if token.info == "word" else "mark"
        stops = token.info in ("attributes", "highlight")
        return Markup(token.content, role, token, stops=stops, clings=token.info == "script")
    if token.nesting:
        role = "open" if token.nesting > 0 else "close"
        return Markup("", role, token, name=token.tag, stops=token.tag == "s")
    if token.type == "html_inline" and (tag := _TAG.match(token.content)):
        name = tag[2].lower()
        if name and name not in ("br", "img") and not token.content.endswith("/>"):
            return Markup("", "close" if tag[1] else "open", token, name=f"<{name}>")
        return (
            Markup("[img]", "word", token) if name == "img" else Markup("", "mark", token, stops=name == "br")
        )
    if token.tag in ("sub", "sup"):
        return Markup(raised(token.content, lowered=token.tag == "sub"), "mark", token, clings=True)
    if token.type in ("footnote_ref", "hardbreak"):
        return Markup("", "mark", token, stops=token.type == "hardbreak")
    return Markup("[img]" if token.type == "image" else token.content, "word", token)


def write(parts: Parts, environment: dict) -> str:
    """As a person would write it if that reads back the same, and otherwise with escapes and HTML tags."""
    simple = write_plainly(parts)
    again = read(parse_inline(simple, environment))
    return simple if _reading(again) == _reading(parts) else "".join(_written(parts, strict=True))


def write_plainly(parts: Parts) -> str:
    return "".join(_written(parts, strict=False))


def _reading(parts: Parts) -> tuple[str, list[str]]:
    """To a program that does not know an extension, it is text."""
    shown = [part.text if _type(part) == "extension" else part for part in parts]  # type: ignore[union-attr]
    return plain(shown).strip(), [
        kind for part in shown if (kind := _type(part)) not in ("text", "softbreak")
    ]


def _type(part: Part) -> str:
    return "text" if isinstance(part, str) else part.payload.type


def outline(tokens: list[Token]) -> Counter[object]:
    """What no translation may change: links, pictures, code, notes, tags and emphasis, however written."""
    found = Counter[object]()
    for token in tokens:
        if token.tag in _EMPHASIS:
            found[f"<{'/' * (token.nesting < 0)}{token.tag}>"] += 1
        elif token.type in ("html_inline", "math_inline", "verbatim"):
            found[token.content] += 1
        elif token.type not in ("text", "text_special", "softbreak", "extension"):
            found[token.type, token.attrs.get("href"), token.attrs.get("src")] += 1
    return found


def _written(parts: Parts, *, strict: bool) -> Iterator[str]:
    for part in parts:
        if isinstance(part, str):
            yield _SYNTAX.sub(r"\\\g<0>", part) if strict else part
        elif strict and part.payload.tag in _EMPHASIS:
            yield f"<{'/' * (part.role == 'close')}{part.payload.tag}>{_attributes(part.payload)}"
        else:
            yield _syntax(part.payload) + _attributes(part.payload)


def _attributes(token: Token) -> str:
    return token.meta.get("attributes", "")


def _syntax(token: Token) -> str:
    match token.type:
        case "link_open" | "span_open":
            return "["
        case "softbreak":
            return "\n"
        case "image":
            return f"![{token.content}{token.markup}"
        case "hardbreak":
            return "  \n"
        case "footnote_ref":
            return f"[^{token.meta['label']}]"
        case "math_inline":
            return f"${token.content}$"
        case "html_inline":
            return token.content
    return token.markup
