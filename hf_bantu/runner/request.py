"""Check what the user asks for against the data, before anything is written or trained."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from hf_bantu.corpus import Corpus, DataOptions, prepare
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.manifest import FORMAT_VERSION, Json
from hf_bantu.runner.defaults import choose_defaults, size_defaults
from hf_bantu.runner.plan import Chain, Plan
from hf_bantu.runner.recipes import Recipe
from hf_bantu.runner.roles import Roles, filled_roles
from hf_bantu.settings import Settings, make_settings

# They say how this machine runs the training, so a resumed run may change them.
FREE_SETTINGS = {"threads", "disable_tqdm"}
LIBRARIES = ("hf-bantu", "torch", "transformers", "tokenizers", "datasets", "sacrebleu")


@dataclass(frozen=True, kw_only=True)
class Request:
    recipe: Recipe
    options: DataOptions
    pair: Direction
    related: str | None
    distant: str | None
    size: str
    steps: int | None
    minutes: float | None
    seed: int
    overrides: Mapping[str, Any]

    def given_settings(self) -> Settings:
        return make_settings({**size_defaults(self.size), **self.overrides})

    @property
    def has_budget(self) -> bool:
        return bool(self.steps or self.minutes)

    def __post_init__(self) -> None:
        if self.steps is not None and self.minutes is not None:
            raise SettingsError("Give --steps or --minutes, not both.")
        for name, amount in (("steps", self.steps), ("minutes", self.minutes)):
            if amount is not None and not 0 < amount < math.inf:
                raise SettingsError(f"--{name} must be above 0, not {amount}.")
        if not 0 <= self.seed < 2**32:
            raise SettingsError(f"--seed must be from 0 to {2**32 - 1}, not {self.seed}.")
        given = self.given_settings().model_dump(include=set(self.overrides))
        decays = given.get("lr_scheduler_type") in ("linear", "cosine")
        if not self.has_budget and (decays or 0 < given.get("warmup_steps", 0) < 1):
            raise SettingsError(
                "A linear or cosine schedule, and warmup_steps as a share, need --steps or --minutes."
            )


class Proposal:
    """A request, with its corpus read and its recipe's plan made."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.corpus: Corpus = prepare(request.options)
        sizes: Any = self.corpus.sizes("train")
        both_ways = request.given_settings().both_ways
        roles = Roles(
            request.pair, sizes, related=request.related, distant=request.distant, both_ways=both_ways
        )
        self.plan = request.recipe.plan(roles, sizes)
        self.roles = filled_roles(roles)
        self.routes = self.plan.routes(request.pair)
        self.data = self.corpus.describe(dict.fromkeys([*self.routes, *self.plan.directions]))
        if request.steps and request.steps < len(self.plan.trainings):
            raise SettingsError(f"--steps must be at least {len(self.plan.trainings)}, one for each stage.")
        for stage in self.plan.trainings:
            if not request.has_budget and not self.corpus.sizes("dev").keys() & set(stage.directions):
                raise DataError(
                    f"{', '.join(map(str, stage.directions))} has no dev pairs to tell when to stop. "
                    "Give --dev, --steps or --minutes."
                )

    def identity(self) -> Json:
        """What must be the same for a folder to be resumed."""
        request = self.request
        return {
            "recipe": request.recipe.name,
            "roles": self.roles,
            "size": request.size,
            "steps": request.steps,
            "minutes": request.minutes,
            "seed": request.seed,
            "set": request.given_settings().model_dump(include=set(request.overrides) - FREE_SETTINGS),
            "stages": _describe_stages(self.plan),
            "data": self.data["pairs"],
        }

    def settings(self, device_defaults: Mapping[str, Any], gpu_gb: float | None) -> Settings:
        request = self.request
        columns = [self.corpus.pairs("train", direction) for direction in self.plan.directions]
        characters = sum(
            len(text) for rows in columns for side in ("source", "target") for text in rows[side][:]
        )
        defaults = choose_defaults(
            request.size, characters=characters, steps=request.steps, minutes=request.minutes, gpu_gb=gpu_gb
        )
        return make_settings({**defaults, **device_defaults, **request.overrides})

    def manifest(self, settings: Settings) -> Json:
        recipe, options = self.request.recipe, self.request.options
        return {
            "format_version": FORMAT_VERSION,
            "recipe": {"name": recipe.name, "description": recipe.description, "bundled": recipe.is_bundled},
            "family": self.plan.family,
            "pair": str(self.request.pair),
            "directions": list(map(str, self.routes)),
            "tag_convention": "<2{target}> {text}",
            "parts": list(self.plan.parts()),
            "routes": {
                str(direction): [{"part": part, "direction": str(leg)} for part, leg in legs]
                for direction, legs in self.routes.items()
            },
            "request": self.identity(),
            "settings": settings.model_dump(),
            "data": {
                **self.data,
                "phrasebook": self.corpus.is_phrasebook,
                "options": {
                    "columns": options.columns,
                    "split": options.split,
                    "no_filter": options.no_filter,
                },
            },
            "libraries": {name: version(name) for name in LIBRARIES},
        }


def _describe_stages(plan: Plan) -> list[Json]:
    numbers = {id(stage): number for number, stage in enumerate(plan.stages, 1)}
    return [
        {"kind": "chain", "stages": [numbers[id(each)] for each in stage.stages]}
        if isinstance(stage, Chain)
        else {
            "kind": "train",
            "directions": list(map(str, stage.directions)),
            "start_from": numbers.get(id(stage.start_from)),
            "share": stage.share,
            "rate": list(stage.rate),
        }
        for stage in plan.stages
    ]
