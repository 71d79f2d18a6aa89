"""What a model family gives the rest of the package, and what it is given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import getfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hf_bantu.errors import RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models.defaults import Base, LearningRates, Scale, learning_rate, neural_defaults
from hf_bantu.records import Json
from hf_bantu.settings import CommonSettings, Settings
from hf_bantu.system.extras import require
from hf_bantu.system.files import read_json
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training.schedule import Budget
from hf_bantu.translation.engines.engine import Engine

if TYPE_CHECKING:
    from datasets import Dataset

    from hf_bantu.translation.translator import Translator


@dataclass(frozen=True, kw_only=True)
class Job:
    """One training stage. It holds all the text that the stage may see."""

    train: Mapping[Direction, Dataset]
    synthetic: Mapping[Direction, Dataset]  # generated pairs for some of those directions, already tagged
    dev: Mapping[Direction, Dataset]
    lineage: Mapping[Direction, Dataset]  # training text that a new or extended vocabulary must serve
    monolingual: Mapping[str, list[str]]  # by language: text to learn the first embeddings from
    watch: list[Direction]  # the dev directions that choose the best checkpoint
    parent: Path | None  # an earlier stage's model
    base: Base | None  # where a stage without a parent starts, if not from random weights
    settings: Any  # of the family's own class
    budget: Budget
    rate: tuple[float, float]
    seed: int
    started: float  # on time.perf_counter's clock: the budget runs from here
    checkpoints: Path
    logs: Path
    continues: Path | None = None  # what `Fitted.save_state` wrote for `parent`, if this stage extends it
    related: Mapping[Direction, Dataset] = field(default_factory=dict)  # pairs to borrow from
    unpaired: Sequence[str] = ()  # more text in the target language, for a language model
    private: Collection[str] = ()  # the origins of pairs whose names no vocabulary may spell
    only_into: str | None = None  # the one language that the finished model has to write


class Fitted(NamedTuple):
    record: Json  # the stage's entry in results.json
    save: Callable[[Path], None]  # writes the model's files, with no subfolders, into a new folder
    save_state: Callable[[Path], None] | None = None  # likewise, what `Job.continues` needs beside them


class Family(ABC):
    """A family's package holds one as FAMILY. Importing that package must not import torch."""

    settings: type[CommonSettings]
    tag_convention: str | None = "<2{target}> {text}"
    library: str = "transformers"  # the Hub's name for what opens the model
    exports = False  # to CTranslate2
    builds_quickly = False  # so it takes no share of a budget, and a Generate stage can name it
    can_be_extended = True  # or else more pairs mean building it anew
    seconds_a_pair: float | None = None  # to build it, if its time goes by pairs and not by steps
    dev_pairs = 500  # the most of each direction that training looks at
    holds_text = False  # whether training sentences can be rebuilt from its files

    def defaults(
        self, size: str, base: Base | None, optim: str | None, scale: Scale | None
    ) -> dict[str, Any]:
        """The settings that differ from run to run. `scale` is None until the device is known."""
        return {}

    def generating_beams(self, typed: int | None) -> int:
        """For a Generate stage. `typed` is the `num_beams` of `--set`, if it has one."""
        return 1  # faster than a beam, and its variety does the next model no harm

    def check(self, settings: Any, folder: Path) -> None:  # noqa: B027
        """Refuse settings that cannot run here, before a folder is bound to them."""

    def check_base(self, settings: Any, base: Base) -> None:  # noqa: B027
        """Likewise refuse those that contradict the model that training starts from."""

    def describe(self, folder: Path) -> Json:
        """What a run that starts from this model records of it, beside its name and licence."""
        return {}

    def check_saved(self, folder: Path) -> None:  # noqa: B027
        """Refuse files that are whole, but belong to different models."""

    @abstractmethod
    def fit(self, job: Job) -> Fitted: ...

    @abstractmethod
    def open(self, folder: Path, device: str) -> Engine: ...

    @abstractmethod
    def files(self, folder: Path) -> list[str]:
        """The names of the files that make up the model in a folder. Only these are pushed."""

    @property
    def card_template(self) -> Path:
        """It defines the macros `usage`, `architecture` and `input_and_output` for the model card."""
        return Path(getfile(type(self))).with_name("card.md.jinja")


class NeuralFamily(Family):
    """A family that `neural.train` trains."""

    settings: type[Settings]
    sizes: Mapping[str, Mapping[str, Any]] = {}
    learning_rates: LearningRates
    fixed: Sequence[str] = ()  # the settings that a model keeps when it is trained further

    def defaults(
        self, size: str, base: Base | None, optim: str | None, scale: Scale | None
    ) -> dict[str, Any]:
        sized = {
            **self.sizes.get(size, {}),
            "learning_rate": learning_rate(self.learning_rates, size, base, optim),
        }
        kept = {name: base.settings[name] for name in self.fixed} if base else {}
        return {**(neural_defaults(sized, scale) if scale else sized), **kept}

    def check_base(self, settings: Any, base: Base) -> None:
        changed = [name for name in self.fixed if getattr(settings, name) != base.settings[name]]
        if own := " ".join(f"{name}={base.settings[name]}" for name in changed):
            raise SettingsError(
                f"The model that --init names has {own}, which training cannot change. "
                f"Give --set {own}, or leave out --init."
            )

    def check(self, settings: Settings, folder: Path) -> None:
        from hf_bantu.training.fit import check_settings

        check_settings(settings, folder)
        if getattr(settings, "lora_rank", None):
            require("lora")

    def files(self, folder: Path) -> list[str]:
        model = ["config.json", "generation_config.json", "model.safetensors"]
        return [*model, "tokenizer.json", "tokenizer_config.json"]

    def check_saved(self, folder: Path) -> None:
        rows = read_json(folder / "config.json").get("vocab_size")
        if (tokens := len(Vocabulary.open(folder))) != rows:
            raise RunError(
                f"{folder / 'tokenizer.json'} has {tokens:,} tokens and the model has {rows}, so they are of "
                "different runs. Restore it from a copy, or train again."
            )


class ForeignFamily(NeuralFamily):
    """The family of the models that hf_bantu did not train, which have no manifest."""

    def check_saved(self, folder: Path) -> None:
        """Their makers may give a model more rows than its tokenizer has tokens."""

    @abstractmethod
    def weight_files(self, folder: Path) -> list[Path]: ...

    @abstractmethod
    def open_untouched(self, folder: Path, device: str) -> Translator: ...
