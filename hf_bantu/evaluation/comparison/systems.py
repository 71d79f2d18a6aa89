"""What is compared: named systems, each with its translations of one test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hf_bantu.errors import RunError
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.testset import TestSet, translations_file
from hf_bantu.records import Results
from hf_bantu.records.results import Scores


@dataclass(frozen=True)
class Output:
    """What one model, or one seed of a recipe, made of the test set."""

    translations: list[str]
    scores: Scores  # for the figures that the text alone does not give
    seen: np.ndarray  # for each sentence, whether the model is known to have been trained on it
    knows_training: bool  # whether `seen` rests on all of its training text
    seed: int = 1
    seconds: float | None = None
    still_improving: bool = False

    @classmethod
    def read(cls, folder: Path, results: Results, test: TestSet, seed: int = 1) -> Self:
        """From the folder of a run, or of a system that was scored like one."""
        file = translations_file(folder, test.direction)
        translations = file.read_bytes().decode().removesuffix("\n").split("\n")
        if len(translations) != len(test):
            raise RunError(
                f"{file} has {len(translations):,} lines for {len(test):,} test sentences. "
                f"Restore it, or delete {folder} and give the command again."
            )
        fingerprints = Fingerprints.read(folder)
        generating = sum(stage.seconds for stage in results.stages if stage.kind == "generate")
        return cls(
            translations,
            results.scores[str(test.direction)],
            seen=fingerprints.seen(test.sources, *test.references),
            knows_training=fingerprints.is_complete,
            seed=seed,
            seconds=results.training.seconds + generating or None,
            still_improving=any(stage.still_improving for stage in results.stages),
        )


@dataclass(frozen=True)
class System:
    name: str
    description: str
    outputs: list[Output]  # lowest seed first
    recipe: str | None = None  # if its outputs are trainings of one, which other seeds would change

    @property
    def counts_seeds(self) -> bool:
        """A given model or file has no training that could have gone otherwise."""
        return len(self.outputs) > 1 or not self.recipe

    @property
    def still_improving(self) -> bool:
        return any(output.still_improving for output in self.outputs)

    @property
    def is_mostly_fallback(self) -> bool:
        return any(output.scores.is_mostly_fallback for output in self.outputs)

    @property
    def knows_training(self) -> bool:
        return all(output.knows_training for output in self.outputs)


def seen_by_any(systems: Sequence[System]) -> np.ndarray:
    return np.any([output.seen for system in systems for output in system.outputs], axis=0)
