"""HTML: the text of each block, and the attributes that people read."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, takewhile

from hf_bantu.documents.formats.html_tokens import STATEMENT, Token, tokenize
from hf_bantu.documents.job import Job
from hf_bantu.documents.markup import Markup, Parts, has_letters, raised
from hf_bantu.documents.splicing import Edit, rewrite_text, splice, splice_checked, with_templates_masked
from hf_bantu.documents.syntax.templates import OPENING
from hf_bantu.errors import DataError
from hf_bantu.languages.codes import find_language
from hf_bantu.translation.drafts import Part

_VERBATIM_INLINE = {"code", "kbd", "math", "samp", "sub", "sup", "svg", "tt", "var"}
_VERBATIM = {*_VERBATIM_INLINE, "pre", "script", "style", "textarea"}
_INLINE = {
    *_VERBATIM_INLINE,
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "data", "del", "dfn", "em", "font", "i", "img", "input"),
    *("ins", "mark", "nobr", "q", "s", "small", "span", "strike", "strong", "time", "u", "wbr"),
}
_BUTTONS = ("button", "reset", "submit")
_STRUCK = {"del", "s", "strike"}
_READ_BY_PEOPLE = {"alt", "aria-label", "placeholder", "title"}
_DESCRIPTIONS = {"description", "og:description", "og:title"}
_ATTRIBUTE = re.compile(r"""(?<![^\s"'/])([^\s=/>"']+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)""")
_SPACE = re.compile(r"[ \t\n\r\f]+")


def rewrite(content: bytes, job: Job) -> bytes:
    result = rewrite_text(content, job, translate_html)
    if content.isascii() and b"utf-8" not in content[:1024].lower():  # a browser would guess the encoding
        return result.decode().encode("ascii", "xmlcharrefreplace")
    return result


def translate_html(text: str, job: Job) -> str:
    """A page, or a part of one."""
    return with_templates_masked(text, job, translate_masked_html)


def translate_masked_html(text: str, job: Job) -> str:
    try:
        tokens = tokenize(text, lambda token: _is_verbatim(token, job))
    except AssertionError as error:  # html.parser's way to refuse a broken <![...
        raise DataError(f"{job.name} is not HTML that can be read: {error}. Mend that place.") from None
    _note_left(tokens, job)
    labels = [(token, name) for token in tokens for name in _labels(token)]
    blocks = list(_blocks(tokens))
    label_texts: list[Parts] = [[_SPACE.sub(" ", token.attributes[name] or "")] for token, name in labels]
    changes = job.changes([*map(_parts, blocks), *label_texts])
    if not any(changes):
        return text

    values = {token.start: _language_values(token, job) for token in tokens}
    for start, value in _option_values(tokens):
        values[start]["value"] = value
    for (token, name), change in zip(labels, changes[len(blocks) :], strict=True):
        if change:
            values[token.start][name] = str(change[0])

    def written(part: Part) -> str:
        if isinstance(part, str):
            return html.escape(part, quote=False)
        return _with_values(text[part.payload.start : part.payload.end], values.pop(part.payload.start))

    edits = [
        Edit(block[0].start, block[-1].end, "".join(map(written, change)))
        for block, change in zip(blocks, changes, strict=False)
        if change
    ]
    others = [token for token in tokens if values.get(token.start)]
    edits += [Edit(other.start, other.end, written(_markup(other))) for other in others]
    return splice_checked(text, edits, outline, job)


def outline(text: str) -> Counter[object]:
    """What no translation may change: each tag with its attributes, but for those that people read."""
    found = Counter[object](OPENING.findall(text))
    for token in tokenize(text, lambda _: False):
        changing = {"lang", "xml:lang", *_labels(token), *["value"] * (token.tag == "option")}
        if token.kind != "text":
            fixed = [(name, value) for name, value in token.attributes.items() if name not in changing]
            found[token.kind, token.tag, *fixed] += 1
    return found


def _note_left(tokens: list[Token], job: Job) -> None:
    for token in tokens:
        if token.tag in ("svg", "textarea"):
            job.leave("SVG drawings and text areas that hold words", token.text)
        elif token.attributes.get("type") in _BUTTONS and "name" in token.attributes:
            job.leave("buttons whose words the form sends", token.attributes.get("value") or "")


def _option_values(tokens: list[Token]) -> Iterator[tuple[int, str]]:
    """An <option> without a value sends its text, so that text must become its value."""
    for index, option in enumerate(tokens):
        if option.kind == "start" and option.tag == "option" and "value" not in option.attributes:
            following = (tokens[at] for at in range(index + 1, len(tokens)))
            inside = takewhile(lambda token: token.tag in ("", STATEMENT, *_INLINE), following)
            yield option.start, _SPACE.sub(" ", "".join(token.text for token in inside)).strip(" ")


def _is_verbatim(token: Token, job: Job) -> bool:
    attributes = token.attributes
    language = None if token.tag in ("html", "body") else find_language(attributes.get("lang") or "")
    return (
        token.tag in _VERBATIM
        or (attributes.get("translate") or "").lower() == "no"
        or "notranslate" in (attributes.get("class") or "").split()
        or bool(language and job.source and language != job.source)
    )


def _labels(token: Token) -> list[str]:
    attributes, names = token.attributes, set(_READ_BY_PEOPLE)
    if token.tag == "meta" and (attributes.get("name") or attributes.get("property")) in _DESCRIPTIONS:
        names.add("content")
    if token.tag in ("optgroup", "option", "track"):
        names.add("label")
    if token.tag == "input" and attributes.get("type") in _BUTTONS and "name" not in attributes:
        names.add("value")  # that of a named button is sent to a program
    return [] if token.verbatim else [name for name in attributes if name in names]


def _language_values(token: Token, job: Job) -> dict[str, str]:
    names = [name for name in ("lang", "xml:lang") if name in token.attributes and not token.verbatim]
    is_root = token.kind == "start" and token.tag == "html"
    return dict.fromkeys(names or ["lang"] * is_root, job.target)


def _blocks(tokens: list[Token]) -> Iterator[list[Token]]:
    for is_inline, group in groupby(tokens, key=lambda token: not token.tag or token.tag in _INLINE):
        if is_inline:
            yield list(group)


def _parts(block: list[Token]) -> Parts:
    depth, prose = 0, []
    for token in block:
        depth += (token.tag == "a") * {"start": 1, "end": -1}.get(token.kind, 0)
        prose += [token.text] if token.kind == "text" and depth <= 0 else []
    is_menu = not has_letters(prose)  # links with no words between them make no sentence
    seen = [index for index, token in enumerate(block) if token.kind == "whole" or token.text.strip()] or [0]
    parts: Parts = []
    for index, token in enumerate(block):
        if token.kind != "text":
            parts.append(_markup(token, is_menu))
        elif seen[0] <= index <= seen[-1]:
            parts.append(_SPACE.sub(" ", token.text))
        else:  # the lines and the indentation of the tags around the words
            parts.append(Markup("", "mark", token, ordered=True))
    return parts


def _markup(token: Token, is_menu: bool = False) -> Markup:
    if token.kind in ("start", "end"):
        stops = token.tag in _STRUCK or (is_menu and token.tag == "a")
        return Markup("", "open" if token.kind == "start" else "close", token, name=token.tag, stops=stops)
    if token.tag in ("sub", "sup"):
        return Markup(raised(token.text, lowered=token.tag == "sub"), "mark", token, clings=True)
    if token.kind == "comment" or token.tag == "wbr":
        return Markup("", "mark", token, ordered=True)
    return Markup(_SPACE.sub(" ", token.text) or f"[{token.tag}]", "word", token)


def _with_values(tag: str, values: dict[str, str]) -> str:
    if not values:
        return tag
    found = {attribute[1].lower(): attribute.span(2) for attribute in _ATTRIBUTE.finditer(tag)}
    end = tag.rindex(">")
    quoted = {name: '"' + html.escape(value) + '"' for name, value in values.items()}
    edits = [
        Edit(*found[name], value) if name in found else Edit(end, end, f" {name}={value}")
        for name, value in quoted.items()
    ]
    return splice(tag, edits)
