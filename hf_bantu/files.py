"""Writing that survives a kill or a full disk: a file is whole or absent."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from hf_bantu.errors import RunError

PARTIAL = ".partial"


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
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary name for a file or a new folder, and move it to `path` once it is on disk."""
    partial = path.with_name(path.name + PARTIAL)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        remove(partial)
        try:
            yield partial
            for file in filter(Path.is_file, [partial, *partial.rglob("*")]):
                with file.open("rb+") as handle:
                    os.fsync(handle.fileno())
            partial.replace(path)
        finally:
            remove(partial)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise RunError(f"Cannot read {path}: {error}. Restore it from a copy, or train again.") from error
