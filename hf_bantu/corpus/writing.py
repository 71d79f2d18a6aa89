"""A prepared corpus as a folder: aligned text, which `--data` reads back, and the same as a dataset."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

import tomli_w

from hf_bantu.corpus.bitext import BACKGROUND, WHOLE, Bitext, Source
from hf_bantu.corpus.corpus import Corpus, json_line
from hf_bantu.corpus.formats.dataset import LISTING, SUMMARY, tables_of
from hf_bantu.corpus.formats.names import BACKGROUND_FOLDER, WHOLE_FOLDER
from hf_bantu.corpus.formats.summary import Summary, summary_of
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


def write_folder(
    corpus: Corpus,
    folder: Path,
    monolingual: Mapping[str, list[str]] | None = None,
    *,
    card: Callable[[Summary], object] | None = None,
    first_pair: str = "en-zu",
) -> None:
    """Write all or nothing. `monolingual` holds lines by file name, which go to mono/ without their leaks.

    `card` gives README.md, from which `datasets` learns the configs. `first_pair` is its default one.
    """
    check_free(folder)
    bitexts = _as_written(corpus.bitexts)
    own = [bitext for bitext in bitexts if not bitext.background]
    summary = summary_of(own, _removed_from_own(corpus), first_pair)
    with replacing(folder.resolve()) as draft:
        draft.mkdir()
        summary.texts = _write_pairs(bitexts, draft)
        files = {**tables_of(own), SUMMARY: summary.as_bytes(), LISTING: listing_of(bitexts)}
        if card:
            files["README.md"] = f"{card(summary)}\n".encode()
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        _write_reports(corpus, draft)
        for name, lines in (monolingual or {}).items():
            kept = corpus.monolingual(lines)
            logger.info(f"{name}: {len(kept):,} kept; removed: {len(lines) - len(kept):,} leak")
            _append(draft / "mono" / name, map(_on_one_line, kept))


def listing_of(bitexts: Iterable[Bitext]) -> bytes:
    """sources.toml."""
    listing = {
        origin.name: {key: value for key, value in asdict(origin).items() if value and key != "name"}
        for origin in (bitext.origin for bitext in bitexts)
    }
    return tomli_w.dumps(listing).encode()


def _as_written(bitexts: list[Bitext]) -> list[Bitext]:
    """Each sentence on one line, and each source under a name of its own that suits a file."""
    names: dict[Source, str] = {}
    written = []
    for bitext in bitexts:
        if bitext.origin not in names:  # two sources may share a name and differ in licence
            stem = re.sub(r"[^\w-]+", "-", bitext.origin.name)
            choices = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            taken = {name.casefold() for name in names.values()}
            names[bitext.origin] = next(name for name in choices if name.casefold() not in taken)
        pairs = [
            replace(pair, source=_on_one_line(pair.source), target=_on_one_line(pair.target))
            if _BREAKS.search(pair.source) or _BREAKS.search(pair.target)
            else pair
            for pair in bitext.pairs
        ]
        written.append(replace(bitext, origin=replace(bitext.origin, name=names[bitext.origin]), pairs=pairs))
    return written


def _removed_from_own(corpus: Corpus) -> dict[str, dict[str, int]]:
    own = replace(corpus, removed=[removal for removal in corpus.removed if not removal.bitext.background])
    pairs = sorted({removal.bitext.languages for removal in own.removed})
    return {str(pair): own.removed_counts([pair]) for pair in pairs}


def _write_pairs(bitexts: list[Bitext], folder: Path) -> list[str]:
    """And give the files' names, in order."""
    names = []
    for bitext in bitexts:
        part = {WHOLE: WHOLE_FOLDER, BACKGROUND: BACKGROUND_FOLDER}.get(bitext.role, bitext.split)
        for language, lines in bitext.sides().items():
            names.append(f"{part}/{bitext.origin.name}.{bitext.languages}.{language}")
            _append(folder / names[-1], lines)
    return list(dict.fromkeys(names))


def _write_reports(corpus: Corpus, folder: Path) -> None:
    corpus.write_removed(folder / "removed.jsonl")
    records = (
        {"file": Path(near.place).name, "line": near.line, "train": near.train, "held_out": near.held_out}
        for near in corpus.near_copies
    )
    (folder / "near-copies.jsonl").write_text(
        "".join(map(json_line, records)), encoding="utf-8", newline="\n"
    )


def _on_one_line(text: str) -> str:
    return _BREAKS.sub(" ", text)


def _append(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
