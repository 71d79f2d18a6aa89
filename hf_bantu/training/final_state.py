"""What a finished stage keeps beside its weights, so that training can go on from it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor, nn

from hf_bantu.errors import RunError
from hf_bantu.system.files import read_json, write_json

STATE, OPTIMIZER = "state.json", "optimizer.safetensors"


@dataclass(frozen=True)
class FinalState:
    """The counts include those of the trainings that this one continued."""

    steps: int = 0
    passes: float = 0.0
    optim: str | None = None
    moments: dict[str, dict[str, Any]] = field(default_factory=dict)  # the optimiser's, by weight

    def save(self, folder: Path) -> None:
        tensors, numbers = {}, {}
        for weight, moments in self.moments.items():
            for name, value in moments.items():
                if isinstance(value, Tensor):
                    tensors[f"{weight}/{name}"] = value.cpu().clone(memory_format=torch.contiguous_format)
                else:
                    numbers[f"{weight}/{name}"] = value
        folder.mkdir(parents=True, exist_ok=True)
        save_file(tensors, folder / OPTIMIZER)
        counts = {"steps": self.steps, "passes": self.passes}
        write_json(folder / STATE, {**counts, "optim": self.optim, "numbers": numbers})

    @classmethod
    def read(cls, folder: Path) -> "FinalState":
        stored = read_json(folder / STATE)
        try:
            tensors = load((folder / OPTIMIZER).read_bytes())
        except (OSError, SafetensorError) as error:
            raise RunError(f"Cannot read {folder / OPTIMIZER}: {error}. Restore it from a copy.") from error
        moments: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in {**tensors, **stored["numbers"]}.items():
            weight, name = key.split("/")
            moments[weight][name] = value
        return cls(stored["steps"], stored["passes"], stored["optim"], dict(moments))

    def restore(self, optimizer: Any, model: nn.Module) -> None:
        """Give each weight the moments that it ended with."""
        names = {weight: name for name, weight in model.named_parameters()}
        in_order = [names[weight] for group in optimizer.param_groups for weight in group["params"]]
        state = {index: self.moments[name] for index, name in enumerate(in_order) if name in self.moments}
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})


def moments_of(optimizer: Any, model: nn.Module) -> dict[str, dict[str, Any]]:
    return {
        name: optimizer.state[weight]
        for name, weight in model.named_parameters()
        if weight in optimizer.state
    }
