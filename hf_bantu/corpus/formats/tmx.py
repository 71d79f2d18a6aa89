"""Translation memories."""

from collections.abc import Iterator
from typing import Any

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.files import File
from hf_bantu.corpus.formats.table import Row, bitexts_of
from hf_bantu.corpus.options import DataOptions
from hf_bantu.errors import DataError
from hf_bantu.languages.codes import find_language

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_MARKUP = {"bpt", "ept", "it", "ph", "ut"}  # these hold the original document's formatting codes


def read(file: File, options: DataOptions) -> list[Bitext]:
    from lxml import etree

    try:
        with file.path.open("rb") as stream:
            events = etree.iterparse(
                stream,
                tag="{*}tu",
                resolve_entities=False,
                no_network=True,
                remove_comments=True,
                remove_pis=True,
            )
            return bitexts_of(_rows(events, str(file)), file.origin(), str(file), file.split)
    except (OSError, etree.XMLSyntaxError) as error:
        raise DataError(f"{file} is not readable TMX: {error}. Mend it, or export it again.") from error


def _rows(events: Any, place: str) -> Iterator[Row]:
    languages: dict[str, str] = {}
    lone = []
    for _, unit in events:
        where = f"{place}, line {unit.sourceline}"
        variants: dict[str, list[str]] = {}
        for variant in unit.iterfind("{*}tuv"):
            name = variant.get(_XML_LANG) or variant.get("lang") or ""
            language = languages.get(name) or find_language(name) or find_language(name.split("-")[0])
            if not language:
                raise DataError(f"{where}: {name!r} is not a known language. Give xml:lang an ISO 639 code.")
            languages[name] = language
            text = "".join(_text(segment, where) for segment in variant.iterfind("{*}seg"))
            variants.setdefault(language, []).append(text)
        # A unit may hold several wordings in one language, such as en-GB and en-US. Each makes a row.
        for i in range(max(map(len, variants.values()), default=0)):
            row = Row(
                unit.sourceline, {code: texts[min(i, len(texts) - 1)] for code, texts in variants.items()}
            )
            if len(variants) > 1:
                yield row
            else:
                lone.append(row)
        unit.clear()
    if len(set(languages.values())) > 1:
        yield from (Row(row.line, dict.fromkeys(languages.values(), "") | row.texts) for row in lone)


def _text(element: Any, where: str) -> str:
    parts = [element.text or ""]
    for child in element:
        if not isinstance(child.tag, str):
            raise DataError(
                f"{where}: the XML entity {child.text} is not expanded. Write its text in its place."
            )
        if child.tag.rpartition("}")[2] not in _MARKUP:
            parts.append(_text(child, where))
        parts.append(child.tail or "")
    return "".join(parts)
