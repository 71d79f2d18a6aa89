"""Everything that `--set` changes, under its transformers name where it has one. See docs/settings.md."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic import NonNegativeFloat as NonNegative
from pydantic import PositiveFloat as Positive
from pydantic import PositiveInt as Count

from hf_bantu.errors import SettingsError
from hf_bantu.system.devices import DeviceName

Share = Annotated[float, Field(ge=0, lt=1)]
VocabularySize = Annotated[int, Field(ge=258)]
Kind = TypeVar("Kind", bound="CommonSettings")


# Marks a setting that says how this machine runs the training. A resumed run may change it.
OF_MACHINE = "of the machine"


class CommonSettings(BaseModel):
    """What every model family has."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    num_beams: Count = 4
    both_ways: bool = False
    rounds: Count = 1
    synthetic_ratio: Positive = 1.0
    scoring_engine: Literal["transformers", "ctranslate2"] = "transformers"
    use_cpu: bool = False
    device: Annotated[DeviceName, OF_MACHINE] = "auto"
    threads: Annotated[Count | None, OF_MACHINE] = None
    disable_tqdm: Annotated[bool, OF_MACHINE] = False

    @classmethod
    def machine_names(cls) -> set[str]:
        return {name for name, field in cls.model_fields.items() if OF_MACHINE in field.metadata}

    @property
    def wanted_device(self) -> str:
        return "cpu" if self.use_cpu else self.device

    def without_machine(self) -> dict[str, Any]:
        """The settings that decide the result."""
        return self.model_dump(exclude=self.machine_names())

    def resumed(self, stored: Mapping[str, Any], *, keeps_half: bool = False) -> Self:
        """The settings that a run started with, whatever the defaults are today, on this one's device."""
        here = self.model_dump(include={"use_cpu", *self.machine_names()})
        # Half precision may have been another device's. A CPU that emulates it is many times slower.
        if self.use_cpu and not (stored.get("use_cpu") and keeps_half):
            here |= {"bf16": False, "fp16": False}
        return make_settings(type(self), {**stored, **here})

    def part(self, kind: type[BaseModel]) -> dict[str, Any]:
        return self.model_dump(include=set(kind.model_fields))


class TrainerSettings(BaseModel):
    """The part that goes to `Seq2SeqTrainingArguments` as it is."""

    learning_rate: Positive
    weight_decay: NonNegative = 0.1
    adam_beta1: Share = 0.9
    adam_beta2: Share = 0.98
    adam_epsilon: Positive = 1e-8
    max_grad_norm: NonNegative = 1.0
    logging_steps: Count = 50
    report_to: list[str] = []
    run_name: str | None = None
    bf16: bool = False
    fp16: bool = False
    full_determinism: bool = False

    @field_validator("report_to", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        return [name for name in names.split(",") if name != "none"] if isinstance(names, str) else names


class Settings(CommonSettings, TrainerSettings):
    """What every neural family has."""

    temperature: Positive = 3.0
    short_first: bool = True
    hide_names: bool = True
    span_examples: Share = 0.0
    batch_tokens: Count = 4000
    per_device_train_batch_size: Count | None = None
    gradient_accumulation_steps: Count = 1

    optim: str = "muon"
    cuda_graph: Annotated[bool, OF_MACHINE] = False
    torch_compile: Annotated[bool, OF_MACHINE] = False
    lr_scheduler_type: Literal[
        "linear", "cosine", "constant", "inverse_sqrt", "reduce_lr_on_plateau", "warmup_stable_decay"
    ] = "linear"
    warmup_steps: NonNegative = 0.08
    label_smoothing_factor: Share = 0.1
    dropout: Share | Literal["auto"] = "auto"

    eval_steps: Count | None = None
    save_steps: Count | None = None
    save_minutes: Annotated[Positive, OF_MACHINE] = 1.0
    save_total_limit: Count = 1
    metric_for_best_model: Literal["accuracy", "loss", "bleu", "chrf"] = "accuracy"
    early_stopping_patience: Count | None = None
    latest_stall_step: Count | None = None

    length_penalty: float = 1.2


_OTHER_NAMES = {
    "max_steps": "--steps",
    "num_train_epochs": "--steps or --minutes",
    "seed": "--seed",
    "output_dir": "--output",
    "warmup_ratio": "warmup_steps, with a share below 1",
}


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in sorted(set(names) - set(known)):
        close = _OTHER_NAMES.get(name) or " or ".join(difflib.get_close_matches(name, known))
        hint = f" Did you mean {close}?" if close else ""
        raise SettingsError(f"There is no setting {name!r}.{hint} Choose from {', '.join(sorted(known))}.")


def make_settings(kind: type[Kind], values: Mapping[str, Any]) -> Kind:
    """Settings from those of the values that the kind has. They may be text as it was typed."""
    try:
        return kind(**{name: value for name, value in values.items() if name in kind.model_fields})
    except ValidationError as error:
        first = error.errors()[0]
        which = f"{first['loc'][0]}={first['input']}" if first["loc"] else "The architecture"
        raise SettingsError(f"{which} is not valid: {first['msg'].removeprefix('Value error, ')}.") from None
