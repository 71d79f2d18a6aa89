"""Fingerprints of a model's training text, by which a test set is checked against it.

They stay on the user's machine: whoever has them can test whether a sentence was trained on.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from hf_bantu.corpus.text import key
from hf_bantu.errors import RunError
from hf_bantu.system.files import replacing

FINGERPRINTS = "training-text.fingerprints"


def _keys(sentences: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(key, sentences), np.uint64)


@dataclass(frozen=True, eq=False)
class Fingerprints:
    keys: np.ndarray  # eight bytes for each sentence, whatever its language, case and punctuation
    is_complete: bool  # false if the model, or one that it builds on, learnt from text that is not known

    @classmethod
    def of(cls, sentences: Iterable[str]) -> Self:
        keys = np.unique(_keys(sentences))
        return cls(keys[keys != 0], is_complete=True)

    @classmethod
    def unknown(cls) -> Self:
        return cls(_keys([]), is_complete=False)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Those of a model's folder. A pretrained, pushed or exported model, or an older run, has none."""
        path = folder / FINGERPRINTS
        if not path.is_file():
            return cls.unknown()
        try:
            with safe_open(path, "numpy") as file:
                return cls(file.get_tensor("keys"), bool(file.get_tensor("is_complete").all()))
        except (OSError, SafetensorError) as error:
            raise RunError(
                f"Cannot read {path}: {error}. Restore it from a copy, or delete it to do without the check."
            ) from error

    def write(self, folder: Path) -> None:
        with replacing(folder / FINGERPRINTS) as unfinished:
            save_file({"keys": self.keys, "is_complete": np.array([self.is_complete])}, unfinished)

    @property
    def is_unknown(self) -> bool:
        return not self.is_complete and not len(self.keys)

    def __or__(self, other: "Fingerprints") -> "Fingerprints":
        return Fingerprints(np.union1d(self.keys, other.keys), self.is_complete and other.is_complete)

    def seen(self, *columns: Iterable[str]) -> np.ndarray:
        """For each row of the columns, whether any of its sentences was trained on."""
        return np.any([np.isin(_keys(column), self.keys) for column in columns], axis=0)

    def among(self, *columns: Iterable[str]) -> "Fingerprints":
        """Only as much as `seen` needs for these columns."""
        return Fingerprints(np.intersect1d(self.keys, _keys(chain(*columns))), self.is_complete)
