"""JSON, JSON Lines and Parquet."""

import json
import re
from collections.abc import Iterator
from typing import Any

from hf_bantu.corpus.bitext import Bitext
from hf_bantu.corpus.formats.fields import rows_of_records
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.names import split_named
from hf_bantu.corpus.formats.pairing import bitexts_of
from hf_bantu.errors import DataError
from hf_bantu.system.lines import read_text
from hf_bantu.system.unpacking import Allowance

_VALUE_START = re.compile(r"[^\s\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_json(file: File, hints: Hints) -> list[Bitext]:
    rows = rows_of_records(_json_records(file), str(file), hints)
    bitexts = bitexts_of(rows, file.origin(), str(file), file.split)
    for pair in (pair for bitext in bitexts for pair in bitext.pairs):
        if _SURROGATE.search(pair.source) or _SURROGATE.search(pair.target):
            raise DataError(
                f"{file}, line {pair.line}: a \\u escape is half of a character. Mend or remove it."
            )
    return bitexts


def _json_records(file: File) -> Iterator[tuple[int, Any]]:
    """One value after another, so that the ending need not say whether it is JSON or JSON Lines."""
    text = read_text(file.path, str(file))
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    line, counted, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise DataError(
                f"{file}, line {error.lineno}: not valid JSON ({error.msg}). Mend that line."
            ) from error
        except RecursionError as error:
            raise DataError(
                f"{file}, line {line}: the JSON is nested too deeply. Give flat records."
            ) from error
        whole_file = line == 1 or "\n" in text[counted:end]
        records = _unwrapped(value) if whole_file and not _VALUE_START.search(text, end) else None
        yield from [(line, value)] if records is None else enumerate(records, 1)


def _unwrapped(value: Any) -> list[Any] | None:
    """A whole file's records: [...], {"data": [...]}, {"train": [...]} or {"en": [...], "zu": [...]}."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    lists = {key: items for key, items in value.items() if isinstance(items, list) and items}
    if nested := {
        key: items for key, items in lists.items() if all(isinstance(item, dict) for item in items)
    }:
        return [
            {"split": key, **item} if split_named(key) else item
            for key, items in nested.items()
            for item in items
        ]
    if len(lists) == len(value) and len({len(items) for items in lists.values()}) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return None


def read_parquet(file: File, hints: Hints) -> list[Bitext]:
    rows = rows_of_records(parquet_records(file), str(file), hints)
    return bitexts_of(rows, file.origin(), str(file), file.split)


def read_side(file: File) -> dict[int, str]:
    """One language of FLORES+: its sentences by id."""
    records = parquet_records(file) if file.shown.suffix == ".parquet" else _json_records(file)
    sentences = {}
    for line, record in records:
        match record:
            case {"id": number, "text": str(text)} if (
                str(number).isdecimal() and int(number) not in sentences
            ):
                sentences[int(number)] = text
            case _:
                raise DataError(
                    f"{file}, line {line}: a file named for one language needs a number of its own as `id`, "
                    "and a `text`, in each record. Rename a table of several languages."
                )
    return sentences


def parquet_records(file: File) -> Iterator[tuple[int, Any]]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(file.path) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            Allowance(str(file), file.path.stat().st_size).spend(
                sum(group.total_byte_size for group in groups)
            )
            yield from enumerate(
                (record for batch in table.iter_batches(1000) for record in batch.to_pylist()), 1
            )
    except (OSError, pyarrow.ArrowException) as error:
        raise DataError(
            f"{file} is not a readable Parquet file ({error}). Download or save it again."
        ) from error
