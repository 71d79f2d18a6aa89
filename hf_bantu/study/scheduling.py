"""Fix a study's rows for this device, say how long they will take, and run them."""

import logging
from contextlib import nullcontext

from hf_bantu.errors import RunError
from hf_bantu.evaluation.outside import OutsideSystem
from hf_bantu.evaluation.study.folder import StudyFolder
from hf_bantu.records import Json
from hf_bantu.records.study import StudyRecord
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.study import description
from hf_bantu.study.estimate import estimate_seconds, operations_a_second
from hf_bantu.study.resolving import RowResolver
from hf_bantu.study.rows import Rows
from hf_bantu.study.worker import Run, work
from hf_bantu.system.cores import usable_cores
from hf_bantu.training.forecast import in_words
from hf_bantu.training.machine import gpu_gigabytes, join_processes

logger = logging.getLogger(__name__)

# What one training of a model of ours is given, when several share a GPU.
GIGABYTES_A_JOB, CORES_A_JOB, MOST_JOBS = 10, 2, 4
DAY_SECONDS = 24 * 3600


def carry_out(
    folder: StudyFolder,
    study: StudyRecord,
    rows: Rows,
    *,
    shard: slice,
    jobs: int | None,
    dry_run: bool,
    smaller: str,
) -> Json:
    """`smaller` is the command to offer if the runs would take more than a day."""
    common = rows.request.common_settings()
    device = join_processes(device=common.wanted_device, threads=common.threads).device

    # Under the lock, so that shards on different devices take the settings of the first.
    with nullcontext() if dry_run else folder.lock():
        description.check_folder(folder, study)
        rows.entries = RowResolver(folder, device).resolve(rows.entries)
        if not dry_run:
            study.rows = [entry.row for entry in rows.entries]
            description.record(folder, study, rows)

    speed = operations_a_second(device)
    seconds = {row.name: estimate_seconds(system, device, speed) for row, system in rows.entries}
    every_run = [
        Run(row, system, seed, seconds[row.name])
        for seed in rows.seeds
        for row, system in rows.entries
        if seed in row.seeds
    ]
    runs = [run for run in every_run[shard] if not run.is_done(folder)]
    jobs = max(1, min(jobs or default_jobs(runs, gpu_gigabytes(device)), len(runs)))
    _announce(study, rows, seconds, runs)
    at_once = f", {jobs} at once" if jobs > 1 else ""
    total = sum(run.seconds for run in runs)
    estimate = in_words(total)
    logger.info(f"{len(runs)} of {len(every_run)} runs to do here{at_once}. Time estimate: about {estimate}.")
    if total > DAY_SECONDS:
        logger.info("For a first answer in a night, give each run less time:\n  %s", smaller)
    if dry_run:
        return {}

    results, failed = work(folder, runs, jobs=jobs, device=common.wanted_device)
    if failed:
        raise RunError(
            f"{len(failed)} of {len(runs)} runs failed ({'; '.join(map(str, failed))}). The report of the "
            f"others, with the causes, is {folder.path / 'report.html'}. The same command tries them again."
        )
    return results


def default_jobs(runs: list[Run], gigabytes: float | None) -> int:
    """A small model leaves a GPU waiting for Python, so several can share one.

    Not under --minutes, which would then buy less, and not a pretrained model, which may need all the memory.
    """
    for system in (run.system for run in runs):
        if isinstance(system, OutsideSystem) and system.model:
            return 1
        if isinstance(system, RunSpec) and (system.base or system.request.minutes):
            return 1
    return max(1, min(int((gigabytes or 0) // GIGABYTES_A_JOB), usable_cores() // CORES_A_JOB, MOST_JOBS))


def _announce(study: StudyRecord, rows: Rows, seconds: dict[str, float], runs: list[Run]) -> None:
    logger.info("\nThe plan, for %s. %s", study.pair, study.budget_rule)
    if background := sum(len(bitext.pairs) for bitext in rows.corpus.bitexts if bitext.background):
        logger.info(f"Every row learns from the --background of its directions: {background:,} pairs in all.")
    width = max(map(len, seconds))
    for name, taken in seconds.items():
        seeds = ", ".join(str(run.seed) for run in runs if run.row.name == name)
        to_do = f"seeds {seeds}; about {in_words(taken)} each" if seeds else "nothing to do"
        logger.info("  %-*s  %s", width, name, to_do)
    for skipped in study.skipped:
        logger.warning("Skipping %s: %s", skipped.recipe, skipped.reason)
