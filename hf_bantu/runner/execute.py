"""The one function that executes a run, new or continued."""

import logging
from contextlib import nullcontext
from pathlib import Path

from hf_bantu.models import find_family
from hf_bantu.records import MANIFEST, Results, is_finished, read_manifest, read_results, write_record
from hf_bantu.runner.advice import next_step
from hf_bantu.runner.folder import claim, discard_checkpoints, stored_manifest
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.system.files import replacing

logger = logging.getLogger(__name__)


def finish(spec: RunSpec, folder: Path, started: float) -> Results | None:
    """Execute a run unless its folder holds it finished, and say what is most likely to help next."""
    if stored_manifest(folder, spec.identity) and is_finished(folder):
        logger.info("The run in %s is already finished.", folder)
        discard_checkpoints(folder)
        results: Results | None = read_results(folder)
    else:
        results = execute(spec, folder, started)
    if results and (advice := next_step(spec, results, folder)):
        logger.info(advice)
    return results


def execute(spec: RunSpec, folder: Path, started: float, shared: Path | None = None) -> Results | None:
    """`shared` is a folder in which several runs keep the stages that they have in common."""
    # torch is imported only now: mistakes are refused sooner, and --minutes pays for the import.
    from hf_bantu.runner.results import finish_folder
    from hf_bantu.runner.stages.running import Stages
    from hf_bantu.training.machine import join_processes, precision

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
        keeps_half = bool(precision(processes.device) or manifest.request.set.keys() & {"bf16", "fp16"})
        settings = {
            family: own.resumed(manifest.settings_of(family), keeps_half=keeps_half)
            for family, own in settings.items()
        }
        stages = Stages(spec, settings, folder, shared)
        if is_first and spec.corpus.removed:
            with replacing(folder / "removed.jsonl") as unfinished:
                spec.corpus.write_removed(unfinished)
        if spec.minutes_needed:
            logger.info(
                "A network needs about %d minutes here to compete, so it gets only a few steps.",
                spec.minutes_needed,
            )
        stage_results = stages.run(started)
        if not is_first:
            return None
        stages.keep_products()
        results = finish_folder(folder, spec, manifest, stage_results, processes)
    logger.info("The model is in %s.", folder)
    return results
