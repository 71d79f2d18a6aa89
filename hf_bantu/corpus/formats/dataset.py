"""A prepared corpus as `datasets` opens it: a Parquet file for each pair of languages and each split."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from hf_bantu.corpus.bitext import DATA, WHOLE, Bitext, Pair, Source, stored
from hf_bantu.corpus.formats.file import File, listed_source
from hf_bantu.corpus.formats.records import parquet_records
from hf_bantu.errors import DataError

SUMMARY = "hf-bantu-corpus.json"  # it marks a folder or a repository as laid out in this way
LISTING = "sources.toml"
HUB_SPLITS = {"train": "train", "dev": "validation", "test": "test"}
TABLE = re.compile(r"data/(?P<pair>\w+-\w+)/(?P<split>train|validation|test)\.parquet")


def table_name(pair: object, split: str) -> str:
    return f"data/{pair}/{HUB_SPLITS[split]}.parquet"


def tables_of(bitexts: Iterable[Bitext]) -> dict[str, bytes]:
    """By their names. Unlike JSON, Parquet cannot have a sentence taken for a date or a number."""
    grouped = defaultdict(list)
    for bitext in bitexts:
        grouped[table_name(bitext.languages, str(bitext.split))].append(bitext)
    return {name: _table(group) for name, group in grouped.items()}


def _table(bitexts: list[Bitext]) -> bytes:
    import pyarrow.parquet
    from datasets import Features, Translation, Value

    languages = bitexts[0].languages
    text = Value("string")
    schema = Features(translation=Translation(list(languages)), source=text, role=text).arrow_schema
    with pyarrow.parquet.ParquetWriter(buffer := io.BytesIO(), schema) as writer:
        for bitext in bitexts:
            columns = {
                "translation": [
                    {languages.source: pair.source, languages.target: pair.target} for pair in bitext.pairs
                ],
                "source": [bitext.origin.name] * len(bitext.pairs),
                "role": [bitext.role] * len(bitext.pairs),
            }
            writer.write_table(pyarrow.table(columns, schema), row_group_size=100_000)
    return buffer.getvalue()


def read_table(file: File, root: Path) -> list[Bitext]:
    """Each row keeps its source and its role. `root` is the folder of the whole corpus."""

    @cache
    def origin(name: str) -> Source:
        return ((root / LISTING).is_file() and listed_source(root / LISTING, name)) or Source(name)

    languages = stored(file.path.parent.name.split("-"))
    found: dict[tuple[str, str], Bitext] = {}
    for line, record in parquet_records(file):
        match record:
            case {
                "translation": {languages.source: str(source), languages.target: str(target)},
                "source": str(name),
                "role": role,
            } if role in (DATA, WHOLE):
                if (name, role) not in found:
                    split = next(own for own, theirs in HUB_SPLITS.items() if theirs == file.path.stem)
                    found[name, role] = Bitext(
                        origin(name), str(file), languages, split, [], role == WHOLE, (file.shown.name,)
                    )
                found[name, role].pairs.append(Pair(source, target, line))
            case _:
                raise DataError(
                    f"{file}, row {line}: expected a {languages} `translation`, a `source` and a `role`, as "
                    "`data prepare` writes them. To read it as any other table, give that file alone."
                )
    return list(found.values())
