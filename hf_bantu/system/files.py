"""Writing that survives a kill or a full disk: a file is whole or absent."""

import hashlib
import json
import logging
import os
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from safetensors import SafetensorError

from hf_bantu.errors import RunError

logger = logging.getLogger(__name__)

_TEMPORARY = ".hf-bantu-partial-"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failed write in one way, whichever library's exception carries it."""
    try:
        yield
    except (OSError, SafetensorError, RuntimeError) as error:
        existing = next(folder for folder in path.resolve().parents if folder.exists())
        free = shutil.disk_usage(existing).free // 2**20
        raise RunError(
            f"Cannot write {path}: {str(error).strip()}. Is the disk full ({free:,} MB free) or read-only? "
            "What was saved before is intact: make room, then give the same command again."
        ) from error


@contextmanager
def replacing(path: Path, *, keep_old: bool = False) -> Iterator[Path]:
    """Give a temporary name for a file or a new folder, and move it to `path` once it is on disk.

    A file that was there passes on its permissions. An empty folder that was there is filled.
    With `keep_old`, a file that was there with other content stays, under another name.
    """
    check_writable(path)
    is_folder = path.is_dir()
    if is_folder and not is_empty(path):
        raise RunError(f"{path} is a folder that holds files. Give another name, or an empty folder.")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # On the disk of `path`, as a rename cannot leave its disk. Only we can look into it.
        with TemporaryDirectory(prefix=_TEMPORARY, dir=path if is_folder else path.parent) as scratch:
            draft = Path(scratch) / ("folder" if is_folder else path.name)
            yield draft
            _flush(draft)
            if is_folder:
                _fill(path, draft)
            else:
                _copy_permissions(path, draft)
                if keep_old and path.is_file() and path.stat().st_size and _content(path) != _content(draft):
                    _set_aside(path)
                draft.replace(path)


def check_writable(path: Path) -> None:
    """A rename asks only the folder's permission, so it would replace a file that its owner protected."""
    with writing(path):
        if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise RunError(
                f"{path} is read-only, and was left as it is. Make it writable, or write elsewhere."
            )


def is_temporary(path: Path) -> bool:
    """Whether it is a folder of `replacing`, at work or left by a kill."""
    return bool(re.fullmatch(re.escape(_TEMPORARY) + r"\w{8}", path.name))


def is_empty(folder: Path) -> bool:
    return all(map(is_temporary, folder.iterdir()))


def remove_temporaries(folder: Path) -> None:
    """Clear what kills have left in and under a folder. The caller must hold the folder's lock."""
    for path in list(filter(is_temporary, folder.rglob(f"{_TEMPORARY}*"))):
        remove(path)


def _content(file: Path) -> object:
    """Without the times at which a Word or Excel file was saved."""
    if not zipfile.is_zipfile(file):
        with file.open("rb") as handle:
            return hashlib.file_digest(handle, "sha256").digest()
    try:
        with zipfile.ZipFile(file) as archive:
            return {
                part.filename: part.CRC for part in archive.infolist() if part.filename != "docProps/core.xml"
            }
    except zipfile.BadZipFile:
        return None


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.old-{number}") for number in count(1))
    kept = path.rename(next(name for name in names if not os.path.lexists(name)))
    logger.warning("%s had other content, which is kept as %s.", path, kept)


def _flush(draft: Path) -> None:
    for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with file.open("rb+") as handle:
            os.fsync(handle.fileno())


def _fill(folder: Path, draft: Path) -> None:
    """Windows cannot rename over a folder, and this one may be a mount point or the working directory."""
    if not draft.is_dir():
        raise RunError(f"{folder} is a folder. Give the name of a file.")
    if not is_empty(folder):
        raise RunError(f"Something else has written to {folder} meanwhile. Give a new or empty folder.")
    for entry in sorted(draft.iterdir()):
        entry.rename(folder / entry.name)


def _copy_permissions(old: Path, new: Path) -> None:
    if not old.is_file():
        return
    status = old.stat()
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):  # the group first, since only root may give a file away
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
    shutil.copymode(old, new)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise RunError(f"Cannot read {path}: {error}. Restore it from a copy, or train again.") from error
