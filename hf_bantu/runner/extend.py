"""`extend`, `correct` and `refit`: more stages after those of a finished run, in a new folder."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from hf_bantu.corpus import Corpus, DataOptions, prepare
from hf_bantu.corpus.bitext import Bitext, stored
from hf_bantu.corpus.cleaning.numbers import rows_with_other_numbers
from hf_bantu.corpus.options import Given
from hf_bantu.corpus.preparation import read_whole
from hf_bantu.errors import DataError, RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.loading import read_finished
from hf_bantu.models import machine_setting_names
from hf_bantu.models.finding import find_model
from hf_bantu.plan.recipes import stored_recipe
from hf_bantu.records import Json, Manifest, read_results
from hf_bantu.records.differences import other_release
from hf_bantu.runner.execute import finish
from hf_bantu.runner.kept import kept_corpus
from hf_bantu.runner.spec.continued import continued_run
from hf_bantu.runner.spec.request import DataKeywords, Request, refuse_other_keywords

logger = logging.getLogger(__name__)

# Without a budget, new pairs get a tenth of the steps that the model has had, within these limits.
FEWEST_STEPS, MOST_STEPS = 100, 1000


def extend(
    run: str | Path,
    *,
    output: str | Path,
    steps: int | None = None,
    minutes: float | None = None,
    device: str = "auto",
    settings: Mapping[str, Any] | None = None,
    **sources: Unpack[DataKeywords],
) -> Json:
    """Train a finished run further, into the new folder `output`, and return the new results.

    `data` and the other sources are needed only by a run that has not kept its text.
    """
    started = time.perf_counter()
    if steps is None and minutes is None:
        raise SettingsError("Say how much further to train: give --steps or --minutes.")
    folder, manifest = _open(run, output)
    if manifest.request.is_refitted:
        raise RunError(
            f"{run} has learnt its dev and test pairs, so nothing could tell whether it improves. "
            "Extend the run that it was refitted from, and refit that."
        )
    request = _request(manifest, steps, minutes, device, settings, sources)
    spec = continued_run(request, _earlier_corpus(folder, manifest, request.options), folder)
    results = finish(spec, Path(output).expanduser(), started)
    return results.as_json() if results else {}


def correct(
    run: str | Path,
    corrections: "Given | Sequence[Given]",
    *,
    output: str | Path,
    pair: str | None = None,
    columns: str | None = None,
    allow_other_numbers: bool = False,
    steps: int | None = None,
    minutes: float | None = None,
    device: str = "auto",
    settings: Mapping[str, Any] | None = None,
    **sources: Unpack[DataKeywords],
) -> Json:
    """Train a finished run further on corrections, mixed with its earlier text, and return the new results.

    The new run also keeps them in its memory. `pair` and `columns` say how to read them. The test set stays
    the run's own.
    """
    started = time.perf_counter()
    folder, manifest = _open(run, output)
    request = _request(
        manifest, _steps_for_new_pairs(folder, steps, minutes), minutes, device, settings, sources
    )
    corpus = _earlier_corpus(folder, manifest, request.options)
    hint = Direction.parse(pair or manifest.pair)
    given: Any = corrections
    added = read_whole(DataOptions(train=given, pair=hint, columns=columns))
    usable = _usable(added, manifest)
    if not allow_other_numbers and (rows := rows_with_other_numbers(usable)):
        raise DataError(
            "These corrections have other numbers than their sources:\n  "
            + "\n  ".join(rows)
            + "\nMend them or, if they are right, add --allow-other-numbers."
        )
    spec = continued_run(request, corpus, folder, usable)
    results = finish(spec, Path(output).expanduser(), started)
    return results.as_json() if results else {}


def refit(
    run: str | Path,
    *,
    output: str | Path,
    steps: int | None = None,
    minutes: float | None = None,
    device: str = "auto",
    settings: Mapping[str, Any] | None = None,
) -> Json:
    """Teach a finished run the dev and test pairs of its own data too, and return the new results.

    Nothing is left to judge it by, so it keeps the run's choices, and its scores are the run's.
    """
    started = time.perf_counter()
    folder, manifest = _open(run, output)
    if manifest.request.is_refitted:
        raise RunError(f"{run} has been refitted already.")
    if not (corpus := kept_corpus(folder)):
        raise DataError(f"{run} has not kept its text. Give the folder that it was trained in.")
    if not (held_out := corpus.held_out_of_data()):
        raise DataError(
            f"{run} holds out no pairs of the sources that it trains on as --data. Those of another source "
            "may be a benchmark, and stay out."
        )
    names = ", ".join(dict.fromkeys(bitext.origin.name for bitext in held_out))
    logger.info(f"Adding {sum(len(bitext.pairs) for bitext in held_out):,} dev and test pairs, of {names}.")
    request = _request(manifest, _steps_for_new_pairs(folder, steps, minutes), minutes, device, settings, {})
    results = finish(continued_run(request, corpus, folder, refit=True), Path(output).expanduser(), started)
    return results.as_json() if results else {}


def _steps_for_new_pairs(run: Path, steps: int | None, minutes: float | None) -> int | None:
    if steps is not None or minutes is not None:
        return steps
    return min(MOST_STEPS, max(FEWEST_STEPS, read_results(run).training.steps // 10))


def _open(run: str | Path, output: str | Path) -> tuple[Path, Manifest]:
    folder = find_model(run)
    manifest, _ = read_finished(folder)
    if manifest.export:
        raise RunError(f"{run} is an export, which cannot be trained. Give the run that it was made from.")
    if Path(output).expanduser().resolve().is_relative_to(folder.resolve()):
        raise SettingsError(f"{run} is left as it is, so --output must be a folder outside it.")
    return folder, manifest


def _request(
    manifest: Manifest,
    steps: int | None,
    minutes: float | None,
    device: str,
    settings: Mapping[str, Any] | None,
    sources: Mapping[str, Any],
) -> Request:
    refuse_other_keywords(sources, DataKeywords)
    if fixed := sorted((settings or {}).keys() - machine_setting_names()):
        raise SettingsError(
            f"A run goes on with its own settings, so {', '.join(fixed)} cannot be set. To change them, "
            "give the run to `hf-bantu train --init`."
        )
    pair, before = Direction.parse(manifest.pair), manifest.data.options
    options = DataOptions(
        **sources,
        pair=pair,
        columns=before.columns,
        split=None if before.max_held_out else before.split,
        no_filter=before.no_filter,
        limit=before.limit,
    )
    return Request(
        recipe=stored_recipe(manifest),
        options=options.continuing(before.as_json()),
        pair=pair,
        steps=steps,
        minutes=minutes,
        seed=manifest.request.seed,
        overrides={"device": device, **(settings or {})},
    )


def _earlier_corpus(folder: Path, manifest: Manifest, options: DataOptions) -> Corpus:
    is_given = bool(options.data or options.train)
    if not is_given and (kept := kept_corpus(folder)):
        return kept
    names = ", ".join(source.name for source in manifest.data.sources)
    if not is_given and not manifest.data.phrasebook:
        raise DataError(
            f"{folder} has not kept its text: it was fetched from the Hub, or trained by release 0.1. Give "
            f"the --data, and any --dev and --test, that it was trained with ({names})."
        )
    corpus = prepare(options)
    found = corpus.describe(map(Direction.parse, manifest.data.pairs))["pairs"]
    for name, splits in manifest.data.pairs.items():
        for split, digest in splits.items():
            if found[name][split]["sha256"] != digest.sha256:
                raise DataError(
                    f"This is not the text of {folder}: its {name} {split} set had {digest.pairs:,} "
                    f"pairs, and this one, with {found[name][split]['pairs']:,}, differs. Give the same "
                    f"sources ({names}). To add pairs, use `hf-bantu correct`.{other_release(manifest)}"
                )
    return corpus


def _usable(added: list[Bitext], manifest: Manifest) -> list[Bitext]:
    """The corrections of the run's directions."""
    offered = {stored(Direction.parse(name)) for name in manifest.routes}
    filled = [bitext.having(pair for pair in bitext.pairs if not pair.is_blank) for bitext in added]
    if others := sorted(
        {str(bitext.languages) for bitext in filled if bitext.pairs and bitext.languages not in offered}
    ):
        logger.warning("The run does not translate %s, so those pairs are not used.", ", ".join(others))
    if not (usable := [bitext for bitext in filled if bitext.pairs and bitext.languages in offered]):
        raise DataError(
            f"There are no corrections for {', '.join(sorted(map(str, offered)))}. In a review sheet, only "
            "the rows with a correction count."
        )
    return usable
