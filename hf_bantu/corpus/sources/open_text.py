"""`open:PAIR[:all|:NAME[@VERSION]]`: the catalogue's text for a pair and its relatives."""

import logging
import os
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

from hf_bantu.corpus.bitext import Bitext, stored
from hf_bantu.corpus.formats import READERS, aligned
from hf_bantu.corpus.formats.file import File
from hf_bantu.corpus.formats.hints import Hints
from hf_bantu.corpus.sources.catalogue import Entry, Part, entries_for, pairs_near
from hf_bantu.corpus.sources.checked import CheckedFiles, Unavailable
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction

logger = logging.getLogger(__name__)

ALL = "all"
_SPEC = re.compile(r"open:(?P<pair>[^:@]+)(?::(?P<name>[\w-]+)(?:@(?P<version>\w+))?)?")


def read(spec: str, seen: set[object]) -> list[Bitext]:
    """A source that cannot be had is left out whole, with a notice, so that its pin says what was read."""
    if not (parts := _SPEC.fullmatch(spec)):
        raise DataError(f"{spec} is not a name in the catalogue. Write open:en-zu, or open:en-zu:{ALL}.")
    pair = stored(Direction.parse(parts["pair"]))
    entries = _chosen(pair, parts["name"], parts["version"])
    downloads, bitexts, missing = CheckedFiles(), [], {}
    for entry in entries:
        try:
            paths = {
                name: downloads.get(_address(entry, name), sha256)
                for part in entry.parts_for(pair)
                for name, sha256 in part.files.items()
            }
        except Unavailable as reason:
            missing[entry.origin.name] = reason
        else:
            bitexts += _read_entry(entry, pair, paths, seen)
    if len(missing) == len(entries):
        raise DataError(f"Cannot get any text of {spec}. {next(iter(missing.values()))}")
    for name, why in missing.items():
        logger.warning(f"{spec}: going on without {name}. {why}")
    return bitexts


def _chosen(pair: Direction, name: str | None, version: str | None) -> list[Entry]:
    offered = entries_for(pair)
    chosen = [
        entry for entry in offered if name in (ALL, entry.origin.name) or (not name and entry.by_default)
    ]
    if not chosen:
        names = ", ".join(entry.origin.name for entry in offered)
        raise DataError(
            f"The catalogue has no {f'source {name}' if name else 'text'} for {pair}. "
            + (f"Name one of {names}, as open:{pair}:NAME. " if names else "")
            + f"`hf-bantu data find --pair {pair}` lists other public text."
        )
    if version and [entry.version(pair) for entry in chosen] != [version]:
        raise DataError(
            f"This release's catalogue has other files for open:{pair}:{name} than @{version}. "
            "Leave the version out to read those, or install the release that the run names."
        )
    return chosen


def _address(entry: Entry, name: str) -> str:
    url = entry.address + quote(name)
    mirror = os.environ.get("OPEN_ENDPOINT")
    return mirror.rstrip("/") + urlsplit(url).path if mirror else url


def _read_entry(entry: Entry, pair: Direction, paths: dict[str, Path], seen: set[object]) -> list[Bitext]:
    origin = replace(entry.origin, pinned=f"open:{pair}:{entry.origin.name}@{entry.version(pair)}")
    bitexts = []
    for part in entry.parts_for(pair):
        # open:en-zu and open:en-xh share files, and each of their pairs is read once.
        keys = {near: (near, part.columns, *part.files.values()) for near in pairs_near(pair)}
        wanted = {near for near, key in keys.items() if key not in seen}
        seen.update(keys.values())
        bitexts += [
            replace(bitext, origin=origin, split=None, files=())
            for bitext in _read_part(part, origin.name, paths)
            # A table may mark some of its rows as dev or test.
            if bitext.pairs and bitext.languages in wanted and bitext.split in (None, "train")
        ]
    return bitexts


def _read_part(part: Part, source: str, paths: dict[str, Path]) -> list[Bitext]:
    # With no `inside`, a file's name gives no split.
    files = [File(paths[name], PurePosixPath(f"open:{source}", name), PurePosixPath()) for name in part.files]
    if len(files) > 1:
        return aligned.read(dict(zip(part.languages, files, strict=True)))
    hints = Hints(Direction(*part.languages[:2]), part.columns)
    return READERS[files[0].shown.suffix](files[0], hints)
