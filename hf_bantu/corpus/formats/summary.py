"""What a prepared folder records of itself: all that its card says, and the order of its files."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from hf_bantu.corpus.bitext import Bitext, Source
from hf_bantu.corpus.options import SPLITS
from hf_bantu.errors import DataError
from hf_bantu.records import Record
from hf_bantu.records.manifest import DirectionName, SourceRecord
from hf_bantu.system.lines import read_text


class Summary(Record):
    """The background is no part of the dataset, so only `texts` knows of it."""

    version: Literal[1] = 1
    sizes: dict[DirectionName, dict[str, int]]  # by split; the first pair is the default config
    sources: list[SourceRecord]
    source_sizes: dict[str, int]
    removed: dict[DirectionName, dict[str, int]]  # by reason
    texts: list[str] = []  # the aligned files, in the order of the corpus

    def as_bytes(self) -> bytes:
        return f"{self.model_dump_json(indent=2)}\n".encode()


def summary_of(bitexts: Iterable[Bitext], removed: dict[str, dict[str, int]], first: str) -> Summary:
    sizes: dict[str, dict[str, int]] = {}
    source_sizes: dict[str, int] = {}
    splits: dict[Source, set[str]] = {}
    for bitext in bitexts:
        name, split = bitext.origin.name, str(bitext.split)
        sizes.setdefault(str(bitext.languages), dict.fromkeys(SPLITS, 0))[split] += len(bitext.pairs)
        source_sizes[name] = source_sizes.get(name, 0) + len(bitext.pairs)
        splits.setdefault(bitext.origin, set()).add(split)
    return Summary(
        sizes={pair: sizes[pair] for pair in sorted(sizes, key=lambda pair: (pair != first, pair))},
        sources=[
            SourceRecord(**asdict(origin), splits=[split for split in SPLITS if split in used])
            for origin, used in splits.items()
        ],
        source_sizes=source_sizes,
        removed=removed,
    )


def read_summary(path: Path) -> Summary:
    try:
        return Summary.model_validate_json(read_text(path))
    except ValidationError as error:
        raise DataError(
            f"{path} is damaged, or from a later release. Upgrade hf-bantu, or prepare the corpus again."
        ) from error
