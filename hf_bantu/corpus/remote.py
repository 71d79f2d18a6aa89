"""Sources that are not on this disk: `hf:` and `opus:`, fetched once and then read like any folder."""

import json
import logging
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from hf_bantu.corpus.bitext import Source
from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)

_ORIGIN = ".source.json"


def cached(spec: str, download: Callable[[Path], Source]) -> tuple[Path, Source]:
    """The folder of a source's files. It is never refreshed, so a run that resumes finds the same text."""
    from huggingface_hub import constants

    folder = Path(constants.HF_ASSETS_CACHE) / "hf_bantu" / quote(spec, safe="")
    try:
        if not (folder / _ORIGIN).exists():
            logger.info(f"Downloading {spec}")
            _fill(folder, download)
        origin = Source(**json.loads((folder / _ORIGIN).read_text(encoding="utf-8")))
    except OSError as error:
        raise DataError(f"Cannot keep {spec} in {folder}: {error}. Make room, or set HF_HOME.") from error
    logger.info(f"Reading {origin.pinned} from {folder}")
    return folder, origin


def _fill(folder: Path, download: Callable[[Path], Source]) -> None:
    """A download that breaks leaves nothing, as the folder gets its name last."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()
        origin = download(draft)
        (draft / _ORIGIN).write_text(json.dumps(asdict(origin)), encoding="utf-8")
        if not (folder / _ORIGIN).exists():  # else a run beside this one was quicker
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
