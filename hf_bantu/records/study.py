"""study.json: what a study was asked for. docs/study.md lists the fields."""

from typing import Literal

from pydantic import Field

from hf_bantu.records.manifest import DataRecord, DirectionName, Manifest
from hf_bantu.records.record import Json, Record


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


class UnfinishedRun(Record):
    row: str
    seed: int
    state: Literal["pending", "failed", "unreadable", "unlike"]
    reason: str | None = None
