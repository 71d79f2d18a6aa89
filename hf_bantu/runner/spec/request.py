"""What the user asks of a run, checked as far as it can be without the data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from hf_bantu.corpus import Corpus, DataOptions
from hf_bantu.corpus.options import Given
from hf_bantu.errors import SettingsError
from hf_bantu.languages import Direction, language_code
from hf_bantu.models import setting_names
from hf_bantu.models.defaults import SIZES
from hf_bantu.plan import Plan
from hf_bantu.plan.recipes import Recipe
from hf_bantu.plan.roles import Roles, filled_roles
from hf_bantu.settings import CommonSettings, make_settings, refuse_unknown
from hf_bantu.system.extras import require

AUTO = "auto"


class DataKeywords(TypedDict, total=False):
    data: "Given | Sequence[Given]"
    train: "Given | Sequence[Given]"
    background: "Given | Sequence[Given]"
    dev: "Given | Sequence[Given]"
    test: "Given | Sequence[Given]"
    mono: str | Path | Sequence[str | Path]


class RunKeywords(DataKeywords, total=False):
    """The options that `train` and `run_study` share, named as on the command line."""

    limit: Mapping[str, int] | None
    columns: str | None
    split: str | None
    no_filter: Sequence[str]
    pair: str
    related: str | None
    distant: str | None
    size: str | None
    steps: int | None
    minutes: float | None
    init: str | Path | None
    teacher: str | Path | None
    device: str
    settings: Mapping[str, Any] | None


@dataclass(frozen=True, kw_only=True)
class Request:
    recipe: Recipe
    options: DataOptions
    pair: Direction
    related: str | None = None
    distant: str | None = None
    size: str | None = None  # the recipe's own, if not given
    steps: int | None = None
    minutes: float | None = None
    seed: int = 1
    init: str | Path | None = None
    teacher: str | Path | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, recipe: Recipe, *, seed: int = 1, **keywords: Unpack[RunKeywords]) -> Self:
        refuse_other_keywords(keywords, RunKeywords)
        given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
        pair = Direction.parse(given.pop("pair", "en-zu"))
        overrides = dict(given.pop("settings", {}))
        if "device" in given:
            overrides["device"] = given.pop("device")
        of_data = {
            option.name: given.pop(option.name) for option in fields(DataOptions) if option.name in given
        }
        others = [language_code(given[role]) for role in ("related", "distant") if role in given]
        options = DataOptions(**of_data, pair=pair, languages=others)
        return cls(recipe=recipe, options=options, pair=pair, seed=seed, overrides=overrides, **given)

    def __post_init__(self) -> None:
        if self.steps is not None and self.minutes is not None:
            raise SettingsError("Give --steps or --minutes, not both.")
        for name, amount in (("steps", self.steps), ("minutes", self.minutes)):
            if amount is not None and not 0 < amount < math.inf:
                raise SettingsError(f"--{name} must be above 0, not {amount}.")
        if not 0 <= self.seed < 2**32:
            raise SettingsError(f"--seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        if self.size not in (None, AUTO, *SIZES):
            raise SettingsError(f"There is no size {self.size!r}. Choose from {', '.join(SIZES)} or {AUTO}.")
        refuse_unknown(self.overrides, setting_names())
        if self.common_settings().scoring_engine == "ctranslate2":
            require("ctranslate2")

    def common_settings(self) -> CommonSettings:
        return make_settings(CommonSettings, self.overrides)

    def roles(self, corpus: Corpus) -> Roles:
        common = self.common_settings()
        return Roles(
            self.pair,
            corpus.sizes("train"),  # type: ignore[arg-type]
            related=self.related,
            distant=self.distant,
            both_ways=common.both_ways,
            rounds=common.rounds,
            monolingual={text.language: len(corpus.text_in(text.language)) for text in corpus.texts},
            has_background=corpus.has_background,
        )

    def plan(self, corpus: Corpus) -> tuple[Plan, dict[str, str]]:
        """The recipe's plan for this corpus, and the roles that it has read."""
        roles = self.roles(corpus)
        sizes: Any = corpus.sizes("train")
        return self.recipe.plan(roles, sizes), filled_roles(roles)

    @property
    def has_budget(self) -> bool:
        return bool(self.steps or self.minutes)


def refuse_other_keywords(keywords: Mapping[str, Any], known: type) -> None:
    if unknown := sorted(keywords.keys() - known.__annotations__.keys()):
        raise TypeError(f"Unexpected keyword argument {unknown[0]!r}")
