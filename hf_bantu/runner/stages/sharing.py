"""The name under which the runs of a study share a stage."""

import hashlib
import json

from hf_bantu.plan import TEACHER, Generate, Train
from hf_bantu.records import Json
from hf_bantu.runner.stages.jobs import Jobs


def stage_hash(stage: Train | Generate, jobs: Jobs) -> str:
    """The same for two stages only if they would make the same thing."""
    data = jobs.spec.data.model_dump(include={"pairs", "sources", "monolingual", "removed"})
    own = _training(stage, jobs, data) if isinstance(stage, Train) else _generation(stage, jobs, data)
    made_of = {"needs": [jobs.products[needed].name for needed in stage.needs], **own}
    return hashlib.sha256(json.dumps(made_of, sort_keys=True).encode()).hexdigest()[:20]


def _training(stage: Train, jobs: Jobs, data: Json) -> Json:
    spec, budget = jobs.spec, jobs.budget(stage)
    family, base = spec.family_of(stage), None if stage.family else spec.base
    unused = {"rounds", "scoring_engine"} | (set() if stage.synthetic else {"synthetic_ratio"})
    own = [direction for direction in stage.directions if set(direction) == set(jobs.request.pair)]
    return {
        "family": family,
        "init": base and base.description.as_json(),
        "settings": {
            name: value
            for name, value in jobs.settings[family].without_machine().items()
            if name not in unused
        },
        "directions": stage.directions,
        **(
            {"related": {str(direction): data["pairs"][str(direction)] for direction in stage.related}}
            if stage.related
            else {}
        ),
        **({"only_into": stage.only_into} if stage.only_into else {}),
        **({"background": stage.background} if stage.background is not None else {}),
        **({"unpaired": data["monolingual"]} if stage.unpaired else {}),
        "private": sorted(
            jobs.private
            & {
                name
                for direction in jobs.plan.lineage_directions(stage)
                for name in jobs.corpus.pairs("train", direction).unique("origin")
            }
        ),
        "watched": own or stage.directions,
        "lineage": {
            str(direction): data["pairs"][str(direction)] for direction in jobs.plan.lineage_directions(stage)
        },
        "embeddings": [stage.embeddings_from, data] if stage.embeddings_from else None,
        "budget": {"steps": budget.steps, "seconds": budget.seconds},
        "rate": list(map(float, stage.rate)),
        "seed": jobs.request.seed,
    }


def _generation(stage: Generate, jobs: Jobs, data: Json) -> Json:
    teacher, using = jobs.spec.teacher, stage.using
    made_of: Json = {
        "direction": stage.direction,
        "distil": stage.distil,
        "data": data,
        "seconds": jobs.budget(stage).seconds,
        "engine": jobs.settings[jobs.spec.family_name].scoring_engine,
    }
    if using == TEACHER and teacher:
        made_of["teacher"] = teacher.description.as_json()
    elif isinstance(using, str):
        made_of |= {
            "using": using,
            "settings": jobs.settings[using].without_machine(),
            "seed": jobs.request.seed,
        }
    return made_of
