"""A plan: a model family and its stages."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from hf_bantu.errors import SettingsError
from hf_bantu.languages import Direction
from hf_bantu.plan.stages import TEACHER, Best, Chain, Generate, Stage, Train
from hf_bantu.records.manifest import ROOT


@dataclass(frozen=True)
class Plan:
    """Stages in order. The last one is the run's model.

    `settings` and `size` are the recipe's own defaults, and `init` the model that it starts from without
    `--init`.
    """

    stages: Sequence[Stage]
    _: KW_ONLY
    family: str = "marian"
    settings: Mapping[str, Any] = field(default_factory=dict)
    size: str = "thesis"
    init: str | None = None

    def __post_init__(self) -> None:
        listed = isinstance(self.stages, Sequence) and all(isinstance(s, Stage) for s in self.stages)
        if not listed or not self.stages:
            raise SettingsError("A Plan takes a list of one or more Train, Generate, Chain and Best stages.")
        if isinstance(self.stages[-1], Generate):
            raise SettingsError("A Plan ends in its model: a Train, Chain or Best stage, not Generate.")
        for index, stage in enumerate(self.stages):
            if any(needed not in self.stages[:index] for needed in stage.needs):
                raise SettingsError(
                    f"Stage {index + 1} builds on a stage that the Plan does not list before it."
                )
            if isinstance(stage, Generate) and not any(stage in other.needs for other in self.stages):
                raise SettingsError(f"No stage has stage {index + 1} in its `synthetic`, to learn from it.")

    @property
    def trainings(self) -> list[Train]:
        return [stage for stage in self.stages if isinstance(stage, Train)]

    @property
    def directions(self) -> list[Direction]:
        """Every direction whose pairs a training reads."""
        return list(
            dict.fromkeys(
                direction for stage in self.trainings for direction in (*stage.directions, *stage.related)
            )
        )

    @property
    def translated_languages(self) -> list[str]:
        """Those whose monolingual text a stage translates."""
        return list(dict.fromkeys(stage.direction.source for stage in self.generations))

    @property
    def monolingual_languages(self) -> list[str]:
        """Those whose monolingual text a stage reads."""
        modelled = [stage.directions[0].target for stage in self.trainings if stage.unpaired]
        return list(dict.fromkeys([*self.translated_languages, *self.embedded_languages, *modelled]))

    @property
    def generations(self) -> list[Generate]:
        return [stage for stage in self.stages if isinstance(stage, Generate)]

    @property
    def other_families(self) -> list[str]:
        """Those that stages name for themselves."""
        named = [*(stage.family for stage in self.trainings), *(stage.using for stage in self.generations)]
        return [name for name in dict.fromkeys(named) if isinstance(name, str) and name != TEACHER]

    @property
    def borrowed_languages(self) -> list[str]:
        """Those whose side of every training pair is read, whatever the pair's other language."""
        return [
            *self.embedded_languages,
            *(stage.direction.source for stage in self.generations if stage.distil),
        ]

    @property
    def embedded_languages(self) -> list[str]:
        return list(dict.fromkeys(language for stage in self.trainings for language in stage.embeddings_from))

    def lineage_directions(self, stage: Train) -> list[Direction]:
        """What the stage's parents and children train on too: one vocabulary has to serve them all."""
        kin = [other for other in self.trainings if other.root is stage.root]
        return list(dict.fromkeys(direction for other in kin for direction in other.directions))

    def name_of(self, stage: Stage) -> str:
        return f"stage-{self.stages.index(stage) + 1}"

    def rate_decay_stages(self, stage: Train) -> list[Train]:
        """The stage, after those of its parents through which the learning rate falls without a break."""
        parent = stage.start_from
        goes_on = parent and parent.rate[1] > 0 and parent.rate[1] == stage.rate[0]
        return [*self.rate_decay_stages(parent), stage] if parent and goes_on else [stage]

    def parts(self) -> dict[str, Train]:
        """The stages whose models the run keeps, by folder."""
        last = self.stages[-1]
        if isinstance(last, Chain):
            return {str(stage.directions[0]): stage for stage in last.stages}
        if isinstance(last, Best):
            first, *others = last.stages
            return {ROOT: first, **{f"{stage.family}-{stage.directions[0]}": stage for stage in others}}
        return {ROOT: self.trainings[-1]}

    def routes(self, pair: Direction) -> dict[Direction, list[tuple[str, Direction]]]:
        """For each direction that the run translates, `pair` first: the parts that a text passes through.

        Those of a Best stage lead to its first model, until dev has decided.
        """
        parts = self.parts()
        routed = {ROOT: parts[ROOT]} if ROOT in parts else parts
        hops = [(part, direction) for part, stage in routed.items() for direction in stage.offered]
        routes = {direction: [(part, direction)] for part, direction in hops}
        if isinstance(self.stages[-1], Chain):
            return {Direction(hops[0][1].source, hops[-1][1].target): hops, **routes}
        sources = {direction.source for stage in routed.values() for direction in stage.directions}
        if pair.source in sources and pair.target in {direction.target for direction in routes}:
            return {pair: [(ROOT, pair)], **routes}  # zero-shot, if it was not trained on
        return routes
