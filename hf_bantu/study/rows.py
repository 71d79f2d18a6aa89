"""The rows of a study: which recipes it runs and on what, and which outside systems it scores."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hf_bantu.corpus import Corpus
from hf_bantu.errors import DataError, MissingDataError, SettingsError
from hf_bantu.evaluation.outside import OutsideSystem, find_systems
from hf_bantu.languages import Direction
from hf_bantu.plan.recipes import find_recipe
from hf_bantu.plan.stages import TEACHER
from hf_bantu.records.study import Row, Skipped
from hf_bantu.runner.spec.new import new_run
from hf_bantu.runner.spec.request import Request
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.study.missing import missing_data

DEFAULT_RECIPES = (
    "baseline",
    "multilingual_a",
    "multilingual_b",
    "multilingual_c",
    "transfer_related",
    "transfer_distant",
    "zero_shot",
    "pivot",
    "recommended",
    "statistical",
)
MONOLINGUAL_RECIPES = (
    "back_translation",
    "transfer_back_translation",
    "self_training",
    "statistical_teacher",
    "cross_lingual_embeddings",
)
CURVE_RECIPES = ("multilingual_a", "transfer_related")  # those of the thesis's curve
OTHER_BASELINE = "baseline_"  # followed by a direction
UNTOUCHED = "untouched"  # the model of --init, as an outside system


class PlannedRow(NamedTuple):
    row: Row
    system: RunSpec | OutsideSystem


@dataclass
class Rows:
    request: Request  # what all the rows share
    corpus: Corpus
    seeds: list[int]
    init: str | Path | None
    teacher: str | Path | None
    entries: list[PlannedRow] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def add_defaults(self, train_sizes: Sequence[int]) -> None:
        names = list(DEFAULT_RECIPES)
        if self.corpus.texts:
            names += MONOLINGUAL_RECIPES
        if self.init:
            names += ["fine_tune", UNTOUCHED]
        if self.teacher:
            names.append("distil")
        source, target = self.request.pair
        related, distant = self.request.related, self.request.distant
        for left, right in ((source, related), (related, target), (source, distant)):
            if (left, right) in self.corpus.sizes("train") and (left, right) in self.corpus.sizes("test"):
                names.append(f"{OTHER_BASELINE}{left}-{right}")
        for name in names:
            try:
                self.add(name, train_sizes if name in CURVE_RECIPES else ())
            except DataError as error:
                # A stage that has only --background has no dev to end it, but the other recipes can run.
                if not (self.corpus.has_background and self.request.pair in self.corpus.sizes("dev")):
                    raise
                self.skipped.append(Skipped(recipe=name, reason=str(error), needs=[]))

    def add(self, recipe: str | Path, train_sizes: Sequence[int]) -> None:
        if recipe == UNTOUCHED:
            if not self.init:
                raise SettingsError(f"The row {UNTOUCHED} scores a pretrained model. Name one with --init.")
            self.add_outside(*find_systems({UNTOUCHED: self.init}))
            return
        request = self._request(recipe)
        name, description = request.recipe.name, request.recipe.description
        if request.pair != self.request.pair:
            name = f"{OTHER_BASELINE}{request.pair}"
            description = f"{request.pair} alone: the baseline of that direction."
        try:
            spec = new_run(request, self.corpus)
        except MissingDataError as error:
            self.skipped.append(
                Skipped(recipe=name, reason=str(error), needs=missing_data(request, self.corpus))
            )
            return
        row = Row(name=name, recipe=name, pair=str(request.pair), description=description, seeds=self.seeds)
        self._append(row, spec)
        if self.request.pair in spec.plan.directions:  # else its curve would be flat
            for size in train_sizes:
                self._add_cut(row, request, size)

    def add_outside(self, system: OutsideSystem) -> None:
        row = Row(
            name=system.name,
            recipe=system.name,
            pair=str(self.request.pair),
            description=system.description,
            seeds=[1],
            model=system.origin,
        )
        self._append(row, system)

    def _add_cut(self, row: Row, request: Request, size: int) -> None:
        limit = {str(self.request.pair): size}
        options = replace(request.options, limit={**request.options.limit, **limit})
        spec = new_run(replace(request, options=options), self.corpus.limited(limit))
        self._append(row.model_copy(update={"name": f"{row.name}-{size}", "train_size": size}), spec)

    def _append(self, row: Row, system: RunSpec | OutsideSystem) -> None:
        if row.name.casefold() in {entry.row.name.casefold() for entry in self.entries}:
            raise SettingsError(f"Two of the rows are called {row.name}. Give each once, under its own name.")
        self.entries.append(PlannedRow(row, system))

    def _request(self, recipe: str | Path) -> Request:
        if str(recipe).startswith(OTHER_BASELINE) and Path(recipe).suffix != ".py":
            pair = Direction.parse(str(recipe).removeprefix(OTHER_BASELINE))
            return replace(
                self.request, recipe=find_recipe("baseline"), pair=pair, related=None, distant=None
            )
        request = replace(self.request, recipe=find_recipe(recipe))
        # --init is for the recipes that are meant to start from a model: the others are its comparison.
        with suppress(MissingDataError):
            plan, _ = request.plan(self.corpus)
            is_taught = any(stage.using == TEACHER for stage in plan.generations)
            request = replace(
                request, init=plan.init and self.init, teacher=self.teacher if is_taught else None
            )
        return request
