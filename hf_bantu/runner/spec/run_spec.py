"""All that executing a run needs. A new run and a continued one each build this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import Bitext
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.languages import Direction
from hf_bantu.models import find_family
from hf_bantu.models.defaults import Base
from hf_bantu.plan import Best, Plan, Stage, Train
from hf_bantu.records import FORMAT_VERSION, Manifest
from hf_bantu.records.manifest import DataRecord, RecipeRecord, RequestRecord, StoredHop
from hf_bantu.records.results import StageResult
from hf_bantu.runner.spec.request import Request
from hf_bantu.runner.spec.settings import RunSettings
from hf_bantu.runner.stages.budget import minutes_to_compete
from hf_bantu.system.cores import usable_cores
from hf_bantu.system.devices import resolve_device

LIBRARIES = ("hf-bantu", "torch", "transformers", "tokenizers", "datasets", "sacrebleu")


class Done(NamedTuple):
    """A stage that an earlier run has finished."""

    result: StageResult
    product: Path | None = None  # its model or its pairs, if they were kept


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    request: Request
    plan: Plan
    corpus: Corpus
    data: DataRecord  # what the manifest says of the corpus
    settings: RunSettings
    identity: RequestRecord  # what must be the same for a folder to be resumed
    inherited: Fingerprints  # of the models that it builds on
    stored: Manifest | None = None  # where the plan and the settings come from, if not from the recipe
    base: Base | None = None
    teacher: Base | None = None
    done: Mapping[Stage, Done] = field(default_factory=dict)
    states: Mapping[Train, Path] = field(default_factory=dict)  # the optimiser's, that stages go on from
    repeated: Sequence[Bitext] = ()  # further copies of some training pairs, so that they count for more
    memory: Sequence[dict[str, str]] = ()  # every correction so far
    chooses_on_dev: bool = True  # or else a stage keeps its last weights
    scored_run: Path | None = None  # whose choices and scores it keeps, as it learns its dev and test pairs

    def __post_init__(self) -> None:
        request = self.request
        if request.steps and request.steps < len(self.budgeted):
            raise SettingsError(f"--steps must be at least {len(self.budgeted)}, one for each stage.")
        if request.has_budget:
            return
        given = self.settings.given.model_dump(include=set(request.overrides))
        if given.get("lr_scheduler_type") in ("linear", "cosine") or 0 < given.get("warmup_steps", 0) < 1:
            raise SettingsError(
                "A linear or cosine schedule, and warmup_steps as a share, need --steps or --minutes."
            )
        for stage in self.budgeted:
            if not self.corpus.sizes("dev").keys() & set(stage.directions):
                raise DataError(
                    f"{', '.join(map(str, stage.directions))} has no dev pairs to tell when to stop. "
                    "Give --dev, --steps or --minutes."
                )

    @property
    def family_name(self) -> str:
        return self.settings.family

    def family_of(self, stage: Train) -> str:
        return stage.family or self.family_name

    @property
    def routes(self) -> dict[Direction, list[tuple[str, Direction]]]:
        return self.plan.routes(self.request.pair)

    @property
    def budgeted(self) -> list[Train]:
        """The stages that share the budget. A quick one beside a network takes no share."""
        left = [stage for stage in self.plan.trainings if stage not in self.done]
        return [stage for stage in left if not find_family(self.family_of(stage)).builds_quickly] or left

    @cached_property
    def minutes_needed(self) -> int | None:
        """Only where a network competes with a quick system, and `--minutes` are too few for it to win."""
        request, given = self.request, self.settings.given
        is_contest = isinstance(self.plan.stages[-1], Best) and not (self.base or self.done)
        if not (request.minutes and is_contest) or resolve_device(given.wanted_device) == "cuda":
            return None
        if self.corpus.is_phrasebook:  # which is there to show every part at work
            return None
        if len(self.budgeted) == len(self.plan.trainings):  # there is no quick system, or no network
            return None
        learnt = {direction for stage in self.budgeted for direction in stage.directions}
        pairs = sum(self.corpus.sizes("train")[direction] for direction in learnt)
        needed = minutes_to_compete(pairs, given.threads or usable_cores())
        return needed if request.minutes < needed else None

    def manifest(self, device: Any = None) -> Manifest:
        """With the settings as resolved for a torch device, or without one as far as they are given."""
        recipe, parts = self.request.recipe, self.plan.parts()
        own = RecipeRecord(name=recipe.name, description=recipe.description, bundled=recipe.is_bundled)
        settings = {name: values.model_dump() for name, values in self.settings.by_family(device).items()}
        return Manifest(
            format_version=FORMAT_VERSION,
            recipe=self.stored.recipe if self.stored else own,
            family=self.family_name,
            pair=str(self.request.pair),
            directions=list(map(str, self.routes)),
            tag_convention=find_family(self.family_name).tag_convention,
            parts=list(parts),
            families={part: self.family_of(stage) for part, stage in parts.items()},
            routes={str(direction): _stored_hops(hops) for direction, hops in self.routes.items()},
            request=self.identity,
            settings=settings.pop(self.family_name),
            other_settings=settings,
            data=self.data,
            libraries={name: version(name) for name in LIBRARIES},
        )


def _stored_hops(hops: list[tuple[str, Direction]]) -> list[StoredHop]:
    return [StoredHop(part=part, direction=str(direction)) for part, direction in hops]
