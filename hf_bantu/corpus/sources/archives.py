"""The files inside archives."""

import bz2
import gzip
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from hf_bantu.corpus.formats.file import File, is_hidden
from hf_bantu.errors import DataError
from hf_bantu.system.unpacking import Allowance

MAX_NESTING = 3  # archives inside archives
MAX_MEMBERS = 10_000
CONTAINERS = (".zip", ".tar", ".tgz")
COMPRESSED: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)


def unpacked(file: File, scratch: Path, allowance: Allowance | None = None, depth: int = 0) -> Iterator[File]:
    """The file itself or, for an archive, the files in it, written under `scratch`."""
    suffix = file.shown.suffix.casefold()
    if suffix not in (*CONTAINERS, *COMPRESSED):
        yield file
        return
    if depth == MAX_NESTING:
        raise DataError(
            f"{file} is nested in more than {MAX_NESTING} archives. Unpack it and give the files."
        )
    unpack = {".zip": _unzip, ".tar": _untar}.get(suffix, _decompress)
    try:
        allowance = allowance or Allowance(str(file), file.path.stat().st_size)
        members = unpack(file, Path(tempfile.mkdtemp(dir=scratch)), allowance)
    except _DAMAGE as error:
        raise DataError(f"Cannot unpack {file}: {error}. Download or pack it again.") from error
    for member in sorted(members, key=lambda member: member.shown.as_posix()):
        yield from unpacked(member, scratch, allowance, depth + 1)


def _decompress(file: File, folder: Path, allowance: Allowance) -> list[File]:
    suffix = file.shown.suffix.casefold()
    inner = ".tar" if suffix == ".tgz" else ""
    shown = file.shown.with_suffix(inner)
    member = File(folder / shown.name, shown, file.inside.with_suffix(inner))
    with COMPRESSED.get(suffix, gzip.open)(file.path) as packed:
        _copy(packed, member.path, allowance)
    return [member]


def _unzip(file: File, folder: Path, allowance: Allowance) -> list[File]:
    with zipfile.ZipFile(file.path) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        members = _members(file, [entry.filename for entry in entries], folder)
        allowance.spend(sum(entry.file_size for entry in entries))  # zipfile reads no more than is declared
        for entry, member in zip(entries, members, strict=True):
            if member:
                with archive.open(entry) as packed:
                    _copy(packed, member.path)
    return [member for member in members if member]


def _untar(file: File, folder: Path, allowance: Allowance) -> list[File]:
    with tarfile.open(file.path, "r:") as archive:
        entries = [entry for entry in archive if not entry.isdir()]
        members = _members(file, [entry.name for entry in entries], folder)
        # The tar itself is paid for. Only a sparse file can be larger than its place in it.
        allowance.spend(sum(entry.size for entry in entries if entry.issparse()))
        for entry, member in zip(entries, members, strict=True):
            if member and not entry.isfile():
                raise DataError(f"{member} is a link or a device. Unpack the archive and give the files.")
            if member and (packed := archive.extractfile(entry)):
                _copy(packed, member.path)
    return [member for member in members if member]


def _members(file: File, entries: list[str], folder: Path) -> list[File | None]:
    """Where each entry goes, or None for a hidden one."""
    names = [PureWindowsPath(entry) for entry in entries]  # reads both kinds of slash
    if len(names) > MAX_MEMBERS:
        raise DataError(f"{file} holds more than {MAX_MEMBERS:,} files. Unpack it and give the ones to read.")
    if outside := [name for name in names if name.anchor or ".." in name.parts]:
        raise DataError(f"{file} holds {outside[0].as_posix()}, a path outside the archive. Pack it again.")
    if len({name.parts for name in names}) < len(names):
        raise DataError(f"{file} holds two files of one name. Pack it again.")
    return [
        None
        if is_hidden(name)
        else File(*(root.joinpath(*name.parts) for root in (folder, file.shown, file.inside)))  # type: ignore[arg-type]
        for name in names
    ]


def _copy(packed: IO[bytes], path: Path, allowance: Allowance | None = None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as plain:
        while chunk := packed.read(2**20):
            if allowance:
                allowance.spend(len(chunk))
            plain.write(chunk)
