"""The catalogues of translated software, gettext PO and XLIFF, without their unfinished entries."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats.columns import NoPairs
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.gettext_entries import header_field, read_entries
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.inline import elements, name_of, text_of
from hf_bantu.corpus.formats.layout import Texts
from hf_bantu.corpus.formats.names import language_of_locale, words_of
from hf_bantu.corpus.formats.pairing import bitexts_of
from hf_bantu.errors import DataError
from hf_bantu.languages.words import language_named
from hf_bantu.system.lines import decoded, read_bytes, with_lf

logger = logging.getLogger(__name__)

_CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}
_APPROVED = {"translated", "reviewed", "signed-off", "final"}
_SUGGESTED = {"fuzzy-match", "mt-suggestion", "leveraged-mt", "tm-suggestion"}


def read_po(file: File, hints: Hints) -> list[Bitext]:
    content = read_bytes(file.path, str(file))
    declared = re.search(rb'"Content-Type:[^"]*charset=(?!CHARSET|(?i:utf-8))([\w-]+)', content)
    try:
        text = content.decode(declared[1].decode()) if declared else decoded(content, str(file))
    except (LookupError, UnicodeDecodeError) as error:
        raise DataError(f"{file} is not in the charset that its header names. Save it as UTF-8.") from error
    text = with_lf(text)
    entries = list(read_entries(text, str(file)))
    header = next((entry.targets[0] for entry in entries if entry.is_header), "")
    source, target = _languages(
        header_field(header, "X-Source-Language") or "en", header_field(header, "Language"), file, hints
    )
    rows: list[Texts | None] = []
    line, counted = 1, 0
    for entry in entries:
        line, counted = line + text.count("\n", counted, entry.start), entry.start
        if entry.is_header or entry.sources["msgid"] in _CREDITS:
            continue
        originals = filter(None, map(entry.sources.get, ("msgid", "msgid_plural")))
        for original, form in zip(originals, [*entry.targets, ""], strict=False):
            is_finished = form and "fuzzy" not in entry.flags
            rows.append(Texts(line, {source: original, target: form}) if is_finished else None)
    return _finished(rows, file)


def read_xliff(file: File, hints: Hints) -> list[Bitext]:
    with elements(file, "XLIFF", "trans-unit", "unit") as units:
        return _finished((row for unit in units for row in _xliff_rows(unit, file, hints)), file)


def _xliff_rows(unit: Any, file: File, hints: Hints) -> Iterator[Texts | None]:
    """XLIFF 1 has the text in a <trans-unit>, and XLIFF 2 in each <segment> of a <unit>."""
    inherited = {
        key: value
        for ancestor in (*reversed(list(unit.iterancestors())), unit)
        for key, value in ancestor.items()
    }
    if inherited.get("translate") == "no" or inherited.get("restype") == "x-gettext-domain-header":
        return
    source, target = _languages(
        inherited.get("source-language") or inherited.get("srcLang"),
        inherited.get("target-language") or inherited.get("trgLang"),
        file,
        hints,
    )
    codes = {data.get("id"): data.text or "" for data in unit.iterfind("{*}originalData/{*}data")}
    for segment in unit.findall("{*}segment") if name_of(unit) == "unit" else [unit]:
        original, translation = segment.find("{*}source"), segment.find("{*}target")
        if original is None or translation is None or not _is_finished(segment, translation):
            yield None
            continue
        where = f"{file}, line {segment.sourceline}"
        texts = {source: text_of(original, where, codes), target: text_of(translation, where, codes)}
        yield Texts(segment.sourceline, texts) if texts[target].strip() else None
    unit.clear()


def _is_finished(segment: Any, translation: Any) -> bool:
    state = translation.get("state") or segment.get("state")
    if state in _APPROVED or segment.get("approved") == "yes":
        return True
    return not (state or segment.get("approved") or translation.get("state-qualifier") in _SUGGESTED)


def _languages(source: str | None, target: str | None, file: File, hints: Hints) -> tuple[str, str]:
    """As the catalogue says. One that does not is often named for its language, or lies in such a folder."""
    if not target:
        words = [*reversed(words_of(file.shown.stem)), *reversed(file.shown.parent.parts[-2:])]
        named = (language_named(word, hints.pair, listed_only=True) for word in words)
        others = (language for language in (*named, *reversed(hints.pair or ())) if language)
        target = next(
            (language for language in others if language != language_of_locale(source or "en")), None
        )
    first, second = language_of_locale(source or "en"), language_of_locale(target or "")
    if not (first and second):
        raise DataError(
            f"{file} does not name two known languages, but {source!r} and {target!r}. "
            "Name them in its header, or give --pair."
        )
    if first == second:
        raise NoPairs(f"{file} translates {source} into {target}, which is the same language.")
    return first, second


def _finished(entries: Iterable[Texts | None], file: File) -> list[Bitext]:
    """None stands for an entry that is not finished."""
    entries = list(entries)
    if not (rows := [row for row in entries if row]):
        raise NoPairs(f"{file} has no finished translation. Untranslated and fuzzy entries are left out.")
    if len(rows) < len(entries):
        logger.info(f"{file}: leaving out {len(entries) - len(rows):,} untranslated or fuzzy entries.")
    return bitexts_of(rows, file.origin(), str(file), file.split)
