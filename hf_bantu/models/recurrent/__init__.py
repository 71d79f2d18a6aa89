"""Recurrent encoder-decoders: with one fixed vector, or with additive, global or local attention."""

from pathlib import Path
from typing import Any

from hf_bantu.errors import SettingsError
from hf_bantu.models.family import Base, Fitted, Job, NeuralFamily
from hf_bantu.models.recurrent.settings import SIZES, Architecture, RecurrentSettings
from hf_bantu.records import read_manifest
from hf_bantu.translation.engines.engine import Engine


class Recurrent(NeuralFamily):
    settings = RecurrentSettings

    def sized(self, size: str, base: Base | None) -> dict[str, Any]:
        if not base:
            return SIZES[size]
        saved = read_manifest(base.folder).settings
        return {**SIZES[size], **{name: saved[name] for name in Architecture.model_fields}}

    def check_base(self, settings: Any, base: Base) -> None:
        saved = read_manifest(base.folder).settings
        names = [name for name in Architecture.model_fields if getattr(settings, name) != saved[name]]
        if own := " ".join(f"{name}={saved[name]}" for name in names):
            raise SettingsError(
                f"The model that --init names has {own}, and further training cannot change that. "
                f"Give --set {own}, or leave out --init."
            )

    def fit(self, job: Job) -> Fitted:
        from hf_bantu.models.recurrent.fitting import fit

        return fit(job)

    def open(self, folder: Path, device: str) -> Engine:
        from hf_bantu.models.recurrent.engine import open_engine

        return open_engine(folder).on(device)


FAMILY = Recurrent()
