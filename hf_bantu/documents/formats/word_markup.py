"""What each thing in a Word paragraph is to a translator."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from docx.oxml.ns import qn

from hf_bantu.documents.formats.word_runs import TRACKED, Leaf, tags
from hf_bantu.documents.markup import Markup, Parts, has_letters, raised

_ON_THE_LINE = 1  # half-points
_REAL_WORD = re.compile(r"[^\W\d_]{3}")  # which is translated even if it is raised
_STOPS = tags("br", "cr", "ptab", "tab")
_WORDS = {*tags("drawing", "fldSimple", "object", "pgNum", "ruby", "sdt"), qn("m:oMath"), qn("m:oMathPara")}
_UNSEEN = tags("kern", "lang", "noProof", "spacing", "w")  # differences that make no formatting of their own
_LINKS = tags("fldSimple", "hyperlink")
_SYMBOL_FONTS = ("Symbol", "Webdings", "Wingdings")


@dataclass
class Paragraph:
    parts: Parts
    plain: Leaf  # a model for the text outside any formatting of its own
    asides: list[Leaf]  # hidden and struck-out text, which is no part of the sentence around it


def read_paragraph(leaves: list[Leaf], styles: dict[str, Any]) -> Paragraph:
    items = [
        item if isinstance(item, Markup) else _classed(item, styles) for item in _joined(_fields(leaves))
    ]
    texts = [item for item in items if isinstance(item, Leaf)]
    lengths = Counter[Any]()
    for text in texts:
        lengths[_look(text)] += len(text.text)
    plain = max(
        texts,
        key=lambda text: (has_letters([text.text]), -len(text.wrappers), lengths[_look(text)]),
        default=Leaf((), None),
    )
    if any(_links(text) != _links(plain) for text in texts):  # else one link would pass for the ordinary text
        plain = replace(
            plain, wrappers=tuple(wrapper for wrapper in plain.wrappers if wrapper.tag not in _LINKS)
        )
    parts: Parts = []
    for item in items:
        if isinstance(item, Markup):
            parts.append(item)
        elif _look(item) == _look(plain) or item.text == " ":
            parts.append(item.text)
        elif item.text.isspace():  # as a line to write on, made by underlining
            parts.append(Markup("___", "word", [item]))
        else:
            parts += [
                Markup("", "open", item, name="look"),
                item.text,
                Markup("", "close", item, name="look"),
            ]
    asides = [item.payload[0] for item in items if isinstance(item, Markup) and item.name == "aside"]
    return Paragraph(parts, plain, asides)


def leaves_from(parts: Parts, plain: Leaf) -> list[Leaf]:
    leaves, model = [], plain
    for part in parts:
        if isinstance(part, str):
            leaves.append(replace(model, text=part))
        elif isinstance(part.payload, Leaf):
            model = part.payload if part.role == "open" else plain
        else:
            leaves += part.payload
    if not _is_tracked(plain) and not has_letters(leaf.text for leaf in leaves if not _is_tracked(leaf)):
        # An insertion has spread over all the words, and rejecting it would delete them.
        return [replace(leaf, wrappers=_untracked(leaf)) if leaf.node is None else leaf for leaf in leaves]
    return leaves


def _links(leaf: Leaf) -> list[Any]:
    return [wrapper for wrapper in leaf.wrappers if wrapper.tag in _LINKS]


def _untracked(leaf: Leaf) -> tuple[Any, ...]:
    return tuple(wrapper for wrapper in leaf.wrappers if wrapper.tag not in TRACKED)


def _is_tracked(leaf: Leaf) -> bool:
    return _untracked(leaf) != leaf.wrappers


def _look(leaf: Leaf) -> Any:
    properties = (
        []
        if leaf.properties is None
        else [setting for setting in leaf.properties if setting.tag not in _UNSEEN]
    )
    return leaf.wrappers, tuple((setting.tag, *sorted(setting.items())) for setting in properties)


def _joined(items: Iterator[Leaf | Markup]) -> Iterator[Leaf | Markup]:
    """Word splits text that looks alike into many runs, even inside a word."""
    for look, group in groupby(items, key=lambda item: isinstance(item, Leaf) and item.text and _look(item)):
        alike: list[Any] = list(group)
        yield from [replace(alike[0], text="".join(leaf.text for leaf in alike))] if look else alike


def _fields(leaves: list[Leaf]) -> Iterator[Leaf | Markup]:
    """A field is one word, since Word computes it again. Only a link's text is translated."""
    field: list[Leaf] = []
    depth = 0
    for leaf in leaves:
        step = leaf.node.get(qn("w:fldCharType")) if leaf.node is not None else None
        depth += {"begin": 1, "end": -1}.get(step or "", 0)
        if depth < 0:  # the end of a link, or of a field from an earlier paragraph
            depth = 0
            yield Markup("", "close", [leaf], name="field")
        elif not depth and not field:
            yield leaf
        else:
            field.append(leaf)
            if step == "separate" and depth == 1 and _field_kind(field) in ("HYPERLINK", "TOC"):
                yield Markup("", "open", field, name="field")
                field, depth = [], 0
            elif not depth:
                shown = "".join(node.text for node in field)
                yield Markup(shown, "word" if shown else "mark", field)
                field = []
    if field:
        yield Markup("", "mark", field, stops=True)


def _field_kind(field: list[Leaf]) -> str:
    code = "".join(leaf.node.text or "" for leaf in field if leaf.tag == qn("w:instrText"))
    return "".join(code.upper().split()[:1])


def _classed(leaf: Leaf, styles: dict[str, Any]) -> Leaf | Markup:
    if leaf.node is not None:
        return _thing(leaf)
    if _setting(leaf, styles, "vanish"):
        return Markup("", "mark", [leaf], name="aside")
    if _setting(leaf, styles, "strike") or _setting(leaf, styles, "dstrike"):
        return Markup(f"[{leaf.text.strip()}]", "word", [leaf], name="aside")
    if (_setting(leaf, styles, "rFonts", "ascii") or "").startswith(_SYMBOL_FONTS):
        return Markup("□", "word", [leaf], clings=True)
    if (height := _height(leaf, styles)) and not _REAL_WORD.search(leaf.text):
        return Markup(raised(leaf.text, lowered=height < 0), "mark", [leaf], clings=True)
    return leaf


def _height(leaf: Leaf, styles: dict[str, Any]) -> float:
    """Above 0 for raised text, and below for lowered. LibreOffice often gives a distance instead."""
    if alignment := _setting(leaf, styles, "vertAlign"):
        return -1 if alignment == "subscript" else 1
    distance = re.match(r"-?\d+", _setting(leaf, styles, "position") or "")
    return int(distance[0]) if distance and abs(int(distance[0])) > _ON_THE_LINE else 0


def _thing(leaf: Leaf) -> Markup:
    if leaf.tag == qn("w:sym"):
        return Markup("□", "word", [leaf], clings=True)
    if leaf.tag in _WORDS and leaf.node.find(qn("wp:anchor")) is None:
        shown = "".join(text.text or "" for text in leaf.node.iter(qn("w:t"), qn("m:t")))
        return Markup(shown or "[img]", "word", [leaf])
    return Markup(
        "", "mark", [leaf], stops=leaf.tag in _STOPS, ordered=str(leaf.tag).endswith(("Start", "End"))
    )


def _setting(leaf: Leaf, styles: dict[str, Any], name: str, attribute: str = "val") -> str | None:
    """A property of the run or of its character style, unless it is switched off."""
    properties, seen = leaf.properties, set()
    parent = None if properties is None else properties.find(qn("w:rStyle"))
    while True:
        if properties is not None and (found := properties.find(qn(f"w:{name}"))) is not None:
            value = found.get(qn(f"w:{attribute}"), "on")
            return None if value in ("0", "baseline", "false", "off") else value
        style = None if parent is None else styles.get(parent.get(qn("w:val")))
        if style is None or style in seen:
            return None
        seen.add(style)
        properties, parent = style.find(qn("w:rPr")), style.find(qn("w:basedOn"))
