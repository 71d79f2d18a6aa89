"""Recurrent encoder-decoders: with one fixed vector, or with additive, global or local attention."""

from pathlib import Path

from hf_bantu.models.defaults import LearningRates
from hf_bantu.models.family import Fitted, Job, NeuralFamily
from hf_bantu.models.recurrent.settings import SIZES, Architecture, RecurrentSettings
from hf_bantu.translation.engines.engine import Engine


class Recurrent(NeuralFamily):
    settings = RecurrentSettings
    sizes = SIZES
    learning_rates = LearningRates({"thesis": 3e-3, "small": 1.2e-2, "tiny": 2e-2})
    fixed = tuple(Architecture.model_fields)

    def fit(self, job: Job) -> Fitted:
        from hf_bantu.models.recurrent.fitting import fit

        return fit(job)

    def open(self, folder: Path, device: str) -> Engine:
        from hf_bantu.models.recurrent.engine import open_engine

        return open_engine(folder).on(device)


FAMILY = Recurrent()
