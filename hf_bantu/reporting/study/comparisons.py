"""A study's comparisons: one for each direction, and one for each amount of data."""

from collections import Counter
from collections.abc import Iterator

from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.systems import seen_by_any
from hf_bantu.evaluation.study.runs import Study
from hf_bantu.records import FORMAT_VERSION
from hf_bantu.reporting.ratings.writing import gather_ratings
from hf_bantu.reporting.study.records import FinishedRun, SizedStanding, StudyResults
from hf_bantu.reporting.summary import not_ranked, summarise
from hf_bantu.reporting.words import counted, languages, listed

# Recipes that differ only in taking the related language or the distant one.
KINSHIP = (("transfer_related", "transfer_distant"), ("multilingual_c", "multilingual_b"))
PHRASEBOOK = (
    "This study uses the bundled phrasebook, which is model-written and unchecked by speakers. It only shows "
    "the machinery: do not rely on its scores or its ranking."
)


def compare_rows(study: Study, direction: str, train_size: int | None = None) -> Comparison | None:
    systems = study.systems(direction, train_size)
    if all(system.is_mostly_fallback for system in systems):
        return None
    # Every point of a data-size curve is scored on the same sentences.
    of_every_size = [system for size in {None, *_sizes(study)} for system in study.systems(direction, size)]
    return Comparison(
        study.tests[direction],
        systems,
        folder=study.folder.path,
        baseline=None if train_size else study.baseline(direction),
        questions={"kinship": KINSHIP},
        left_out=seen_by_any(of_every_size),
    )


def _sizes(study: Study) -> list[int]:
    return sorted({row.train_size for row in study.record.rows if row.train_size})


def work_out(study: Study) -> tuple[StudyResults, Comparison | None]:
    """All the figures, and the comparison of the study's own direction if it has one yet."""
    directions = sorted(study.tests, key=lambda direction: (direction != study.pair, direction))
    whole = {direction: found for direction in directions if (found := compare_rows(study, direction))}
    cut = {size: found for size in _sizes(study) if (found := compare_rows(study, study.pair, size))}
    own = whole.get(study.pair)
    leads = [lead for comparison in whole.values() for lead in comparison.leads]
    leads += [lead.model_copy(update={"train_size": size}) for size in cut for lead in cut[size].leads]

    by_size = [SizedStanding(**dict(row), pairs=size) for size in cut for row in cut[size].ranking.rows]
    on_curve = {point.recipe for point in by_size}
    for row in own.ranking.rows if own else []:
        if row.recipe in on_curve:
            by_size.append(SizedStanding(**dict(row), pairs=study.record.train_pairs))

    rows = [row.model_copy(update={"manifest": None}) for row in study.record.rows]
    results = StudyResults(
        format_version=FORMAT_VERSION,
        summary=list(_summary(study, own)),
        pair=study.pair,
        table={direction: comparison.ranking for direction, comparison in whole.items()},
        comparisons=leads,
        by_size=by_size,
        by_length=own.by_length() if own else [],
        ratings=gather_ratings(study.folder.path, own, may_quote=study.may_quote),
        runs=list(_finished_runs(study)),
        unfinished=study.unfinished,
        study=study.record.model_copy(update={"rows": rows}),
    )
    return results, own


def _finished_runs(study: Study) -> Iterator[FinishedRun]:
    for row in study.record.rows:
        for run in study.runs[row.name]:
            yield FinishedRun(
                row=row.name,
                recipe=row.recipe,
                pair=row.pair,
                train_size=row.train_size,
                seed=run.seed,
                scores=run.results.scores,
                training=run.results.training,
            )


def _summary(study: Study, own: Comparison | None) -> Iterator[str]:
    if study.record.data.phrasebook:
        yield PHRASEBOOK
    if own:
        yield from summarise(own)
    elif silent := study.systems(study.pair):
        yield not_ranked([system.name for system in silent])
    else:
        yield f"No run on all the data has scores for {languages(study.pair)} yet."
    if states := Counter(run.state for run in study.unfinished):
        done = sum(map(len, study.runs.values()))
        rest = listed(f"{number} {state}" for state, number in states.items())
        yield (
            f"The study is incomplete, with {done} of {counted(done + states.total(), 'run')} finished "
            f"({rest}), so its findings may change."
        )
    if skipped := [recipe.recipe for recipe in study.record.skipped]:
        yield f"Skipped: {listed(skipped)}. The last section says why."
