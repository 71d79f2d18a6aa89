"""The settings that follow from the size, the base model, the amount of text, the budget and the device."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hf_bantu.languages import Direction
from hf_bantu.records.manifest import BaseRecord

SIZES = ("thesis", "small", "tiny")
WITHOUT_BUDGET = {
    "lr_scheduler_type": "warmup_stable_decay",
    "warmup_steps": 100,
    "early_stopping_patience": 3,
}
CPU_BATCH_TOKENS = 3000  # for twelve minutes
# What the thesis's size needs before it is chosen. Its step costs a CPU about six times that of `small`.
THESIS_CHARACTERS, THESIS_STEPS, THESIS_CORE_MINUTES = 2_000_000, 20_000, 600
GPU_BATCH_TOKENS, GPU_BATCH_TOKENS_PER_GB = 16_000, 1000


@dataclass(frozen=True)
class Base:
    """The model that `--init` or `--teacher` names."""

    folder: Path
    family: str
    description: BaseRecord  # for the manifest, so it holds no path
    directions: Sequence[Direction] = ()  # of a run of ours
    settings: Mapping[str, Any] = field(default_factory=dict)  # likewise


@dataclass(frozen=True, kw_only=True)
class Scale:
    characters: int  # on both sides of all the training pairs
    steps: int | None
    minutes: float | None
    gpu_gb: float | None = None
    precision: str | None = None  # "bf16" or "fp16", if the device is faster in it


@dataclass(frozen=True)
class LearningRates:
    """What a family knows of its learning rate."""

    usual: Mapping[str, float]  # by size, or by the `model_type` of a pretrained model
    most_without_muon: Mapping[str, float] = field(default_factory=dict)  # by size
    share_of_base: float | None = None  # of the rate of the run that training starts from


def learning_rate(rates: LearningRates, size: str, base: Base | None, optim: str | None) -> float:
    """The peak rate, unless a recipe or `--set` gives one. Each stage's schedule takes shares of it."""
    if base and rates.share_of_base:
        rate = rates.share_of_base * base.settings["learning_rate"]
    else:
        rate = rates.usual[(base and base.description.model_type) or size]
    return rate if optim in (None, "muon") else min(rate, rates.most_without_muon.get(size, rate))


def neural_defaults(sized: Mapping[str, Any], scale: Scale) -> dict[str, Any]:
    """A `vocab_size` in `sized` is the largest allowed."""
    # Little text cannot teach many subwords, nor fill many large batches.
    amount = math.sqrt(scale.characters)
    defaults = {
        **({} if scale.steps or scale.minutes else WITHOUT_BUDGET),
        **({scale.precision: True} if scale.precision else {}),
        "batch_tokens": round(min(_largest_batch(scale), max(256, 3 * amount))),
        **sized,
    }
    if "vocab_size" in sized:
        defaults["vocab_size"] = min(sized["vocab_size"], 258 + round(amount))
    return defaults


def choose_size(
    *, device: str, cores: int, characters: int, steps: int | None, minutes: float | None
) -> tuple[str, str]:
    """The size that is likely to translate best, and why. `characters` are as in `Scale`."""
    if characters < THESIS_CHARACTERS:
        return "small", "there is too little text for a larger model"
    if device == "cuda":
        return "thesis", "there is a GPU, and text enough"
    if (steps or 0) >= THESIS_STEPS or (minutes or 0) * cores >= THESIS_CORE_MINUTES:
        return "thesis", "the budget is long enough for it, even without a CUDA GPU"
    return "small", "without a CUDA GPU, it learns more in the same time"


def _largest_batch(scale: Scale) -> float:
    if scale.gpu_gb:
        return min(GPU_BATCH_TOKENS, scale.gpu_gb * GPU_BATCH_TOKENS_PER_GB)
    # A short run needs its steps more than it needs a steady gradient.
    return CPU_BATCH_TOKENS * min(2.5, max(0.4, math.sqrt((scale.minutes or 12) / 12)))
