"""Work through a study's runs, whatever happens to any one of them."""

import logging
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from joblib import Parallel, delayed

from hf_bantu.errors import FolderInUseError, HfBantuError, RunError
from hf_bantu.evaluation.outside import OutsideSystem
from hf_bantu.evaluation.study.folder import StudyFolder
from hf_bantu.languages import Direction
from hf_bantu.records import Json
from hf_bantu.records.study import Row
from hf_bantu.reporting.study import report
from hf_bantu.runner.execute import execute
from hf_bantu.runner.folder import claim
from hf_bantu.runner.spec.new import new_run
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.system.cores import usable_cores
from hf_bantu.system.files import remove, write_text
from hf_bantu.training.forecast import in_words

logger = logging.getLogger(__name__)


class Run(NamedTuple):
    row: Row
    system: RunSpec | OutsideSystem
    seed: int
    seconds: float  # estimated

    def __str__(self) -> str:
        return f"{self.row.name}, seed {self.seed}"

    def is_done(self, folder: StudyFolder) -> bool:
        if isinstance(self.system, OutsideSystem):
            return self.system.is_scored_in(folder.run(self.row, self.seed))
        return folder.is_finished(self.row, self.seed)


class Outcome(NamedTuple):
    number: int  # the run's place in the list
    state: Literal["done", "elsewhere", "failed"]
    seconds: float = 0
    message: str = ""


def work(folder: StudyFolder, runs: list[Run], *, jobs: int, device: str) -> tuple[Json, list[Run]]:
    """The report's results, and the runs that failed. The report is rebuilt after each seed."""
    left, failed = dict(enumerate(runs)), []
    taken = estimated = 0.0  # by the runs done here, which alone say how fast this machine is
    for outcome in (_side_by_side if jobs > 1 else _one_by_one)(folder, runs, jobs, device):
        run = left.pop(outcome.number)
        if outcome.state == "done":
            taken, estimated = taken + outcome.seconds, estimated + run.seconds
        if outcome.state == "failed":
            failed.append(run)
            logger.warning("%s failed, and the study goes on: %s", run, outcome.message)
        else:
            logger.info("%s: %s", run, outcome.message)
        if left:
            pace = taken / estimated if estimated else 1
            seconds = pace * sum(other.seconds for other in left.values()) / min(jobs, len(left))
            logger.info("About %s left.", in_words(seconds))
            if all(other.seed != run.seed for other in left.values()):
                _report(folder)
    return _report(folder), failed


def _one_by_one(folder: StudyFolder, runs: list[Run], jobs: int, device: str) -> Iterator[Outcome]:
    for number, run in enumerate(runs):
        logger.info("\nRun %d of %d: %s.", number + 1, len(runs), run)
        yield _attempt(folder, number, run, device, {})


def _side_by_side(folder: StudyFolder, runs: list[Run], jobs: int, device: str) -> Iterator[Outcome]:
    """In processes of their own, which share the device and the cores."""
    settings = {"threads": max(1, usable_cores() // jobs), "disable_tqdm": True}
    # An idle process would hold its part of the GPU's memory.
    pool = Parallel(
        jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None, idle_worker_timeout=5
    )
    attempt = delayed(partial(_attempt_under_its_name, logger.getEffectiveLevel(), folder))
    try:
        yield from pool(attempt(*pair, device, settings) for pair in enumerate(runs))
    except BrokenExecutor:
        raise RunError(
            "The system ended one of the study's processes, most likely for lack of memory. Give the same "
            f"command with --jobs {jobs - 1} to go on."
        ) from None


def _attempt_under_its_name(
    level: int, folder: StudyFolder, number: int, run: Run, device: str, settings: Json
) -> Outcome:
    """A new process has no logging set up, and its lines mix with those of the other runs."""
    handler, own = logging.StreamHandler(), logging.getLogger("hf_bantu")
    handler.setFormatter(logging.Formatter("[%(run)s] %(message)s", defaults={"run": run}))
    own.handlers = [handler]
    own.setLevel(level)
    return _attempt(folder, number, run, device, settings)


def _attempt(folder: StudyFolder, number: int, run: Run, device: str, settings: Json) -> Outcome:
    """`settings` are free ones, for where the user has given none."""
    started, failure = time.perf_counter(), folder.failure(run.row, run.seed)
    output, system = folder.run(run.row, run.seed), run.system
    try:
        if run.is_done(folder):
            return Outcome(number, "elsewhere", message="another process has finished it.")
        if isinstance(system, OutsideSystem):
            with claim(output):
                system.score_into(output, folder.test_set(Direction.parse(run.row.pair)), device=device)
        else:
            request = replace(
                system.request, seed=run.seed, overrides={**settings, **system.request.overrides}
            )
            execute(new_run(request, system.corpus, system.stored), output, started, folder.path / "stages")
    except FolderInUseError:
        return Outcome(number, "elsewhere", message="another process is at work on it.")
    except HfBantuError as error:
        write_text(failure, f"{error}\n")
        return Outcome(number, "failed", message=str(error))
    except Exception as error:  # a recipe is anybody's code, and the other runs do not depend on it
        cause = f"{type(error).__name__}: {error}"
        write_text(failure, f"{cause}\n\n{traceback.format_exc()}")
        return Outcome(number, "failed", message=cause)
    remove(failure)
    seconds = time.perf_counter() - started
    return Outcome(number, "done", seconds, f"done in {in_words(seconds)}.")


def _report(folder: StudyFolder) -> Json:
    with folder.lock():
        return report(folder.path)
