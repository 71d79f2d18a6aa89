"""XLIFF 1.2 and 2: fill the empty targets, and mark them as needing review."""

import copy
import io
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from hf_bantu.documents.job import Job
from hf_bantu.documents.left import DAMAGED
from hf_bantu.documents.markup import Markup, Parts, plain
from hf_bantu.documents.syntax.shortcuts import with_shortcut, without_shortcuts
from hf_bantu.errors import DataError
from hf_bantu.translation.drafts import joined

_CONTAINERS = {"g", "mrk", "pc"}
_OPENING, _CLOSING = {"bpt", "bx", "sc", "sm"}, {"ec", "em", "ept", "ex"}
_DRAFTED = "hf-bantu:needs-review"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def rewrite(content: bytes, job: Job) -> bytes:
    try:
        tree = etree.parse(io.BytesIO(content), etree.XMLParser(resolve_entities=False, strip_cdata=False))
    except etree.XMLSyntaxError as error:
        raise DataError(f"{job.name} is not well-formed XML: {error.msg}. Export it again.") from error
    root = tree.getroot()
    if _name(root) != "xliff":
        raise DataError(f"{job.name} is not XLIFF: it starts with <{_name(root)}>. Export it again.")
    is_second = root.get("version", "").startswith("2")
    source, target = ("srcLang", "trgLang") if is_second else ("source-language", "target-language")
    for holder in [root] if is_second else root.iter("{*}file"):
        job.check_languages(source=holder.get(source), target=holder.get(target))
        holder.set(target, holder.get(target) or job.target)

    units = [unit for unit in root.iter("{*}segment" if is_second else "{*}trans-unit") if _is_open(unit)]
    sources = [unit.findall("{*}seg-source") or unit.findall("{*}source") for unit in units]
    messages = without_shortcuts([joined(_parts(found[0])) for found in sources])
    translations = job.translate([parts for parts, _ in messages])
    for unit, found, (parts, sign), draft in zip(units, sources, messages, translations, strict=True):
        if draft is None:
            continue
        if (translation := with_shortcut(draft, sign)) is None:
            job.leave(DAMAGED, plain(parts))
            continue
        filled = _empty_target(unit, found[0])
        _fill(filled, translation)
        if is_second:
            unit.attrib.update({"state": "initial", "subState": _DRAFTED})
        else:
            filled.attrib.update({"state": "needs-review-translation", "state-qualifier": "mt-suggestion"})
    return etree.tostring(tree, encoding="UTF-8", xml_declaration=True) + b"\n" if units else content


def _name(element: Any) -> str:
    return etree.QName(element).localname if isinstance(element.tag, str) else ""


def _inherited(element: Any, attribute: str) -> str | None:
    return next(
        filter(None, (ancestor.get(attribute) for ancestor in (element, *element.iterancestors()))), None
    )


def _is_open(unit: Any) -> bool:
    source, target = unit.find("{*}source"), unit.find("{*}target")
    if source is None or _is_empty(source) or _inherited(unit, "translate") == "no":
        return False
    return unit.get("approved") != "yes" and (
        target is None or _is_empty(target) or _is_copy(unit, source, target)
    )


def _is_copy(unit: Any, source: Any, target: Any) -> bool:
    """Many tools start a target as a copy of its source, and say by its state that it is no translation."""
    is_initial = unit.get("state") == "initial" and unit.get("subState") != _DRAFTED
    is_waiting = is_initial or target.get("state") in ("new", "needs-translation")
    return is_waiting and "".join(target.itertext()).split() == "".join(source.itertext()).split()


def _is_empty(element: Any) -> bool:
    holds_codes = any(_name(node) not in _CONTAINERS for node in element.iterdescendants())
    return not holds_codes and not "".join(element.itertext()).strip()


def _parts(element: Any) -> Iterator[str | Markup]:
    def text(raw: str | None) -> str:  # an indented line is the XML's layout, unless the file says otherwise
        return (
            (raw or "") if _inherited(element, _SPACE) == "preserve" else re.sub(r"\n[ \t]+", " ", raw or "")
        )

    yield text(element.text)
    for child in element:
        name = _name(child)
        is_fixed = child.get("translate") == "no" or child.get("mtype") == "protected"
        if name in _CONTAINERS and not is_fixed:
            stops = child.get("mtype") == "seg"
            yield Markup("", "open", child, name=name, stops=stops)
            yield from _parts(child)
            yield Markup("", "close", child, name=name, stops=stops)
        elif name in _OPENING | _CLOSING:
            link = child.get("rid") or child.get("startRef") or child.get("id")
            yield Markup("", "open" if name in _OPENING else "close", child, name=f"#{link}")
        else:
            shown = child.get("equiv-text") or child.get("disp") or child.text or f"[{child.get('id', name)}]"
            yield Markup(shown, "word", child, stops=child.get("ctype") == "lb")
        yield text(child.tail)


def _empty_target(unit: Any, source: Any) -> Any:
    target = unit.find("{*}target")
    if target is None:
        target = etree.Element(etree.QName(etree.QName(source).namespace, "target"))
        before = source.getprevious()
        target.tail, source.tail = source.tail, unit.text if before is None else before.tail
        source.addnext(target)
    target.text = None
    del target[:]
    return target


def _fill(element: Any, parts: Parts) -> None:
    for part in parts:
        if isinstance(part, str) and len(element):
            element[-1].tail = part
        elif isinstance(part, str):
            element.text = part
        elif part.role == "word" or _name(part.payload) not in _CONTAINERS:
            element.append(copy.deepcopy(part.payload))
            element[-1].tail = None
        elif part.role == "open":
            element = etree.SubElement(element, part.payload.tag, part.payload.attrib)
        else:
            element = element.getparent()
