"""A run's folder belongs to one request, and to one process at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hf_bantu.errors import FolderInUseError, RunError
from hf_bantu.records import MANIFEST, Json, Manifest, is_finished, read_manifest
from hf_bantu.records.differences import differences, other_release
from hf_bantu.records.manifest import RequestRecord
from hf_bantu.system.files import is_temporary, remove, remove_temporaries, writing

CHECKPOINTS = "checkpoints"
STAGE_RECORD = "stage.json"


def stored_manifest(output: Path, request: RequestRecord) -> Manifest | None:
    """The manifest of an earlier start of this very request, or None if the folder is free."""
    if (output / MANIFEST).exists():
        manifest = read_manifest(output)
        if changes := list(differences(_compared(manifest.request), _compared(request))):
            raise RunError(
                f"{output} holds a run with other settings or data: {'; '.join(changes[:5])}. "
                "Give the original command to resume it, or choose another --output."
                + other_release(manifest)
            )
        return manifest
    ours = {CHECKPOINTS, MANIFEST}
    if output.is_file() or any(path.name not in ours and path.name[0] != "." for path in output.glob("*")):
        raise RunError(f"{output} holds files that are not a run's. Choose a new or empty --output.")
    if not (output / MANIFEST).exists() and any(
        path.name != "lock" for path in output.glob(f"{CHECKPOINTS}/*")
    ):
        raise RunError(f"{output} holds checkpoints without a {MANIFEST}. Choose a new or empty --output.")
    return None


@contextmanager
def claim(output: Path) -> Iterator[None]:
    """Hold the folder. The system frees the lock when the process ends, however it ends."""
    lock = FileLock(output / CHECKPOINTS / "lock", timeout=0)
    with writing(output):
        (output / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise FolderInUseError(
                f"Another run is using {output}. Wait for it, or choose another --output."
            ) from None
    try:
        remove_temporaries(output)
        yield
    finally:
        lock.release()
        discard_checkpoints(output)


def discard_checkpoints(output: Path) -> None:
    """Delete what a finished run wrote there, and nothing else."""
    if not is_finished(output):
        return
    checkpoints = output / CHECKPOINTS
    with suppress(OSError):  # the folder may be read-only, or hold other files
        for path in list(checkpoints.iterdir()):
            if re.fullmatch(r"stage-\d+", path.name):
                discard_stage(path)
            elif re.fullmatch(r"stage-\d+-model", path.name) and (path / STAGE_RECORD).is_file():
                remove(path)
        (checkpoints / "lock").unlink(missing_ok=True)
        checkpoints.rmdir()


def discard_stage(folder: Path) -> None:
    for path in list(folder.glob("*")):
        if re.fullmatch(r"checkpoint-\d+|saving|chunk-\d+\.json", path.name) or is_temporary(path):
            remove(path)
    with suppress(OSError):
        folder.rmdir()


def _compared(request: RequestRecord) -> Json:
    """A model is known by its hash or revision; what its licence allows may be read better by now."""
    terms = {"licence", "terms", "phrasebook", "spells_names"}
    return request.model_dump(exclude={"init": terms, "teacher": terms})
