"""What a study stores, in study.json and results.json. docs/study.md and docs/report.md list the fields."""

from typing import Literal

from pydantic import Field

from hf_bantu.evaluation.comparison.records import ComparisonResults, Standing
from hf_bantu.records import Json, Manifest, Record
from hf_bantu.records.manifest import DataRecord, DirectionName
from hf_bantu.records.results import Cost, Scores


class Row(Record):
    """One line of the study's table: a run for each seed."""

    name: str = Field(pattern=r"^[^/\\]*[^/\\.][^/\\]*$")  # distinct, and a folder's name
    recipe: str  # `baseline_en-xh` for the baseline of another pair; the same along a data-size curve
    pair: DirectionName
    description: str
    seeds: list[int]
    train_size: int | None = None  # the scarce pair is cut to so many pairs; None for all of them
    model: str | None = None  # an outside system, by its own name: scored once, with no manifest or weights
    also: list[str] = []  # the recipes whose plan is the same as this row's
    manifest: Manifest | None = None  # what each of its runs starts with, but for the seed


class Skipped(Record):
    recipe: str
    reason: str
    needs: list[str]  # directions, and mono:LANGUAGE


class StudyRecord(Record):
    format_version: int
    pair: DirectionName
    roles: dict[str, str]
    size: str
    steps: int | None
    minutes: float | None
    set: Json
    equal_data: int | None
    budget_rule: str
    seeds: list[int]
    rows: list[Row]
    skipped: list[Skipped]
    train_pairs: int
    corpus: Json  # as `hf-bantu data stats` prints it
    data: DataRecord


class SizedStanding(Standing):
    pairs: int


class FinishedRun(Record):
    row: str
    recipe: str
    pair: str
    train_size: int | None
    seed: int
    scores: dict[str, Scores]
    training: Cost


class UnfinishedRun(Record):
    row: str
    seed: int
    state: Literal["pending", "failed", "unreadable", "unlike"]
    reason: str | None = None


class StudyResults(ComparisonResults):
    by_size: list[SizedStanding]
    runs: list[FinishedRun]
    unfinished: list[UnfinishedRun]
    study: StudyRecord
