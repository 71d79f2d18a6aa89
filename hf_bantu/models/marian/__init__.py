"""The Transformer, as a stock `MarianMTModel`."""

from pathlib import Path
from typing import Any

from hf_bantu.models.defaults import Base, LearningRates, Scale
from hf_bantu.models.family import Fitted, Job, NeuralFamily
from hf_bantu.models.marian.settings import SIZES, Architecture, MarianSettings
from hf_bantu.translation.engines.engine import Engine

SPAN_EXAMPLES = 0.1


class Marian(NeuralFamily):
    settings = MarianSettings
    sizes = SIZES
    # AdamW learns nothing at the largest size's rate. A base's rate is halved, as a transfer's child has it.
    learning_rates = LearningRates(
        {"thesis": 4e-3, "small": 6e-3, "tiny": 1e-2}, most_without_muon={"thesis": 1e-3}, share_of_base=0.5
    )
    fixed = (*Architecture.model_fields, "vocab_size")
    exports = True

    def defaults(
        self, size: str, base: Base | None, optim: str | None, scale: Scale | None
    ) -> dict[str, Any]:
        span_examples = base.settings["span_examples"] if base else SPAN_EXAMPLES
        return {**super().defaults(size, base, optim, scale), "span_examples": span_examples}

    def fit(self, job: Job) -> Fitted:
        from hf_bantu.models.marian.fitting import fit

        return fit(job)

    def open(self, folder: Path, device: str) -> Engine:
        from hf_bantu.models.marian.engine import open_engine

        return open_engine(folder).on(device)


FAMILY = Marian()
