"""The text of a TMX or XLIFF segment, without the formatting of the document that it came from."""

import html
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from hf_bantu.corpus.formats.file import File
from hf_bantu.errors import DataError

_PAIRED = {"bpt", "ept", "it", "bx", "ex", "sc", "ec", "sm", "em"}
_ALONE = {"ph", "ut", "x"}
_MARKUP = re.compile(r"\s*(?:<|\{?\\[a-z]|\}\s*$)")  # XML or RTF
_BREAK = re.compile(r"</?(?:\w+:)?(?:br|p|div|li|t[dhr]|h[1-6r]|tab)\b|\\(?:par|line|tab)\b", re.IGNORECASE)
_GAP = "\0"  # no XML holds one


@contextmanager
def elements(file: File, kind: str, *tags: str) -> Iterator[Iterator[Any]]:
    """The file's elements of some names, each as it ends. Entities are not expanded, and fetch nothing."""
    from lxml import etree

    try:
        with file.path.open("rb") as stream:
            events = etree.iterparse(
                stream,
                tag=[f"{{*}}{tag}" for tag in tags],
                resolve_entities=False,
                no_network=True,
                remove_comments=True,
                remove_pis=True,
            )
            yield (element for _, element in events)
    except (OSError, etree.XMLSyntaxError) as error:
        raise DataError(f"{file} is not readable {kind}: {error}. Mend it, or export it again.") from error


def name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2]


def text_of(segment: Any, where: str, codes: Mapping[str, str] | None = None) -> str:
    """Placeholders stay, and a break or a picture between two words leaves a space. `codes` are by id."""
    text = _text(segment, where, codes or {})
    return re.sub(rf"(?<=[^\s{_GAP}]){_GAP}+(?=[^\s{_GAP}.,;:!?])", " ", text).replace(_GAP, "")


def _text(element: Any, where: str, codes: Mapping[str, str]) -> str:
    parts = [element.text or ""]
    for child in element:
        if not isinstance(child.tag, str):
            raise DataError(
                f"{where}: the XML entity {child.text} is not expanded. Write its text in its place."
            )
        if name_of(child) in _PAIRED:
            parts.append(_GAP if _BREAK.search(_code(child, codes)) else "")
        elif name_of(child) in _ALONE:
            parts.append(_in_place_of(_code(child, codes)))
        else:
            parts.append(_text(child, where, codes))
        parts.append(child.tail or "")
    return "".join(parts)


def _code(element: Any, codes: Mapping[str, str]) -> str:
    """What stood in the original document."""
    stated = element.get("equiv-text") or element.get("equiv") or element.get("disp")
    return element.text or codes.get(element.get("dataRef")) or stated or ""


def _in_place_of(code: str) -> str:
    return _GAP if not code.strip() or _MARKUP.match(code) else html.unescape(code)
