"""Models that others trained: OPUS-MT, NLLB, M2M-100, MADLAD-400 and the T5 family."""

from pathlib import Path
from typing import Any

from hf_bantu.errors import SettingsError
from hf_bantu.models.defaults import Base, LearningRates, Scale
from hf_bantu.models.family import Fitted, ForeignFamily, Job
from hf_bantu.models.pretrained.checkpoint import T5_TYPES, TOKENIZER_FILES, model_type, weight_files
from hf_bantu.models.pretrained.settings import CPU_BATCH_TOKENS, GPU_BATCH_TOKENS, PretrainedSettings
from hf_bantu.records import Json
from hf_bantu.system.files import read_json
from hf_bantu.translation.engines.engine import Engine
from hf_bantu.translation.translator import Translator


class Pretrained(ForeignFamily):
    settings = PretrainedSettings
    # T5's weights are much larger than the others', and so need larger steps.
    learning_rates = LearningRates({"marian": 1e-4, "m2m_100": 5e-5, "t5": 1e-3, "mt5": 1e-3})
    tag_convention = None  # each model has its own, which a stage records as `naming`

    def defaults(
        self, size: str, base: Base | None, optim: str | None, scale: Scale | None
    ) -> dict[str, Any]:
        if base is None:
            raise SettingsError("This recipe fine-tunes a pretrained model. Name one with --init.")
        defaults = super().defaults(size, base, optim, scale)
        if scale:
            most = GPU_BATCH_TOKENS if scale.gpu_gb else CPU_BATCH_TOKENS
            defaults["batch_tokens"] = min(most, defaults["batch_tokens"])
        return {**defaults, "fp16": False} if _is_t5(base) else defaults

    def check_base(self, settings: Any, base: Base) -> None:
        if settings.fp16 and _is_t5(base):
            raise SettingsError("The T5 family overflows in fp16. Leave out fp16=true, or set bf16=true.")

    def fit(self, job: Job) -> Fitted:
        from hf_bantu.models.pretrained.fitting import fit

        return fit(job)

    def open(self, folder: Path, device: str) -> Engine:
        from hf_bantu.models.pretrained.engine import open_engine

        return open_engine(folder).on(device)

    def open_untouched(self, folder: Path, device: str) -> Translator:
        from hf_bantu.models.pretrained.untouched import Untouched

        return Untouched(folder, device)

    def describe(self, folder: Path) -> Json:
        return {"model_type": model_type(folder)}

    def weight_files(self, folder: Path) -> list[Path]:
        return weight_files(folder)

    def files(self, folder: Path) -> list[str]:
        names = ["config.json", "generation_config.json", "model.safetensors", "tokenizer_config.json"]
        if not (folder / "tokenizer_config.json").is_file():
            return names
        return [*names, *TOKENIZER_FILES[read_json(folder / "tokenizer_config.json")["tokenizer_class"]]]


def _is_t5(base: Base) -> bool:
    return base.description.model_type in T5_TYPES


FAMILY = Pretrained()
