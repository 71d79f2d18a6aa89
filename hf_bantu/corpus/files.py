"""The files of a source: those in a folder, and those inside archives."""

import gzip
import os
import tempfile
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path, PurePath, PureWindowsPath

from hf_bantu.corpus.bitext import Source
from hf_bantu.corpus.lines import read_text
from hf_bantu.corpus.names import SPLIT_NAMES, source_name, split_of
from hf_bantu.errors import DataError

MAX_NESTING = 3  # archives inside archives
MAX_MEMBERS = 10_000
MAX_UNPACKED = 8 * 2**30
MAX_EXPANSION = 100  # text packs to a third or a tenth
ALWAYS_ALLOWED = 64 * 2**20


@dataclass(frozen=True)
class File:
    path: Path  # where its bytes are
    shown: PurePath  # where the user would look for it, as in corpus.zip/train.zu
    inside: PurePath  # the end of `shown`, from the folder or file that the user named

    def __str__(self) -> str:
        return str(self.shown)

    @property
    def split(self) -> str | None:
        return split_of(self.inside)

    def origin(self, language: str | None = None) -> Source:
        """The source that the file's name or else its folder names, with what sources.toml says of it."""
        folders = Path(os.path.normpath(Path(self.shown).absolute())).parents
        home = next(folder for folder in folders if folder.name.casefold() not in SPLIT_NAMES)
        name = source_name(self.shown.name, language) or home.name.split(".")[0] or "data"
        # Beside the file or above it, as far as what the user named and the split folder above that.
        reach = len(self.inside.parts) + 1
        for folder in (*self.path.absolute().parents[:reach], *folders[:reach]):
            if (listing := folder / "sources.toml").is_file() and (entry := _entry(listing, name)):
                return entry
        return Source(name)


def _entry(listing: Path, name: str) -> Source | None:
    try:
        entry = tomllib.loads(read_text(listing)).get(name)
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{listing} is not valid TOML: {error}.") from error
    if entry is None:
        return None
    keys = [field.name for field in fields(Source)[1:]]
    if isinstance(entry, dict):
        entry = {"licence" if key == "license" else key: value for key, value in entry.items()}
        if all(key in keys and isinstance(value, str) for key, value in entry.items()):
            return Source(name, **entry)
    raise DataError(
        f"{listing}: [{name}] may hold only these keys, each with quoted text: {', '.join(keys)}."
    )


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


class Allowance:
    """How much one archive may unpack to, with all the archives inside it."""

    def __init__(self, file: File) -> None:
        self.name = str(file)
        self.left = min(MAX_UNPACKED, max(ALWAYS_ALLOWED, MAX_EXPANSION * file.path.stat().st_size))

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise DataError(
                f"{self.name} unpacks to more than the limit ({MAX_EXPANSION} times its size, and at most "
                f"{MAX_UNPACKED // 2**30} GiB). If it is a real corpus, unpack it and give the files."
            )


def unpacked(file: File, scratch: Path, allowance: Allowance | None = None, depth: int = 0) -> Iterator[File]:
    """The file itself or, for a zip or gzip, the files in it, written under `scratch`."""
    suffix = file.shown.suffix.casefold()
    if suffix not in (".zip", ".gz"):
        yield file
        return
    if depth == MAX_NESTING:
        raise DataError(
            f"{file} is nested in more than {MAX_NESTING} archives. Unpack it and give the files."
        )
    try:
        allowance = allowance or Allowance(file)
        members = (_unzip if suffix == ".zip" else _gunzip)(
            file, Path(tempfile.mkdtemp(dir=scratch)), allowance
        )
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"Cannot unpack {file}: {error}. Download or pack it again.") from error
    for member in members:
        yield from unpacked(member, scratch, allowance, depth + 1)


def _gunzip(file: File, folder: Path, allowance: Allowance) -> list[File]:
    member = File(folder / file.shown.stem, file.shown.with_suffix(""), file.inside.with_suffix(""))
    with gzip.open(file.path) as packed, member.path.open("wb") as plain:
        while chunk := packed.read(2**20):
            allowance.spend(len(chunk))
            plain.write(chunk)
    return [member]


def _unzip(file: File, folder: Path, allowance: Allowance) -> list[File]:
    with zipfile.ZipFile(file.path) as archive:
        entries = sorted(
            (entry for entry in archive.infolist() if not entry.is_dir()), key=lambda e: e.filename
        )
        names = [PureWindowsPath(entry.filename) for entry in entries]  # reads both kinds of slash
        if len(entries) > MAX_MEMBERS:
            raise DataError(
                f"{file} holds more than {MAX_MEMBERS:,} files. Unpack it and give the ones to read."
            )
        if outside := [name for name in names if name.anchor or ".." in name.parts]:
            raise DataError(
                f"{file} holds {outside[0].as_posix()}, a path outside the archive. Pack it again."
            )
        if len({entry.filename for entry in entries}) < len(entries):
            raise DataError(f"{file} holds two files of one name. Pack it again.")
        allowance.spend(sum(entry.file_size for entry in entries))  # zipfile reads no more than is declared
        return [
            File(
                Path(archive.extract(entry, folder)),
                file.shown.joinpath(*name.parts),
                file.inside.joinpath(*name.parts),
            )
            for entry, name in zip(entries, names, strict=True)
            if not is_hidden(name)
        ]
