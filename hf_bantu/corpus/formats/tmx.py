"""Translation memories."""

from collections.abc import Iterator
from typing import Any

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.inline import elements, text_of
from hf_bantu.corpus.formats.layout import Texts
from hf_bantu.corpus.formats.names import language_of_locale
from hf_bantu.corpus.formats.pairing import bitexts_of
from hf_bantu.errors import DataError

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read(file: File, hints: Hints) -> list[Bitext]:
    with elements(file, "TMX", "tu") as units:
        return bitexts_of(_rows(units, str(file)), file.origin(), str(file), file.split)


def _rows(units: Iterator[Any], place: str) -> Iterator[Texts]:
    languages: set[str] = set()
    lone = []
    for unit in units:
        variants = _wordings(unit, f"{place}, line {unit.sourceline}")
        languages.update(variants)
        # A unit may hold several wordings in one language, such as en-GB and en-US. Each makes a row.
        for i in range(max(map(len, variants.values()), default=0)):
            row = Texts(
                unit.sourceline, {code: texts[min(i, len(texts) - 1)] for code, texts in variants.items()}
            )
            if len(variants) > 1:
                yield row
            else:
                lone.append(row)
        unit.clear()
    if len(languages) > 1:
        yield from (Texts(row.line, dict.fromkeys(languages, "") | row.texts) for row in lone)


def _wordings(unit: Any, where: str) -> dict[str, list[str]]:
    variants: dict[str, list[str]] = {}
    for variant in unit.iterfind("{*}tuv"):
        name = variant.get(_XML_LANG) or variant.get("lang") or ""
        if not (language := language_of_locale(name)):
            raise DataError(f"{where}: {name!r} is not a known language. Give xml:lang an ISO 639 code.")
        if not (segments := variant.findall("{*}seg")):
            raise DataError(
                f"{where}: the {name} side of this unit has no <seg>, where TMX keeps the text. "
                "Put its text in one, or export the memory again."
            )
        variants.setdefault(language, []).append("".join(text_of(segment, where) for segment in segments))
    return variants
