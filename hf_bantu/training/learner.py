"""All that training knows of a model and its tokenizer."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from torch import Tensor

from hf_bantu.batch import Batch
from hf_bantu.languages import Direction


class Learner(Protocol):
    model: Any  # a PreTrainedModel
    positions: int  # the most tokens on either side

    @property
    def runs_in_lanes(self) -> bool:
        """Whether `predict` is the same on two threads at once: it draws only through our own dropout."""
        ...

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]: ...

    def encode_targets(self, texts: Sequence[str], direction: Direction) -> list[list[int]]: ...

    def predict(self, batch: Batch, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """For one pair a row: the logits [target tokens, vocabulary], and the ids that they should give."""
        ...


@runtime_checkable
class FixedShapeLearner(Learner, Protocol):
    def predict_slots(self, batch: Batch, dropout: Tensor, compiled: bool) -> Tensor:
        """For pairs that share rows: the logits [rows * columns, vocabulary]. It reads no tensor's value."""
        ...
