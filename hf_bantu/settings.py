"""Everything that `--set` changes, under its transformers name where it has one. See docs/settings.md."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic import NonNegativeFloat as NonNegative
from pydantic import PositiveFloat as Positive
from pydantic import PositiveInt as Count

from hf_bantu.errors import SettingsError

Share = Annotated[float, Field(ge=0, lt=1)]


class Architecture(BaseModel):
    """The part of the settings that goes to `MarianConfig`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    d_model: Count = 256
    encoder_layers: Count = 6
    decoder_layers: Count = 6
    encoder_attention_heads: Count = 8
    decoder_attention_heads: Count = 8
    encoder_ffn_dim: Count = 1024
    decoder_ffn_dim: Count = 1024
    activation_function: Literal["relu", "gelu", "swish"] = "relu"
    max_position_embeddings: Annotated[int, Field(ge=16)] = 512
    init_std: Positive = 0.02

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.encoder_attention_heads != self.decoder_attention_heads:
            raise ValueError("set encoder_attention_heads and decoder_attention_heads alike, as export needs")
        if self.d_model % self.encoder_attention_heads:
            raise ValueError(
                f"d_model must be a multiple of the {self.encoder_attention_heads} attention heads"
            )
        return self


class TrainerSettings(BaseModel):
    """The part that goes to `Seq2SeqTrainingArguments` as it is."""

    learning_rate: Positive = 2e-3
    weight_decay: NonNegative = 0.1
    adam_beta1: Share = 0.9
    adam_beta2: Share = 0.98
    adam_epsilon: Positive = 1e-8
    max_grad_norm: NonNegative = 1.0
    logging_steps: Count = 50
    report_to: list[str] = []
    run_name: str | None = None
    use_cpu: bool = False
    bf16: bool = False
    fp16: bool = False
    full_determinism: bool = False

    @field_validator("report_to", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        return [name for name in names.split(",") if name != "none"] if isinstance(names, str) else names


class Settings(Architecture, TrainerSettings):
    vocab_size: Annotated[int, Field(ge=258)] = 8000
    temperature: Positive = 3.0
    short_first: bool = True
    batch_tokens: Count = 4000
    per_device_train_batch_size: Count | None = None
    gradient_accumulation_steps: Count = 1

    optim: str = "muon"
    lr_scheduler_type: Literal["linear", "cosine", "constant", "inverse_sqrt", "reduce_lr_on_plateau"] = (
        "linear"
    )
    warmup_steps: NonNegative = 0.08
    label_smoothing_factor: Share = 0.1
    dropout: Share | Literal["auto"] = "auto"
    attention_dropout: Share = 0.0
    activation_dropout: Share = 0.0

    eval_steps: Count | None = None
    save_steps: Count | None = None
    save_total_limit: Count = 1
    metric_for_best_model: Literal["accuracy", "loss", "bleu", "chrf"] = "accuracy"
    early_stopping_patience: Count | None = None

    num_beams: Count = 4
    length_penalty: float = 1.2
    both_ways: bool = False
    threads: Count | None = None
    disable_tqdm: bool = False

    def part(self, kind: type[BaseModel]) -> dict[str, Any]:
        return self.model_dump(include=set(kind.model_fields))


_OTHER_NAMES = {
    "max_steps": "--steps",
    "num_train_epochs": "--steps or --minutes",
    "seed": "--seed",
    "output_dir": "--output",
    "warmup_ratio": "warmup_steps, with a share below 1",
}


def make_settings(values: Mapping[str, Any]) -> Settings:
    """Settings from values, which may be text as it was typed."""
    for name in sorted(values.keys() - Settings.model_fields.keys()):
        close = _OTHER_NAMES.get(name) or " or ".join(difflib.get_close_matches(name, Settings.model_fields))
        hint = f" Did you mean {close}?" if close else ""
        raise SettingsError(
            f"There is no setting {name!r}.{hint} Choose from {', '.join(sorted(Settings.model_fields))}."
        )
    try:
        return Settings(**values)
    except ValidationError as error:
        first = error.errors()[0]
        which = f"{first['loc'][0]}={first['input']}" if first["loc"] else "The architecture"
        raise SettingsError(f"{which} is not valid: {first['msg'].removeprefix('Value error, ')}.") from None
