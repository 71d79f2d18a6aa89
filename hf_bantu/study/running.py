"""`hf-bantu study`: check the options, and choose the rows."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any, Unpack

from hf_bantu.corpus import Corpus, prepare
from hf_bantu.corpus.bitext import BACKGROUND, DATA
from hf_bantu.errors import DataError, MissingDataError, SettingsError
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.outside import GivenSystems, find_systems
from hf_bantu.evaluation.study.folder import StudyFolder
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.plan.recipes import find_recipe
from hf_bantu.plan.roles import describe_found
from hf_bantu.records import Json
from hf_bantu.runner.seen_text import warn_of_seen
from hf_bantu.runner.spec.request import Request, RunKeywords
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.runner.train import PHRASEBOOK_NOTICE
from hf_bantu.study import description
from hf_bantu.study.rows import Rows
from hf_bantu.study.sizes import pairs_by_role
from hf_bantu.study.smaller import night_command

logger = logging.getLogger(__name__)

DEFAULT_SIZE = "thesis"


def run_study(
    *,
    recipes: Sequence[str | Path] = (),
    systems: GivenSystems = (),
    seeds: int = 3,
    train_sizes: Sequence[int] = (),
    equal_data: bool = False,
    shard: str = "1/1",
    jobs: int | None = None,
    dry_run: bool = False,
    output: str | Path = "runs/study",
    **options: Unpack[RunKeywords],
) -> Json:
    """Run a study, or go on with it, and return its results. The options are those of `hf-bantu study`.

    If runs failed, the error is raised once the others are done and the report is written.
    """
    own = _own_share(shard)
    if seeds < 1:
        raise SettingsError(f"--seeds is how many seeds to train with, so it must be 1 or more, not {seeds}.")
    if jobs is not None and jobs < 1:
        raise SettingsError(f"--jobs is how many runs to do at once, so it must be 1 or more, not {jobs}.")
    folder = StudyFolder(Path(output).expanduser())
    given = Request.of(find_recipe("baseline"), **options)
    # Rows are of one size, and a given model is only for the recipes that ask for one.
    request = replace(given, size=given.size or DEFAULT_SIZE, init=None, teacher=None)
    if folder.exists:
        request = replace(request, options=request.options.continuing(folder.read().data.options.as_json()))
    corpus = prepare(request.options)
    request = _with_roles(request, corpus)
    equal = _equal_limits(request, corpus) if equal_data else {}
    request = replace(request, options=replace(request.options, limit={**request.options.limit, **equal}))

    rows = Rows(request, corpus.limited(equal), list(range(1, seeds + 1)), given.init, given.teacher)
    _choose(rows, [recipes] if isinstance(recipes, str | Path) else recipes, sorted(set(train_sizes)))
    for system in find_systems(systems):
        to_translate = f"test/{request.pair}.{request.pair.source}, which the study writes into {folder.path}"
        system.check(TestSet.of_corpus(rows.corpus, request.pair), to_translate)
        rows.add_outside(system)
    study = description.describe(rows, min(equal.values(), default=None))
    description.check_folder(folder, study)

    # torch is imported only now, so that mistakes are refused sooner.
    from hf_bantu.study.scheduling import carry_out

    chosen = {"recipes": recipes, "systems": systems, "train_sizes": train_sizes, "equal_data": equal_data}
    smaller = night_command(rows, {**options, **chosen}, folder.path)
    return carry_out(folder, study, rows, shard=own, jobs=jobs, dry_run=dry_run, smaller=smaller)


def _own_share(shard: str) -> slice:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise SettingsError("A study gives each run one process. Spread it over devices with --shard I/N.")
    numbers = re.fullmatch(r"\s*(\d+)\s*/\s*([1-9]\d*)\s*", shard)
    if not numbers or int(numbers[1]) > int(numbers[2]):
        raise SettingsError(f"--shard {shard} is not I/N with I from 1 to N, such as 1/4.")
    # Shard 0 is shard N, so that arrays that count from 0 cover every run too.
    return slice((int(numbers[1]) - 1) % int(numbers[2]), None, int(numbers[2]))


def _with_roles(request: Request, corpus: Corpus) -> Request:
    """Chosen once for all the rows."""
    roles, filled = request.roles(corpus), {}
    for role in ("related", "distant"):
        with suppress(MissingDataError):
            filled[role] = getattr(roles, role)
    return replace(request, **filled)


def _equal_limits(request: Request, corpus: Corpus) -> dict[str, int]:
    sizes: Any = corpus.sizes("train")
    pairs: list[Any] = [(request.pair.source, other) for other in (request.related, request.distant)]
    if not all(pair in sizes for pair in pairs):
        raise DataError(
            f"--equal-data needs {request.pair.source} paired with a related and with a distant language. "
            f"{describe_found(sizes)}"
        )
    if any(pairs_by_role(corpus, pair)[BACKGROUND] for pair in pairs):
        raise DataError(
            "--equal-data cannot cut --background. Give the related and the distant pairs as --data."
        )
    return {f"{left}-{right}": min(sizes[pair] for pair in pairs) for left, right in pairs}


def _choose(rows: Rows, recipes: Sequence[str | Path], train_sizes: list[int]) -> None:
    pair, corpus = rows.request.pair, rows.corpus
    if pair not in corpus.sizes("test"):
        raise DataError(
            f"The data has no {pair} test pairs to compare recipes on. Check --pair, or give --test."
        )
    whole = pairs_by_role(corpus, pair)[DATA]
    for size in train_sizes:
        if size < 1:
            raise SettingsError(f"--train-sizes are numbers of pairs, so they must be 1 or more, not {size}.")
        if size >= whole:
            logger.warning(
                f"{pair} has {whole:,} training pairs in --data, so the full rows stand for size {size:,}."
            )
    smaller = [size for size in train_sizes if size < whole]
    for name in recipes:
        rows.add(name, smaller)
    if not recipes:
        rows.add_defaults(smaller)
    if not rows.entries:
        raise DataError(f"None of the recipes can run. {rows.skipped[0].reason}")
    uses_init = any(not isinstance(system, RunSpec) or system.base for _, system in rows.entries)
    if rows.init and not uses_init:
        raise SettingsError(
            "None of these recipes starts from --init. Add fine_tune or untouched to --recipes."
        )
    spec = [system for _, system in rows.entries if isinstance(system, RunSpec)]
    if rows.teacher and not any(spec.teacher for spec in spec):
        raise SettingsError("None of these recipes learns from --teacher. Add distil to --recipes.")
    warn_of_seen(corpus, reduce(or_, (spec.inherited for spec in spec), Fingerprints.of([])))
    if corpus.is_phrasebook:
        logger.warning(PHRASEBOOK_NOTICE)
