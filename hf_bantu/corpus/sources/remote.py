"""Sources that are not on this disk: fetched once, and then read from the cache."""

import hashlib
import json
import logging
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from hf_bantu.corpus.bitext import Source
from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)

_ORIGIN = ".source.json"
_ALREADY_WHOLE = 416  # the answer to asking for the bytes after a file's last


def cached(spec: str, fill: Callable[[Path], Source]) -> tuple[Path, Source]:
    """The folder of a source's files. It is never refreshed, so a run that resumes finds the same text."""
    folder = cache_folder() / quote(spec, safe="")
    try:
        if not (folder / _ORIGIN).exists():
            logger.info(f"Downloading {spec}")
            _fill(folder, fill)
        origin = Source(**json.loads((folder / _ORIGIN).read_text(encoding="utf-8")))
    except OSError as error:
        raise DataError(f"Cannot keep {spec} in {folder}: {error}. Make room, or set HF_HOME.") from error
    logger.info(f"Reading {origin.pinned} from {folder}")
    return folder, origin


def download(url: str, path: Path, headers: dict[str, str] | None = None) -> None:
    """With progress and retries. What a broken download got is kept, so `url` must name one fixed version."""
    from filelock import FileLock
    from huggingface_hub.file_download import http_get
    from tqdm import tqdm

    begun = cache_folder() / ".unfinished" / hashlib.sha256(url.encode()).hexdigest()
    begun.parent.mkdir(parents=True, exist_ok=True)
    bar: Any = partial(tqdm, disable=not logger.isEnabledFor(logging.INFO))
    get = partial(http_get, url, headers=headers, displayed_filename=path.name, tqdm_class=bar)
    with FileLock(begun.with_suffix(".lock")):
        with begun.open("ab") as file:
            try:
                get(file, resume_size=file.tell())
            except OSError as error:
                if status_of(error) != _ALREADY_WHOLE:
                    raise
                file.seek(0)
                file.truncate()
                get(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        begun.replace(path)


def status_of(error: BaseException | None) -> int | None:
    """The HTTP status behind an error, if there is one."""
    return getattr(getattr(error, "response", None), "status_code", None)


def cache_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE) / "hf_bantu"


def _fill(folder: Path, fill: Callable[[Path], Source]) -> None:
    """A download that breaks is never read, as the folder gets its name last."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()
        origin = fill(draft)
        (draft / _ORIGIN).write_text(json.dumps(asdict(origin)), encoding="utf-8")
        if not (folder / _ORIGIN).exists():  # else a run beside this one was quicker
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
