"""Read a study's folder: its rows, and whichever of their runs are finished."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hf_bantu.errors import HfBantuError
from hf_bantu.evaluation.comparison.systems import Output, System
from hf_bantu.evaluation.study.folder import StudyFolder
from hf_bantu.evaluation.study.likeness import unlikeness
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.languages import Direction
from hf_bantu.records import MANIFEST, Manifest, Results, read_manifest, read_results
from hf_bantu.records.study import Row, StudyRecord, UnfinishedRun

_PATH_START = r"(?:~?/|\.\.?/|[A-Za-z]:\\)"


@dataclass(frozen=True)
class Run:
    seed: int
    folder: Path
    results: Results
    manifest: Manifest | None  # None for an outside system
    outputs: dict[str, Output]  # by direction


@dataclass(frozen=True)
class Study:
    folder: StudyFolder
    record: StudyRecord
    may_quote: bool  # whether the report may quote the corpus and name local paths
    runs: dict[str, list[Run]] = field(default_factory=dict)  # the finished ones by row, lowest seed first
    unfinished: list[UnfinishedRun] = field(default_factory=list)
    tests: dict[str, TestSet] = field(default_factory=dict)  # by direction

    @property
    def pair(self) -> str:
        return self.record.pair

    def systems(self, direction: str, train_size: int | None = None) -> list[System]:
        """The rows of one amount of data that have scores in a direction."""
        systems = []
        for row in self.record.rows:
            outputs = [run.outputs[direction] for run in self.runs[row.name] if direction in run.outputs]
            if outputs and row.train_size == train_size:
                also = f" With this data, {' and '.join(row.also)} would train the same." if row.also else ""
                systems.append(
                    System(row.name, row.description + also, outputs, None if row.model else row.recipe)
                )
        return systems

    def baseline(self, direction: str) -> str | None:
        scored = {system.name for system in self.systems(direction)}
        rows = {
            name: row.name
            for row in self.record.rows
            if row.name in scored
            for name in (row.recipe, *row.also)
        }
        return rows.get(f"baseline_{direction}") or rows.get("baseline")


def read_study(path: Path, may_quote: bool) -> Study:
    folder = StudyFolder(path)
    record = folder.read()
    public = record if may_quote else StudyRecord.model_validate(without_paths(record.as_json()))
    study = Study(folder, public, may_quote)
    for row in record.rows:
        study.runs[row.name] = []
        for seed in sorted(row.seeds):
            outcome = _read_run(study, row, seed)
            if isinstance(outcome, Run):
                study.runs[row.name].append(outcome)
            else:
                outcome.reason = outcome.reason if may_quote else without_paths(outcome.reason)
                study.unfinished.append(outcome)
    return study


def _read_run(study: Study, row: Row, seed: int) -> Run | UnfinishedRun:
    """One damaged run does not cost the others their report."""
    if not study.folder.is_finished(row, seed):
        return _not_finished(study, row, seed)
    try:
        run = _read_finished(study, study.folder.run(row, seed), seed)
        changes = row.manifest and run.manifest and unlikeness(row.manifest, run.manifest)
    except (HfBantuError, OSError, UnicodeDecodeError, KeyError) as error:
        reason = str(error).replace(f"{study.folder.path}/", "")
        return UnfinishedRun(row=row.name, seed=seed, state="unreadable", reason=reason)
    if changes:
        reason = f"It is left out, since it was not trained as the row is: {changes}."
        return UnfinishedRun(row=row.name, seed=seed, state="unlike", reason=reason)
    return run


def _not_finished(study: Study, row: Row, seed: int) -> UnfinishedRun:
    failure = study.folder.failure(row, seed)
    if not failure.is_file():
        return UnfinishedRun(row=row.name, seed=seed, state="pending")
    reason = f"See {failure.relative_to(study.folder.path).as_posix()}."
    if study.may_quote:  # an error may quote the corpus
        with suppress(OSError):  # another shard has just finished the run
            cause = failure.read_text(encoding="utf-8", errors="replace").strip().split("\n")[0]
            reason = f"{cause.rstrip('.')}. {reason}"
    return UnfinishedRun(row=row.name, seed=seed, state="failed", reason=reason)


def _read_finished(study: Study, folder: Path, seed: int) -> Run:
    results = read_results(folder)
    manifest = read_manifest(folder) if (folder / MANIFEST).is_file() else None
    outputs = {}
    for direction in results.scores:
        if direction not in study.tests:
            study.tests[direction] = study.folder.test_set(Direction.parse(direction))
        output = Output.read(folder, results, study.tests[direction], seed)
        if manifest and not (manifest.request.init or manifest.request.teacher):
            output = replace(output, knows_training=True)  # by the study's split, even with no fingerprints
        outputs[direction] = output
    return Run(seed, folder, results, manifest, outputs)


def without_paths(content: Any) -> Any:
    """Every local path cut to its last name."""
    if isinstance(content, dict):
        return {key: without_paths(value) for key, value in content.items()}
    if isinstance(content, list):
        return list(map(without_paths, content))
    if not isinstance(content, str):
        return content
    whole = re.sub(rf"^{_PATH_START}[^,;]*[/\\](?=[^/\\]+/?$)", "", content)  # which may hold spaces
    return re.sub(rf"(?<![^\s'\"`(=]){_PATH_START}(?:[^\s/\\]+[/\\])*(?=[^\s/\\])", "", whole)
