"""A Marian model with its vocabulary."""

from pathlib import Path
from typing import Any

from torch import LongTensor, Tensor
from transformers import DynamicCache, EncoderDecoderCache

from hf_bantu.languages import Direction
from hf_bantu.models.marian.model import open_model
from hf_bantu.models.marian.packed import predict
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training.learner import Sentences
from hf_bantu.translation.transformers_engine import TaggedEngine


class MarianEngine(TaggedEngine):
    @property
    def runs_in_lanes(self) -> bool:
        return not self.model.config.attention_dropout

    def predict(self, sources: Sentences, targets: Sentences, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        if self.model.training:
            self.model.config.dropout = dropout  # so that the saved model says what it last trained with
        return predict(self.model, sources, targets, dropout)

    def generation_options(self, direction: Direction) -> dict[str, Any]:
        cache = _BeamCache(DynamicCache(), DynamicCache())
        return {**super().generation_options(direction), "cache": cache}


class _BeamCache(EncoderDecoderCache):
    def reorder_cache(self, beam_idx: LongTensor) -> None:
        """The beams of a sentence have the same source, so its keys and values need not be moved."""
        self.self_attention_cache.reorder_cache(beam_idx)


def open_engine(folder: Path) -> MarianEngine:
    return MarianEngine(open_model(folder), Vocabulary.open(folder))
