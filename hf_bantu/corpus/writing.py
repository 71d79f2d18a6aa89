"""A prepared corpus as a folder of aligned text, which `--data` reads back."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import count
from pathlib import Path

import tomli_w

from hf_bantu.corpus.bitext import Source
from hf_bantu.corpus.corpus import Corpus, json_line
from hf_bantu.corpus.formats.names import WHOLE_FOLDER
from hf_bantu.errors import DataError
from hf_bantu.system.files import is_empty, replacing

logger = logging.getLogger(__name__)

# All that any program might take for the end of a line.
_BREAKS = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def check_free(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and is_empty(folder)):
        raise DataError(
            f"{folder} is already in use, and nothing is overwritten. Give a new or an empty folder."
        )


def write_folder(corpus: Corpus, folder: Path, monolingual: Mapping[str, list[str]] | None = None) -> None:
    """Write all or nothing. `monolingual` holds lines by file name, which go to mono/ without their leaks."""
    check_free(folder)
    with replacing(folder.resolve()) as draft:
        draft.mkdir()
        _write_pairs(corpus, draft)
        _write_reports(corpus, draft)
        for name, lines in (monolingual or {}).items():
            kept = corpus.monolingual(lines)
            logger.info(f"{name}: {len(kept):,} kept; removed: {len(lines) - len(kept):,} leak")
            _append(draft / "mono" / name, kept)


def _write_pairs(corpus: Corpus, folder: Path) -> None:
    names: dict[Source, str] = {}
    for bitext in corpus.bitexts:
        if bitext.origin not in names:  # two sources may share a name and differ in licence
            stem = re.sub(r"[^\w-]+", "-", bitext.origin.name)
            choices = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            taken = {name.casefold() for name in names.values()}
            names[bitext.origin] = next(name for name in choices if name.casefold() not in taken)
        part = WHOLE_FOLDER if bitext.whole else str(bitext.split)
        for language, lines in bitext.sides().items():
            _append(folder / part / f"{names[bitext.origin]}.{bitext.languages}.{language}", lines)
    listing = {
        name: {key: value for key, value in asdict(origin).items() if value and key != "name"}
        for origin, name in names.items()
    }
    (folder / "sources.toml").write_text(tomli_w.dumps(listing), encoding="utf-8")


def _write_reports(corpus: Corpus, folder: Path) -> None:
    corpus.write_removed(folder / "removed.jsonl")
    records = (
        {"file": Path(near.place).name, "line": near.line, "train": near.train, "held_out": near.held_out}
        for near in corpus.near_copies
    )
    (folder / "near-copies.jsonl").write_text(
        "".join(map(json_line, records)), encoding="utf-8", newline="\n"
    )


def _append(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(_BREAKS.sub(" ", line) + "\n" for line in lines)
