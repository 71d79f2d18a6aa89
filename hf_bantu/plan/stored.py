"""A plan as a manifest holds it, and back."""

from typing import Any

from hf_bantu.errors import RunError
from hf_bantu.languages import Direction
from hf_bantu.plan.plan import Plan
from hf_bantu.plan.stages import Best, Chain, Generate, Stage, Train
from hf_bantu.records import Manifest
from hf_bantu.records.manifest import PlannedStage


def describe_plan(plan: Plan) -> list[PlannedStage]:
    numbers = {id(stage): number for number, stage in enumerate(plan.stages, 1)}
    return [_described(stage, numbers) for stage in plan.stages]


def _described(stage: Stage, number: dict[int, int]) -> PlannedStage:
    if isinstance(stage, Chain | Best):
        members = [number[id(member)] for member in stage.stages]
        return PlannedStage(kind="chain" if isinstance(stage, Chain) else "best", stages=members)
    if isinstance(stage, Generate):
        using = stage.using if isinstance(stage.using, str) else number[id(stage.using)]
        return PlannedStage(
            kind="generate", directions=[str(stage.direction)], using=using, distil=stage.distil
        )
    return PlannedStage(
        kind="train",
        directions=list(map(str, stage.directions)),
        family=stage.family,
        related=list(map(str, stage.related)),
        start_from=number.get(id(stage.start_from)),
        share=stage.share,
        rate=stage.rate,
        synthetic=[number[id(generation)] for generation in stage.synthetic],
        embeddings_from=list(stage.embeddings_from),
        only_into=stage.only_into,
        background=stage.background,
        unpaired=stage.unpaired,
    )


def stored_plan(manifest: Manifest) -> Plan:
    stages: dict[int, Stage] = {}
    try:
        for number, described in enumerate(manifest.request.stages, 1):
            stages[number] = _stage(described, stages)
    except (KeyError, IndexError):
        raise RunError(f"Stage {number} in the run's manifest is damaged. Restore it from a copy.") from None
    base = manifest.request.init
    init = f"hf:{base.name}@{base.revision}" if base and base.revision else None
    return Plan(list(stages.values()), family=manifest.family, init=init)


def _stage(described: PlannedStage, earlier: dict[Any, Any]) -> Stage:
    directions = list(map(Direction.parse, described.directions))
    if described.kind in ("chain", "best"):
        members = [earlier[number] for number in described.stages]
        return Chain(members) if described.kind == "chain" else Best(members)
    if described.kind == "generate":
        using = described.using if isinstance(described.using, str) else earlier[described.using]
        return Generate(directions[0], using=using, distil=described.distil)
    return Train(
        *directions,
        start_from=earlier[described.start_from] if described.start_from else None,
        share=described.share,
        rate=described.rate,
        synthetic=[earlier[number] for number in described.synthetic],
        embeddings_from=described.embeddings_from,
        family=described.family,
        related=list(map(Direction.parse, described.related)),
        only_into=described.only_into,
        background=described.background,
        unpaired=described.unpaired,
    )
