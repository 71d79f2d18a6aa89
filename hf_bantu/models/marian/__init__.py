"""The Transformer, as a stock `MarianMTModel`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hf_bantu.errors import SettingsError
from hf_bantu.models.defaults import Scale
from hf_bantu.models.family import Base, Fitted, Job, NeuralFamily
from hf_bantu.models.marian.settings import FIXED, SIZES, MarianSettings
from hf_bantu.records import read_manifest
from hf_bantu.system.extras import require
from hf_bantu.translation.engines.engine import Engine

SPAN_EXAMPLES = 0.1


class Marian(NeuralFamily):
    settings = MarianSettings
    exports = True

    def sized(self, size: str, base: Base | None) -> dict[str, Any]:
        if base is None:
            return {**SIZES[size], "span_examples": SPAN_EXAMPLES}
        trained = read_manifest(base.folder).settings
        fixed = {name: trained[name] for name in FIXED}
        # Half the rate, as a transfer's child has. `fixed` is no setting: `defaults` reads it.
        inherited = {
            "learning_rate": trained["learning_rate"] / 2,
            "span_examples": trained.get("span_examples", 0.0),
        }
        return {**SIZES[size], **fixed, **inherited, "fixed": fixed}

    def defaults(self, sized: Mapping[str, Any], scale: Scale) -> dict[str, Any]:
        return {**super().defaults(sized, scale), **sized.get("fixed", {})}

    def check(self, settings: Any, folder: Path) -> None:
        super().check(settings, folder)
        if settings.lora_rank:
            require("lora")

    def check_base(self, settings: Any, base: Base) -> None:
        trained = read_manifest(base.folder).settings
        for name in FIXED:
            if getattr(settings, name) != trained[name]:
                raise SettingsError(
                    f"The model that --init names has {name}={trained[name]}, which training cannot change. "
                    f"Leave out {name}={getattr(settings, name)}."
                )

    def fit(self, job: Job) -> Fitted:
        from hf_bantu.models.marian.fitting import fit

        return fit(job)

    def open(self, folder: Path, device: str) -> Engine:
        from hf_bantu.models.marian.engine import open_engine

        return open_engine(folder).on(device)


FAMILY = Marian()
