"""study.json: what a study is, kept true as later commands add seeds and rows."""

from hf_bantu.corpus.bitext import BACKGROUND, DATA, WHOLE
from hf_bantu.corpus.statistics import statistics
from hf_bantu.errors import RunError
from hf_bantu.evaluation.study.folder import STUDY, StudyFolder
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.languages import Direction
from hf_bantu.models import machine_setting_names
from hf_bantu.records import FORMAT_VERSION, Json, write_record
from hf_bantu.records.differences import differences, other_release
from hf_bantu.records.manifest import DataRecord, StoredOptions
from hf_bantu.records.study import StudyRecord
from hf_bantu.runner.spec.request import Request
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.study.rows import UNTOUCHED, Rows
from hf_bantu.study.sizes import pairs_by_role

# Rows can be compared only while these stay the same.
FIXED = {"pair", "roles", "size", "steps", "minutes", "set", "equal_data"}


def budget_rule(request: Request) -> str:
    if not request.has_budget:
        return "Every stage of every run trains until its dev score stops improving."
    amount = f"{request.steps:,} updates" if request.steps else f"{request.minutes:g} minutes"
    return f"Every run has {amount} in all, shared among its stages, and keeps its best checkpoint on dev."


def describe(rows: Rows, equal_data: int | None) -> StudyRecord:
    request, corpus = rows.request, rows.corpus
    roles = {**request.pair._asdict(), "related": request.related, "distant": request.distant}
    pairs = sorted({bitext.languages for bitext in corpus.bitexts})
    given = {name: value for name, value in request.overrides.items() if name not in machine_setting_names()}
    for _, system in rows.entries:
        if isinstance(system, RunSpec):
            given |= system.identity.set  # as numbers, where they were typed as text
    counts = pairs_by_role(corpus, request.pair)
    return StudyRecord(
        format_version=FORMAT_VERSION,
        pair=str(request.pair),
        roles={role: language for role, language in roles.items() if language},
        size=str(request.size),
        steps=request.steps,
        minutes=request.minutes,
        set=given,
        equal_data=equal_data,
        budget_rule=budget_rule(request),
        seeds=rows.seeds,
        rows=[entry.row for entry in rows.entries],
        skipped=rows.skipped,
        train_pairs=counts[DATA] + counts[WHOLE] or counts.total(),  # a data-size curve ends at one's own
        corpus=statistics(corpus.bitexts, request.pair.target),
        data=DataRecord(
            **corpus.describe(pairs, [text.language for text in corpus.texts]),
            phrasebook=corpus.is_phrasebook,
            options=StoredOptions(**request.options.stored()),
        ),
    )


def check_folder(folder: StudyFolder, study: StudyRecord) -> None:
    """Refuse a folder that holds another study, or other files."""
    path = folder.path
    has_files = path.is_file() or any(not entry.name.startswith(".") for entry in path.glob("*"))
    if not folder.exists:  # asked last, since another shard may have just begun
        if has_files:
            raise RunError(f"{path} holds files that are not a study's. Choose a new or empty --output.")
        return
    stored = folder.read()
    changes = list(differences(_identity(stored), _identity(study)))
    if changes and _background(stored) != _background(study):  # the digests cannot say what changed
        changes.insert(0, f"--background had {', '.join(_background(stored)) or 'no text'}")
    stored_rows = {row.name: row for row in stored.rows}
    for row in study.rows:
        before = stored_rows.get(row.name, row)
        if bool(before.model) != bool(row.model):
            changes.append(f"the row {row.name} was {before.model or 'a recipe'}")
        elif row.name == UNTOUCHED and before.model != row.model:
            changes.append(f"--init was {before.model}")
    if changes:
        raise RunError(
            f"{path} holds a study with other settings or data: {'; '.join(changes[:5])}. "
            "Give its options again to go on with it, or choose another --output."
            + other_release(next((row.manifest for row in stored.rows if row.manifest), None))
        )


def _identity(study: StudyRecord) -> Json:
    return {**study.model_dump(include=FIXED), "data": study.data.model_dump()["pairs"]}


def _background(study: StudyRecord) -> list[str]:
    return sorted(source.name for source in study.data.sources if BACKGROUND in source.splits)


def record(folder: StudyFolder, study: StudyRecord, rows: Rows) -> None:
    """Write the study, with the rows and seeds of earlier commands kept, and its test sets."""
    write_record(folder.path / STUDY, _merged(folder.read(), study) if folder.exists else study)
    directions = {Direction.parse(study.pair)}
    for _, system in rows.entries:
        directions.update(system.routes if isinstance(system, RunSpec) else ())
    for direction in directions & rows.corpus.sizes("test").keys():
        if not TestSet.saved_in(folder.path, direction):
            TestSet.of_corpus(rows.corpus, direction).save(folder.path)


def _merged(stored: StudyRecord, study: StudyRecord) -> StudyRecord:
    rows = {row.name: row for row in stored.rows}
    for row in study.rows:
        earlier = rows.get(row.name, row)
        rows[row.name] = row.model_copy(update={"seeds": sorted({*earlier.seeds, *row.seeds})})
    running = {name for row in rows.values() for name in (row.name, *row.also)}
    skipped = {
        recipe.recipe: recipe for recipe in (*stored.skipped, *study.skipped) if recipe.recipe not in running
    }
    changes = {
        "seeds": sorted({*stored.seeds, *study.seeds}),
        "rows": list(rows.values()),
        "skipped": list(skipped.values()),
        "data": study.data if study.data.monolingual else stored.data,
    }
    return study.model_copy(update=changes)
