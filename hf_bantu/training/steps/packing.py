"""Any batch as tensors of one shape, in which several pairs share a row."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from hf_bantu.batch import Batch, Sentences, Side, laid_out


def packed(sources: Sentences, targets: Sentences, rows: int, columns: int) -> Iterator[Tensor]:
    """As many [2 sides, 3, rows, columns] as the pairs need. A pair has the same row on both sides."""
    starts = _starts(
        [(len(source), len(target)) for source, target in zip(sources, targets, strict=True)], columns
    )
    pieces = starts.max() // (rows * columns) + 1
    shape = (pieces * rows, columns)
    slots = np.stack([laid_out(sources, starts[:, 0], shape), laid_out(targets, starts[:, 1], shape)])
    return (piece.contiguous() for piece in torch.from_numpy(slots).split(rows, 2))


def as_batch(slots: Tensor) -> Batch:
    """Views of one of those tensors."""
    return Batch(Side(*slots[0]), Side(*slots[1]))


def _starts(lengths: list[tuple[int, int]], columns: int) -> np.ndarray:
    """The first slot of each pair on each side. A batch's pairs are alike in length, so any order does."""
    starts, row, source_end, target_end = [], 0, 0, 0
    for source, target in lengths:
        if max(source_end + source, target_end + target) > columns:
            row, source_end, target_end = row + 1, 0, 0
        starts.append((row * columns + source_end, row * columns + target_end))
        source_end, target_end = source_end + source, target_end + target
    return np.array(starts)
