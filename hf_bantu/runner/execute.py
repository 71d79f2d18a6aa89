"""The one function that executes a run, new or continued."""

import logging
import shlex
from contextlib import nullcontext
from pathlib import Path

from hf_bantu.models import find_family
from hf_bantu.records import MANIFEST, Results, is_finished, read_manifest, read_results, write_record
from hf_bantu.runner.folder import claim, discard_checkpoints, stored_manifest
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.system.files import replacing

logger = logging.getLogger(__name__)


def finish(spec: RunSpec, folder: Path, started: float) -> Results | None:
    """Execute a run unless its folder holds it finished, and say if more training is likely to help."""
    if stored_manifest(folder, spec.identity) and is_finished(folder):
        logger.info("The run in %s is already finished.", folder)
        discard_checkpoints(folder)
        results: Results | None = read_results(folder)
    else:
        results = execute(spec, folder, started)
    if results:
        _advise(spec, results, folder)
    return results


def execute(spec: RunSpec, folder: Path, started: float, shared: Path | None = None) -> Results | None:
    """`shared` is a folder in which several runs keep the stages that they have in common."""
    # torch is imported only now: mistakes are refused sooner, and --minutes pays for the import.
    from hf_bantu.runner.results import finish_folder
    from hf_bantu.runner.stages.running import Stages
    from hf_bantu.training.machine import join_processes

    given = spec.settings.given
    processes = join_processes(device=given.wanted_device, threads=given.threads)
    is_first = processes.is_main_process
    settings = spec.settings.by_family(processes.device)
    for family, own in settings.items():  # before the folder is bound to them
        find_family(family).check(own, folder)
    with claim(folder) if is_first else nullcontext():
        if is_first and not stored_manifest(folder, spec.identity):
            write_record(folder / MANIFEST, spec.manifest(processes.device))
        processes.wait_for_everyone()
        if is_finished(folder):  # by another run, while this one was starting
            return read_results(folder) if is_first else None
        manifest = read_manifest(folder)
        settings = {family: own.resumed(manifest.settings_of(family)) for family, own in settings.items()}
        stages = Stages(spec, settings, folder, shared)
        if is_first and spec.corpus.removed:
            with replacing(folder / "removed.jsonl") as unfinished:
                spec.corpus.write_removed(unfinished)
        stage_results = stages.run(started)
        if not is_first:
            return None
        stages.keep_products()
        results = finish_folder(folder, spec, manifest, stage_results, processes)
    logger.info("The model is in %s.", folder)
    return results


def _advise(spec: RunSpec, results: Results, folder: Path) -> None:
    plan = spec.plan
    last = [earlier for stage in plan.parts().values() for earlier in plan.rate_decay_stages(stage)]
    if any(results.stages[plan.stages.index(stage)].still_improving for stage in last):
        minutes = spec.request.minutes
        budget = ["--minutes", f"{minutes:g}"] if minutes else ["--steps", str(results.training.steps)]
        longer = f"{folder if folder.name else folder.resolve()}-longer"
        command = shlex.join(["hf-bantu", "extend", str(folder), *budget, "--output", longer])
        logger.info("It was still improving when its budget ended. To train it further:\n  %s", command)
