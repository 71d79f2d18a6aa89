"""A Marian model with its vocabulary."""

from pathlib import Path

import torch
from torch import Tensor

from hf_bantu.batch import Batch, Sentences
from hf_bantu.languages import Direction
from hf_bantu.models.marian.model import open_model
from hf_bantu.models.marian.packed import predict, predict_slots
from hf_bantu.models.marian.search import can_follow, search
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engine import Translation
from hf_bantu.translation.transformers_engine import TaggedEngine


class MarianEngine(TaggedEngine):
    @property
    def runs_in_lanes(self) -> bool:
        return not self.model.config.attention_dropout

    def predict(self, batch: Batch, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        if self.model.training:
            self.model.config.dropout = dropout  # so that the saved model says what it last trained with
        return predict(self.model, batch, dropout)

    def predict_slots(self, batch: Batch, dropout: Tensor, compiled: bool) -> Tensor:
        return predict_slots(self.model, batch, dropout, compiled)

    @torch.inference_mode()
    def _generate(self, sources: Sentences, direction: Direction, beams: int | None) -> list[Translation]:
        config = self.model.generation_config
        if not can_follow(config):
            return super()._generate(sources, direction, beams)
        limits = [self.output_limit(len(source)) for source in sources]
        outputs, scores = search(self.model.eval(), sources, limits, beams or config.num_beams or 1)
        return list(map(Translation, self.decode(outputs), scores))


def open_engine(folder: Path) -> MarianEngine:
    return MarianEngine(open_model(folder), Vocabulary.open(folder))
