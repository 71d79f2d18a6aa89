"""All that the runner knows of a model family."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from hf_bantu.errors import SettingsError
from hf_bantu.languages import Direction
from hf_bantu.manifest import Json
from hf_bantu.settings import Settings
from hf_bantu.training.schedule import Budget

if TYPE_CHECKING:
    from datasets import Dataset

FAMILIES = {"marian": "hf_bantu.runner.marian_family"}


@dataclass(frozen=True, kw_only=True)
class Job:
    """One training stage. It holds all the text that the stage may see."""

    train: Mapping[Direction, "Dataset"]
    dev: Mapping[Direction, "Dataset"]
    lineage: Mapping[Direction, "Dataset"]  # training text that a new vocabulary must serve
    watch: list[Direction]  # the dev directions that choose the best checkpoint
    parent: Path | None
    settings: Settings
    budget: Budget
    rate: tuple[float, float]
    seed: int
    started: float  # on time.perf_counter's clock: the budget runs from here
    checkpoints: Path
    logs: Path


class Fitted(Protocol):
    record: Json  # the stage's entry in results.json

    def save(self, folder: Path) -> None: ...


class Family(Protocol):
    def fit(self, job: Job) -> Fitted: ...


def find_family(name: str) -> Family:
    if name not in FAMILIES:
        raise SettingsError(f"There is no model family {name!r}. Choose from {', '.join(FAMILIES)}.")
    return cast(Family, import_module(FAMILIES[name]))
