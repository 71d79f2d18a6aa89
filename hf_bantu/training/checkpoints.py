"""Checkpoints in Trainer's format that appear whole or not at all."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor, nn
from transformers import TrainerCallback
from transformers.trainer import SCALER_NAME

from hf_bantu.errors import RunError
from hf_bantu.settings import Settings
from hf_bantu.system.files import read_json, remove, replacing, write_json, writing
from hf_bantu.training.progress import Progress

STAGING = "saving"
PROGRESS = "progress.json"
BEST = "best.safetensors"


class Checkpoints(TrainerCallback):
    """A stage's progress and best weights, taken from its last checkpoint if it has one."""

    def __init__(self, folder: Path, settings: Settings, start: Progress) -> None:
        self.folder, self.settings, self.progress = folder, settings, start
        self.best: dict[str, Tensor] = {}
        self.resumed = next(reversed(list_checkpoints(folder)), None)
        if self.resumed:
            self.progress = Progress(**read_json(self.resumed / PROGRESS))
            try:  # not mapped into memory, since Windows and NFS could then not delete the checkpoint
                self.best = load((self.resumed / BEST).read_bytes())
            except (OSError, SafetensorError) as error:
                raise RunError(
                    f"Cannot read {self.resumed / BEST}: {error}. Restore it from a copy, or delete "
                    f"{self.resumed} to train that stage again."
                ) from error

    def forget_loss_scale(self) -> None:
        """Trainer loads fp16's scale even where it has no scaler. A GPU finds it again in a few steps."""
        if self.resumed:
            with writing(self.resumed):
                (self.resumed / SCALER_NAME).unlink(missing_ok=True)

    def keep_best(self, model: nn.Module) -> None:
        trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.best = {name: weight.detach().to("cpu", copy=True) for name, weight in trained.items()}

    def on_save(self, args: Any, *_: Any, model: nn.Module, **__: Any) -> None:  # type: ignore[override]
        """Complete what Trainer has just written under STAGING, and only then let older checkpoints go."""
        self.require_finite_weights(model)
        PartialState().wait_for_everyone()  # each process writes a file
        if not args.should_save:
            return
        name = f"checkpoint-{self.progress.steps}"
        with replacing(self.folder / name) as partial:
            (self.folder / STAGING / name).rename(partial)
            write_json(partial / PROGRESS, asdict(self.progress))
            save_file(self.best, partial / BEST)
        for older in list_checkpoints(self.folder)[: -self.settings.save_total_limit]:
            remove(older)

    def require_finite_weights(self, model: nn.Module) -> None:
        self.require_finite(
            bool(torch.stack([weight.isfinite().all() for weight in model.parameters()]).all())
        )

    def require_finite(self, is_finite: bool) -> None:
        if not is_finite:
            raise RunError(
                f"The loss or the weights are not finite after step {self.progress.steps}. Nothing was "
                f"overwritten: any checkpoint in {self.folder} is intact. Train into a new --output with a "
                f"learning_rate below {self.settings.learning_rate:g}."
            )


def list_checkpoints(folder: Path) -> list[Path]:
    """The oldest first."""
    whole = [path for path in folder.glob("checkpoint-*") if re.fullmatch(r"checkpoint-\d+", path.name)]
    return sorted(whole, key=lambda path: int(path.name.removeprefix("checkpoint-")))
