"""Sentence pairs as tensors, which is how every network reads them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

Sentences: TypeAlias = Sequence[Sequence[int] | np.ndarray]


class Side(NamedTuple):
    """The sources or the targets. Each tensor is [rows, columns], and is 0 where there is no token."""

    ids: Tensor
    positions: Tensor  # within the sentence
    numbers: Tensor  # of the sentences, from 1

    @classmethod
    def of(cls, sentences: Sentences) -> "Side":
        """One sentence a row."""
        columns = max(map(len, sentences))
        slots = laid_out(sentences, np.arange(len(sentences)) * columns, (len(sentences), columns))
        return cls(*torch.from_numpy(slots))

    @property
    def mask(self) -> Tensor:
        return self.numbers > 0

    def filled(self, filler: int) -> Tensor:
        return self.ids.where(self.mask, filler)

    def to(self, device: torch.device) -> "Side":
        return Side(*(tensor.to(device) for tensor in self))


class Batch(NamedTuple):
    source: Side
    target: Side

    @classmethod
    def of(cls, sources: Sentences, targets: Sentences, device: torch.device | str = "cpu") -> "Batch":
        """One pair a row."""
        return cls(Side.of(sources).to(torch.device(device)), Side.of(targets).to(torch.device(device)))


def laid_out(sentences: Sentences, starts: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A side's three arrays as one. `starts` count the slots row after row."""
    lengths = np.array([len(sentence) for sentence in sentences])
    positions = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    numbers = np.repeat(np.arange(1, len(lengths) + 1), lengths)
    slots = np.zeros((3, shape[0] * shape[1]), np.int64)
    slots[:, np.repeat(starts, lengths) + positions] = np.concatenate(list(sentences)), positions, numbers
    return slots.reshape(3, *shape)
