"""From rows, of whatever file, to pairs."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, islice
from statistics import mode
from typing import Any, NamedTuple

from hf_bantu.corpus.bitext import Bitext, Pair, Source, precedence
from hf_bantu.corpus.formats.columns import UnknownColumns, check_columns, named_columns, numbered_columns
from hf_bantu.corpus.lines import MAX_LINE, too_long
from hf_bantu.corpus.names import SPLIT_NAMES
from hf_bantu.corpus.options import DataOptions
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction, language_name
from hf_bantu.languages.table import LANGUAGES

logger = logging.getLogger(__name__)

MAX_TITLE_ROWS = 30


class Row(NamedTuple):
    line: int
    texts: dict[str, str]  # by language
    split: str | None = None


def bitexts_of(rows: Iterable[Row], origin: Source, place: str, split: str | None) -> list[Bitext]:
    """Every pair of languages in every row."""
    found: dict[tuple[str, str, str | None], Bitext] = {}
    for line, texts, row_split in _without_false_languages(iter(rows), place):
        if any(len(text) > MAX_LINE for text in texts.values()):
            raise too_long(place, line)
        languages = sorted((language for language, text in texts.items() if text.strip()), key=precedence)
        if len(languages) < 2:  # still a pair, with an empty side, so that cleaning accounts for it
            empty = sorted(set(texts) - set(languages), key=precedence)
            languages = sorted([*languages, *empty][:2], key=precedence)
        for source, target in combinations(languages, 2):
            where = source, target, row_split or split
            if where not in found:
                found[where] = Bitext(origin, place, Direction(source, target), row_split or split)
            found[where].pairs.append(Pair(texts[source], texts[target], line, source in languages[:2]))
    return list(found.values())


def _without_false_languages(rows: Iterator[Row], place: str) -> Iterator[Row]:
    """ISO has a language for many a short word: a column `cat` of categories is not Catalan."""
    top = list(islice(rows, 200))
    languages = {language for row in top for language in row.texts}
    false = set()
    if len(languages & LANGUAGES.keys()) > 1:
        for language in sorted(languages - LANGUAGES.keys()):
            cells = [cell for row in top if (cell := row.texts.get(language, "").strip())]
            if len({cell for cell in cells if any(map(str.isalpha, cell))}) < len(cells) / 2:
                logger.warning(
                    f"{place}: skipping a column named like {language_name(language)}, as it is not text."
                )
                false.add(language)
    for row in chain(top, rows):
        yield row._replace(texts={k: v for k, v in row.texts.items() if k not in false}) if false else row


def find_header(rows: Sequence[Sequence[str]], options: DataOptions) -> int | None:
    """The row that names the languages. Any rows above it are titles."""
    expected = {*LANGUAGES, *(options.pair or ())}
    for i, cells in enumerate(rows):
        columns = named_columns(cells, options)
        # "Yes, Ewe" is a pair of sentences, though both are also ISO's words for languages.
        coded = i == 0 and all(cells[column][:2].islower() for column in columns)
        if columns and (coded or options.columns or expected & set(columns.values())):
            return i
    return None


def rows_of_grid(grid: Iterable[tuple[int, list[str]]], place: str, options: DataOptions) -> Iterator[Row]:
    """Numbered rows of cells, as a spreadsheet shows them."""
    filled = ((line, cells) for line, cells in grid if any(cell.strip() for cell in cells))
    top = list(islice(filled, MAX_TITLE_ROWS))
    if not top:
        return
    numbered = numbered_columns(options)
    at = find_header([cells for _, cells in top[: 1 if numbered else None]], options)
    if at is None:
        width = mode(len(cells) for _, cells in top)
        if not numbered or max(numbered) >= width:
            raise UnknownColumns(place, next(cells for _, cells in top if len(cells) == width))
        header, columns, body = [], numbered, top
    else:
        header, body = top[at][1], top[at + 1 :]
        columns = numbered or named_columns(header, options)
        check_columns(place, header, columns, options)
        if at:
            logger.warning(
                f"{place}: the header is line {top[at][0]}. The text above it is taken for a title."
            )
    split_at = next((i for i, name in enumerate(header) if name.strip().casefold() == "split"), None)
    for line, cells in chain(body, filled):
        if cells == header:  # files joined end to end repeat it
            continue
        cell = dict(enumerate(cells))
        split = None if split_at is None else split_named(cell.get(split_at))
        yield Row(line, {language: cell.get(i, "") for i, language in columns.items()}, split)


def rows_of_records(records: Iterable[tuple[int, Any]], place: str, options: DataOptions) -> Iterator[Row]:
    """Numbered records, flat or with their languages under `translation`. Each may have its own languages."""
    columns_by_keys: dict[tuple[str, ...], dict[str, str]] = {}
    partial: list[tuple[int, Mapping[str, Any]]] = []
    for line, record in records:
        if not isinstance(record, Mapping):
            raise DataError(f'{place}, line {line}: expected a record such as {{"en": "...", "zu": "..."}}.')
        if isinstance(record.get("translation"), Mapping):
            record = {"split": record.get("split"), **record["translation"]}
        keys = tuple(record)
        if keys not in columns_by_keys:
            columns = named_columns(keys, options)
            check_columns(place, keys, columns, options)
            columns_by_keys[keys] = {keys[i]: language for i, language in columns.items()}
        if columns_by_keys[keys]:
            yield _row(line, record, columns_by_keys[keys], place)
        elif record:
            partial.append((line, record))
    # A record that lacks a side is known by the keys of the others.
    known = {key: language for columns in columns_by_keys.values() for key, language in columns.items()}
    for line, record in partial:
        if not known.keys() & record.keys():
            raise UnknownColumns(f"{place}, line {line}", [key for key in record if key != "split"])
        yield _row(line, record, known, place)


def split_named(cell: object) -> str | None:
    return SPLIT_NAMES.get(cell.strip().casefold()) if isinstance(cell, str) else None


def _row(line: int, record: Mapping[str, Any], columns: dict[str, str], place: str) -> Row:
    texts: dict[str, str] = {}
    for key, language in columns.items():
        value = record.get(key)
        if isinstance(value, list | dict | bytes):
            raise DataError(
                f"{place}, line {line}: {key!r} is not text. Give one sentence for each language."
            )
        texts[language] = texts.get(language, "") if value is None else str(value)
    return Row(line, texts, split_named(record.get("split")))
