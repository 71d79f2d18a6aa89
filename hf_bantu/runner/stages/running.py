"""Run a plan's stages in order, skipping those that are done."""

import logging
import shutil
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from accelerate import PartialState
from filelock import FileLock

from hf_bantu.models import find_family
from hf_bantu.models.family import Fitted
from hf_bantu.plan import Best, Chain, Generate, Stage, Train
from hf_bantu.records import Json, read_manifest
from hf_bantu.records.results import StageResult
from hf_bantu.runner.folder import CHECKPOINTS, STAGE_RECORD, discard_stage
from hf_bantu.runner.kept import kept_stage
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.runner.stages.jobs import PAIRS, Jobs
from hf_bantu.runner.stages.sharing import stage_hash
from hf_bantu.runner.stages.synthetic import Generation
from hf_bantu.settings import CommonSettings
from hf_bantu.system.files import read_json, replacing, write_json

logger = logging.getLogger(__name__)

STATE = "state"  # within a Train stage's product


class Stages:
    def __init__(
        self, spec: RunSpec, settings: dict[str, CommonSettings], output: Path, shared: Path | None
    ) -> None:
        self.spec, self.plan, self.output, self.is_shared = spec, spec.plan, output, bool(shared)
        # Where each stage's model or pairs lie once it is done.
        self.products = {stage: done.product for stage, done in spec.done.items() if done.product}
        # As the run began, since a resumed stage must learn the same vocabulary again.
        private = {
            source.name for source in read_manifest(output).data.sources if not source.states_a_licence
        }
        self.jobs = Jobs(spec, settings, self.products, output / "logs", private)
        for stage in self.plan.stages:
            if isinstance(stage, Train | Generate) and stage not in spec.done:
                own = output / CHECKPOINTS / f"{self.plan.name_of(stage)}-model"
                self.products[stage] = shared / stage_hash(stage, self.jobs) if shared else own

    def run(self, started: float) -> list[StageResult]:
        """Each stage's entry for results.json."""
        results = []
        for number, stage in enumerate(self.plan.stages, 1):
            if stage in self.spec.done:
                results.append(self.spec.done[stage].result)
                continue
            if isinstance(stage, Chain | Best):
                results.append(StageResult(**_heading(stage), pairs=0))
                continue
            title = f"Stage {number} of {len(self.plan.stages)} ({', '.join(_heading(stage)['directions'])})"
            record, asked = self.products[stage] / STAGE_RECORD, time.perf_counter()
            with self._lock(stage):
                started += time.perf_counter() - asked
                if not record.exists():
                    logger.info("%s.", title)
                    self._make(stage, started)
                    if stage in self.spec.budgeted:  # any other is paid for by the training that follows
                        started = time.perf_counter()
                elif self.is_shared or stage not in self.spec.budgeted:
                    logger.info("%s is done already.", title)
                else:
                    steps = read_json(record)["steps"]
                    logger.info("Resuming from step %d, the end of %s.", steps, title.lower())
            results.append(StageResult(**{**read_json(record), **_heading(stage)}))
        return results

    def keep_products(self) -> None:
        """Put the finished models where the run keeps them, with what training them further needs."""
        for part, stage in self.plan.parts().items():
            product = self.products[stage]
            names = find_family(self.spec.family_of(stage)).files(product)
            _copy([product / name for name in names], self.output / part)
            descent = self.plan.rate_decay_stages(stage)
            first = descent[0]
            state = self.spec.states.get(first) if first in self.spec.done else self.products[first] / STATE
            _copy(state.glob("*") if state else [], self._kept(first))
            for generated in {generation for training in descent for generation in training.synthetic}:
                if generated in self.products:
                    _copy([self.products[generated] / PAIRS], self._kept(generated))

    def _kept(self, stage: Stage) -> Path:
        return kept_stage(self.output, self.plan.stages.index(stage) + 1)

    def _make(self, stage: Train | Generate, started: float) -> None:
        checkpoints = self.output / CHECKPOINTS / self.plan.name_of(stage)
        made: Fitted
        if isinstance(stage, Train):
            family = find_family(self.spec.family_of(stage))
            made = family.fit(self.jobs.of(stage, started, checkpoints))
        else:
            made = Generation(stage, self.jobs, checkpoints).run()
        PartialState().wait_for_everyone()
        if PartialState().is_main_process:
            with replacing(self.products[stage]) as unfinished:
                made.save(unfinished)
                if made.save_state:
                    made.save_state(unfinished / STATE)
                write_json(unfinished / STAGE_RECORD, made.record)
            discard_stage(checkpoints)
        PartialState().wait_for_everyone()

    def _lock(self, stage: Stage) -> AbstractContextManager[object]:
        """Of two runs that need a shared stage at once, the second waits for it."""
        return FileLock(self.products[stage].with_suffix(".lock")) if self.is_shared else nullcontext()


def _heading(stage: Stage) -> Json:
    if isinstance(stage, Generate):
        return {"kind": "generate", "directions": [str(stage.direction)]}
    if isinstance(stage, Train):
        family = {"family": stage.family} if stage.family else {}
        return {"kind": "train", "directions": list(map(str, stage.directions)), **family}
    directions = dict.fromkeys(str(direction) for member in stage.stages for direction in member.directions)
    return {"kind": "chain" if isinstance(stage, Chain) else "best", "directions": list(directions)}


def _copy(files: Iterable[Path], folder: Path) -> None:
    for file in files:
        with replacing(folder / file.name) as unfinished:
            shutil.copyfile(file, unfinished)
