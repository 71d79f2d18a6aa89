"""All that training knows of a model and its tokenizer."""

from collections.abc import Sequence
from typing import Any, Protocol

from torch import Tensor

from hf_bantu.languages import Direction

Sentences = Sequence[Sequence[int]]


class Learner(Protocol):
    model: Any  # a PreTrainedModel
    positions: int  # the most tokens on either side

    @property
    def runs_in_lanes(self) -> bool:
        """Whether `predict` is the same on two threads at once: it draws only through our own dropout."""
        ...

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]: ...

    def encode_targets(self, texts: Sequence[str], direction: Direction) -> list[list[int]]: ...

    def predict(self, sources: Sentences, targets: Sentences, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """The logits [target tokens, vocabulary], and the ids [target tokens] that they should predict."""
        ...
