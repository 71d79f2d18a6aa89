"""From what the user named to pairs, just as they are written there."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hf_bantu.corpus.bitext import Bitext, Source, stored
from hf_bantu.corpus.formats.dataset import SUMMARY
from hf_bantu.corpus.formats.fields import rows_of_records
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.formats.names import pair_named, split_in_cell
from hf_bantu.corpus.formats.pairing import bitexts_of
from hf_bantu.corpus.options import DataOptions, Given
from hf_bantu.corpus.sources import open_text
from hf_bantu.corpus.sources.local import read_path
from hf_bantu.errors import DataError, MissingDataError
from hf_bantu.languages import Direction

PHRASEBOOK = Path(__file__).parent / "phrasebook"


def read(sources: Iterable[Given], options: DataOptions, seen: set[object] | None = None) -> list[Bitext]:
    """Every pair in the sources. A file that is reached twice, or is in `seen`, is read once."""
    seen = set() if seen is None else seen
    hints = Hints.of(options)
    bitexts = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            bitexts += _read_dataset(source, hints)
        elif str(source).startswith("open:"):
            bitexts += open_text.read(str(source), seen)
        elif str(source).startswith(("hf:", "opus:")):
            bitexts += _read_remote(str(source), hints, seen)
        else:
            bitexts += read_path(Path(source).expanduser(), hints, seen)
    return bitexts


def read_pairs(
    sources: "Given | Sequence[Given]",
    direction: Direction,
    *,
    hint: Direction | None = None,
    columns: str | None = None,
) -> list[tuple[str, str]]:
    """All of a direction's pairs as (source, target), unsplit and unfiltered, but for rows with a blank side.

    Columns such as `source` and `target` hold the languages of `hint`, or else of `direction`.
    """
    options = DataOptions(data=sources, pair=hint or direction, columns=columns)  # type: ignore[arg-type]
    return [
        (pair.source, pair.target) if bitext.languages == direction else (pair.target, pair.source)
        for bitext in having_pair(read(options.data, options), direction)
        for pair in bitext.pairs
        if not pair.is_blank
    ]


def having_pair(bitexts: list[Bitext], direction: Direction) -> list[Bitext]:
    wanted = [bitext for bitext in bitexts if bitext.languages == stored(direction)]
    if bitexts and not wanted:
        found = ", ".join(sorted({str(bitext.languages) for bitext in bitexts}))
        raise MissingDataError(f"{bitexts[0].place} has no {direction} pairs. It has {found}.")
    return wanted


def _read_dataset(given: Any, hints: Hints) -> list[Bitext]:
    """A `Dataset` is unsplit text, whichever split it came from; a `DatasetDict` has its splits."""
    bitexts = []
    for name, dataset in given.items() if isinstance(given, dict) else [(None, given)]:
        if not hasattr(dataset, "with_format"):
            raise DataError(f"Cannot read a {type(dataset).__name__}. Give a path or a datasets.Dataset.")
        origin = Source("dataset", licence=dataset.info.license or None, url=dataset.info.homepage or None)
        rows = rows_of_records(enumerate(dataset.with_format(None), 1), "the Dataset", hints)
        bitexts += bitexts_of(rows, origin, "the Dataset", split_in_cell(name))
    if not bitexts:
        raise DataError("The Dataset holds no sentence pairs. Give one with a column for each language.")
    return bitexts


def _read_remote(spec: str, hints: Hints, seen: set[object]) -> list[Bitext]:
    from hf_bantu.corpus.sources import hub, opus

    folder, origin = hub.fetch(spec, hints) if spec.startswith("hf:") else opus.fetch(spec, hints.pair)
    # A config's name, or else the dataset's, gives the languages of columns such as `source` and `target`.
    named = (pair_named(name, hints.pair) for name in reversed(re.split("[:/]", spec.partition("@")[0])[2:]))
    hints = replace(hints, pair_in_name=next(filter(None, named), None))
    is_prepared = (folder / SUMMARY).is_file()
    return [
        replace(bitext, origin=_within(origin, bitext) if is_prepared else origin, files=())
        for bitext in read_path(folder, hints, seen)
    ]


def _within(dataset: Source, bitext: Bitext) -> Source:
    """A source of a pushed corpus keeps its name and terms. If it states none, the dataset's apply."""
    own = bitext.origin
    licence = own.licence or (None if dataset.licence in ("other", "unknown") else dataset.licence)
    # A card's command would give a pinned term list as `--train hf:...`, which means the whole dataset.
    return replace(own, licence=licence, pinned=own.pinned if bitext.whole else dataset.pinned)
