"""The one runner: any recipe in, a finished run folder out."""

import logging
import shlex
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from hf_bantu.corpus import prepare
from hf_bantu.models import find_family
from hf_bantu.plan.recipes import find_recipe
from hf_bantu.publishing.hub import open_destination
from hf_bantu.records import MANIFEST, Json, Results, is_finished, read_manifest, read_results, write_record
from hf_bantu.runner.folder import claim, discard_checkpoints, stored_manifest
from hf_bantu.runner.request import Request, RunKeywords
from hf_bantu.runner.resuming import asks_for_the_same
from hf_bantu.runner.spec import PlannedRun
from hf_bantu.runner.training_text import warn_of_seen
from hf_bantu.system.files import replacing

logger = logging.getLogger(__name__)

PHRASEBOOK_NOTICE = (
    "This run uses the bundled phrasebook: a few hundred model-written sentences that no speaker has "
    "checked. It only shows the machinery; do not rely on its translations or scores. Bring real data "
    "with --data FILE_OR_FOLDER, such as a spreadsheet with a column for each language."
)


def train(
    recipe: str | Path,
    *,
    output: str | Path | None = None,
    seed: int = 1,
    push_to_hub: str | None = None,
    private: bool = False,
    licence: str | None = None,
    allow_phrasebook: bool = False,
    allow_training_text: bool = False,
    **options: Unpack[RunKeywords],
) -> Json:
    """Run a recipe, or resume it, and return its results. The options are those of `hf-bantu train`.

    Under `accelerate launch`, the first process returns the results and the others an empty dict.
    """
    started = time.perf_counter()
    request = Request.of(find_recipe(recipe), seed=seed, **options)
    folder = Path(output or Path("runs") / request.recipe.name).expanduser()
    stored = read_manifest(folder) if (folder / MANIFEST).is_file() else None
    if stored:
        request = replace(request, options=request.options.continuing(stored.data.options.as_json()))
    corpus = prepare(request.options)
    goes_on = stored is not None and asks_for_the_same(request, corpus, stored)
    planned = PlannedRun(request, corpus, stored if goes_on else None)
    planned.warn_of_unused()
    warn_of_seen(corpus, planned.inherited)
    if corpus.is_phrasebook:
        logger.warning(PHRASEBOOK_NOTICE)
    stored_manifest(folder, planned.identity())
    destination = open_destination(
        push_to_hub,
        private,
        licence,
        allow_phrasebook,
        planned.manifest(),
        allow_training_text=allow_training_text,
    )
    results = finish(planned, folder, started)
    if destination:
        destination.push(folder)
    return results.as_json() if results else {}


def finish(planned: PlannedRun, folder: Path, started: float) -> Results | None:
    """Execute a run unless its folder holds it finished, and say if more training is likely to help."""
    if stored_manifest(folder, planned.identity()) and is_finished(folder):
        logger.info("The run in %s is already finished.", folder)
        discard_checkpoints(folder)
        results: Results | None = read_results(folder)
    else:
        results = execute(planned, folder, started)
    if results:
        _advise(planned, results, folder)
    return results


def execute(planned: PlannedRun, folder: Path, started: float, shared: Path | None = None) -> Results | None:
    """`shared` is a folder in which several runs keep the stages that they have in common."""
    # torch is imported only now: mistakes are refused sooner, and --minutes pays for the import.
    from hf_bantu.runner.execute import Stages
    from hf_bantu.runner.results import finish_folder
    from hf_bantu.training.machine import join_processes

    given = planned.resolver.given
    processes = join_processes(device=given.wanted_device, threads=given.threads)
    is_first = processes.is_main_process
    settings = planned.resolver.settings(processes.device)
    for family, own in settings.items():  # before the folder is bound to them
        find_family(family).check(own, folder)
    with claim(folder) if is_first else nullcontext():
        if is_first and not stored_manifest(folder, planned.identity()):
            write_record(folder / MANIFEST, planned.manifest(processes.device))
        processes.wait_for_everyone()
        if is_finished(folder):  # by another run, while this one was starting
            return read_results(folder) if is_first else None
        manifest = read_manifest(folder)
        settings = {family: own.resumed(manifest.settings_of(family)) for family, own in settings.items()}
        stages = Stages(planned, settings, folder, shared)
        if is_first and planned.corpus.removed:
            with replacing(folder / "removed.jsonl") as unfinished:
                planned.corpus.write_removed(unfinished)
        stage_results = stages.run(started)
        if not is_first:
            return None
        stages.keep_products()
        results = finish_folder(folder, planned, manifest, stage_results, processes)
    logger.info("The model is in %s.", folder)
    return results


def _advise(planned: PlannedRun, results: Results, folder: Path) -> None:
    plan = planned.plan
    last = [each for stage in plan.parts().values() for each in plan.one_descent(stage)]
    if any(results.stages[plan.stages.index(stage)].still_improving for stage in last):
        minutes = planned.request.minutes
        budget = ["--minutes", f"{minutes:g}"] if minutes else ["--steps", str(results.training.steps)]
        longer = f"{folder if folder.name else folder.resolve()}-longer"
        command = shlex.join(["hf-bantu", "extend", str(folder), *budget, "--output", longer])
        logger.info("It was still improving when its budget ended. To train it further:\n  %s", command)
