"""Is a run's model the one that was saved?"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from safetensors import SafetensorError, safe_open

from hf_bantu.errors import RunError
from hf_bantu.records.manifest import FileDigest
from hf_bantu.system.files import read_json

EDITABLE = "generation_config.json"
CURE = "Restore it from a copy, or train again."


def sha256_of(file: Path) -> str:
    with file.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def digests(folder: Path, names: Iterable[str]) -> dict[str, FileDigest]:
    return {
        name: FileDigest(bytes=(folder / name).stat().st_size, sha256=sha256_of(folder / name))
        for name in names
        if Path(name).name != EDITABLE
    }


def check_files(folder: Path, names: Iterable[str], saved: Mapping[str, FileDigest]) -> None:
    """A file with no saved digest must at least be whole."""
    names = list(dict.fromkeys([*names, *saved]))
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise RunError(f"{folder} lacks {', '.join(missing)}. {CURE}")
    for name in names:
        try:
            if name in saved:
                _check_unchanged(folder / name, saved[name])
            else:
                _check_whole(folder / name)
        except (OSError, SafetensorError) as error:
            raise RunError(f"Cannot read {folder / name}: {error}. {CURE}") from error


def _check_unchanged(file: Path, saved: FileDigest) -> None:
    if (size := file.stat().st_size) != saved.bytes:
        fault = f"it has {size:,} bytes, not {saved.bytes:,}"
    elif sha256_of(file) != saved.sha256:
        fault = "its SHA-256 is not the manifest's"
    else:
        return
    raise RunError(f"{file} is not the file that this run saved: {fault}. {CURE}")


def _check_whole(file: Path) -> None:
    if file.suffix == ".json" and not isinstance(read_json(file), dict | list):
        raise RunError(f"{file} holds no settings. {CURE}")
    if file.suffix == ".safetensors":
        with safe_open(file, "numpy"):  # which checks the header against the file's length
            pass
