"""Checkpoints in Trainer's format that appear whole or not at all."""

import re
from dataclasses import asdict
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor

from hf_bantu.files import read_json, remove, replacing, write_json
from hf_bantu.training.schedule import Progress

STAGING = "saving"
PROGRESS = "progress.json"
BEST = "best.safetensors"

Weights = dict[str, Tensor]


def list_checkpoints(folder: Path) -> list[Path]:
    """The oldest first."""
    whole = [path for path in folder.glob("checkpoint-*") if re.fullmatch(r"checkpoint-\d+", path.name)]
    return sorted(whole, key=lambda path: int(path.name.removeprefix("checkpoint-")))


def commit_checkpoint(folder: Path, progress: Progress, best: Weights, *, keep: int) -> None:
    """Complete what Trainer has just written under STAGING, and only then let older checkpoints go."""
    name = f"checkpoint-{progress.steps}"
    with replacing(folder / name) as partial:
        (folder / STAGING / name).rename(partial)
        write_json(partial / PROGRESS, asdict(progress))
        save_file(best, partial / BEST)
    for older in list_checkpoints(folder)[:-keep]:
        remove(older)


def read_checkpoint(checkpoint: Path) -> tuple[Progress, Weights]:
    return Progress(**read_json(checkpoint / PROGRESS)), load_file(checkpoint / BEST)
