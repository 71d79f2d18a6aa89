"""Which files of two folders are versions of one document."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from hf_bantu.corpus.formats.file import is_hidden
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.languages.words import language_named

logger = logging.getLogger(__name__)

_NOT_DOCUMENTS = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".css", ".js", ".db", ".ini", ".toml"}


class Versions(NamedTuple):
    name: str
    source: Path
    target: Path


def versions_in(first: Path, second: Path, direction: Direction) -> list[Versions]:
    """Two files are versions whatever their names. In folders, only language and ending may differ."""
    for path in (first, second):
        if not path.exists():
            raise DataError(f"{path} does not exist. Give two files, or two folders.")
    if first.is_dir() != second.is_dir() or first.samefile(second):
        raise DataError(f"Give two different files, or two different folders, not {first} and {second}.")
    if not first.is_dir():
        return [Versions(first.name, first, second)]
    sources, targets = _by_name(first, direction), _by_name(second, direction)
    for name in sorted(sources.keys() ^ targets.keys()):
        for path in sources.get(name) or targets[name]:
            logger.warning(f"Skipping {path}: the other folder has no document of that name.")
    versions = []
    for name in sorted(sources.keys() & targets.keys()):
        for paths in (sources[name], targets[name]):
            if len(paths) > 1:
                raise DataError(f"{paths[0]} and {paths[1]} are named alike. Rename one, or move it away.")
        [source], [target] = sources[name], targets[name]
        versions.append(Versions(source.relative_to(first).as_posix(), source, target))
    if not versions:
        raise DataError(
            f"No document in {first} is named as one in {second} is. Name them alike, as in health.docx "
            "and health-zu.docx."
        )
    return versions


def _by_name(folder: Path, direction: Direction) -> dict[tuple[str, ...], list[Path]]:
    found = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if path.is_file() and not is_hidden(inside) and path.suffix.casefold() not in _NOT_DOCUMENTS:
            name = re.sub(
                r"(?<![A-Za-z])([a-z]{2,3})[-_][A-Z]{2}(?![A-Za-z])", r"\1", str(inside.with_suffix(""))
            )
            words = re.findall(r"[^\W_]+", name.casefold())
            kept = (
                word for word in words if language_named(word, direction, listed_only=True) not in direction
            )
            found[tuple(kept)].append(path)
    return dict(found)
