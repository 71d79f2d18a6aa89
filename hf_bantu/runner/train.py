"""`hf-bantu train`: any recipe in, a finished run folder out."""

import logging
import time
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from hf_bantu.corpus import prepare
from hf_bantu.plan.recipes import find_recipe
from hf_bantu.publishing.hub import open_destination
from hf_bantu.records import MANIFEST, Json, read_manifest
from hf_bantu.runner.advice import repeating_warnings
from hf_bantu.runner.execute import finish
from hf_bantu.runner.folder import stored_manifest
from hf_bantu.runner.seen_text import warn_of_seen
from hf_bantu.runner.spec.new import asks_for_the_same, new_run, warn_of_unused
from hf_bantu.runner.spec.request import Request, RunKeywords

logger = logging.getLogger(__name__)

PHRASEBOOK_NOTICE = (
    "This run uses the bundled phrasebook: a few hundred model-written sentences that no speaker has "
    "checked. It only shows the machinery; do not rely on its translations or scores. Bring real data "
    "with --data FILE_OR_FOLDER, such as a spreadsheet with a column for each language."
)


@repeating_warnings()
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
    spec = new_run(request, corpus, stored if goes_on else None)
    warn_of_unused(spec)
    warn_of_seen(corpus, spec.inherited)
    if corpus.is_phrasebook:
        logger.warning(PHRASEBOOK_NOTICE)
    stored_manifest(folder, spec.identity)
    destination = open_destination(
        push_to_hub,
        private,
        licence,
        allow_phrasebook,
        spec.manifest(),
        allow_training_text=allow_training_text,
    )
    results = finish(spec, folder, started)
    if destination:
        destination.push(folder)
    return results.as_json() if results else {}
