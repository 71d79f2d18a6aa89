"""A recurrent model with its vocabulary."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from torch import Tensor

from hf_bantu.batch import Batch
from hf_bantu.errors import RunError
from hf_bantu.models.recurrent.config import RecurrentConfig
from hf_bantu.models.recurrent.model import RecurrentModel
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engines.transformers_engine import IGNORED, TaggedEngine


class RecurrentEngine(TaggedEngine):
    def predict(self, batch: Batch, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        if self.model.training:
            self.model.config.dropout = dropout
        labels = batch.target.filled(IGNORED)
        return self.model.real_logits(**self.inputs(batch.source), labels=labels), labels[labels != IGNORED]


def new_engine(vocabulary: Vocabulary, **architecture: Any) -> RecurrentEngine:
    ids = {name: id_ for name, id_ in vocabulary.special_ids.items() if name != "forced_eos_token_id"}
    config = RecurrentConfig(vocab_size=len(vocabulary), **ids, **architecture)
    return RecurrentEngine(RecurrentModel(config), vocabulary)


def open_engine(folder: Path) -> RecurrentEngine:
    try:
        loaded: Any = RecurrentModel.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, output_loading_info=True
        )
    except (OSError, RuntimeError, SafetensorError) as error:
        raise RunError(f"Cannot open the model in {folder}: {error}. Restore it from a copy.") from error
    model, report = loaded
    if report["missing_keys"] or report["unexpected_keys"]:
        raise RunError(f"The weights in {folder} are not those of its config.json. Restore it from a copy.")
    return RecurrentEngine(model, Vocabulary.open(folder))
