"""A request met with its data and its recipe, before anything is written or trained."""

import logging
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import stored as kept_as
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models import find_family
from hf_bantu.plan import Stage, Train
from hf_bantu.plan.roles import filled_roles
from hf_bantu.plan.stored import describe_plan, stored_plan
from hf_bantu.records import FORMAT_VERSION, Manifest
from hf_bantu.records.manifest import DataRecord, RecipeRecord, RequestRecord, StoredHop, StoredOptions
from hf_bantu.records.results import StageResult
from hf_bantu.runner.base import find_base, find_teacher
from hf_bantu.runner.request import Request
from hf_bantu.runner.settings import Resolver
from hf_bantu.runner.training_text import inherited_fingerprints, without_seen_dev
from hf_bantu.settings import Mark

logger = logging.getLogger(__name__)

LIBRARIES = ("hf-bantu", "torch", "transformers", "tokenizers", "datasets", "sacrebleu")


class Done(NamedTuple):
    """A stage that an earlier run has finished."""

    result: StageResult
    product: Path | None = None  # its model or its pairs, if they were kept


class PlannedRun:
    """With `stored`, the plan and the settings are that manifest's, and the recipe is not asked."""

    chooses_on_dev = True  # or else a stage keeps its last weights

    def __init__(self, request: Request, corpus: Corpus, stored: Manifest | None = None) -> None:
        self.request, self.corpus, self.stored = request, corpus, stored
        self.done: Mapping[Stage, Done] = {}
        self.states: Mapping[Train, Path] = {}  # the kept states that stages go on from
        if stored:
            self.plan, self.roles = stored_plan(stored), stored.request.roles
        else:
            sizes: Any = corpus.sizes("train")
            roles = request.roles(corpus)
            self.plan, self.roles = request.recipe.plan(roles, sizes), filled_roles(roles)
        init = request.init or self.plan.init
        self.base = find_base(init) if init else None
        self.teacher = find_teacher(request, self.plan)
        self.family_name = self.base.family if self.base else self.plan.family
        self.routes = self.plan.routes(request.pair)
        self.data = self._describe_data()
        self.inherited = inherited_fingerprints(each.folder for each in (self.base, self.teacher) if each)
        self.corpus = without_seen_dev(corpus, self.inherited)
        self.resolver = Resolver(request, self.plan, self.corpus, self.family_name, self.base, stored)
        if self.plan.embedded_languages and self.base:
            raise SettingsError(
                f"{request.recipe.name} learns the embeddings of a new model. Leave out --init."
            )
        self._check_budget()

    def family_of(self, stage: Train) -> str:
        return stage.family or self.family_name

    @property
    def budgeted(self) -> list[Train]:
        """The stages that share the budget. A quick one beside a network takes no share."""
        left = [stage for stage in self.plan.trainings if stage not in self.done]
        return [stage for stage in left if find_family(self.family_of(stage)).needs_budget] or left

    def training_corpus(self) -> Corpus:
        return self.corpus

    def _describe_data(self) -> DataRecord:
        corpus, plan = self.corpus, self.plan
        used = [*self.routes, *plan.directions]
        read = [kept_as(pair) for pair in corpus.sizes("train") if set(pair) & set(plan.borrowed_languages)]
        used += [pair for pair in read if pair not in map(kept_as, used)]
        return DataRecord(
            **corpus.describe(dict.fromkeys(used), [*plan.translated_languages, *plan.embedded_languages]),
            phrasebook=corpus.is_phrasebook,
            options=StoredOptions(**self.request.options.stored()),
        )

    def _check_budget(self) -> None:
        request = self.request
        if request.steps and request.steps < len(self.budgeted):
            raise SettingsError(f"--steps must be at least {len(self.budgeted)}, one for each stage.")
        if request.has_budget:
            return
        given = self.resolver.given.model_dump(include=set(request.overrides))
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

    def warn_of_unused(self) -> None:
        if settings := sorted(self.request.overrides.keys() - self.resolver.typed().keys()):
            logger.warning("A %s model has no use for %s.", self.family_name, ", ".join(settings))
        if languages := sorted({text.language for text in self.corpus.texts} - self.data.monolingual.keys()):
            logger.warning(
                "%s does not use the monolingual %s text.", self.request.recipe.name, " and ".join(languages)
            )
        if self.base and (lost := [each for each in self.base.directions if each not in self.routes]):
            logger.warning(
                "%s also translates %s, which this run will not offer. "
                "`hf-bantu correct` trains a run further and keeps all its directions.",
                self.base.description.name,
                ", ".join(map(str, lost)),
            )

    def identity(self) -> RequestRecord:
        request, free = self.request, self.resolver.given.marked(Mark.FREE)
        return RequestRecord(
            recipe=request.recipe.name,
            roles=self.roles,
            size=self.resolver.size,
            steps=request.steps,
            minutes=request.minutes,
            seed=request.seed,
            set={name: value for name, value in self.resolver.typed().items() if name not in free},
            init=self.base.description if self.base else None,
            teacher=self.teacher.description if self.teacher else None,
            stages=describe_plan(self.plan),
            data=self.data.pairs,
            monolingual=self.data.monolingual or None,
        )

    def manifest(self, device: Any = None) -> Manifest:
        """With the settings as resolved for a torch device, or without one as far as they are given."""
        recipe, parts = self.request.recipe, self.plan.parts()
        own = RecipeRecord(name=recipe.name, description=recipe.description, bundled=recipe.is_bundled)
        settings = {name: each.model_dump() for name, each in self.resolver.settings(device).items()}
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
            request=self.identity(),
            settings=settings.pop(self.family_name),
            other_settings=settings,
            data=self.data,
            libraries={name: version(name) for name in LIBRARIES},
        )


def _stored_hops(hops: list[tuple[str, Direction]]) -> list[StoredHop]:
    return [StoredHop(part=part, direction=str(direction)) for part, direction in hops]
