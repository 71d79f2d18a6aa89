"""The figures of a study, as its results.json holds them. docs/report.md lists the fields."""

from hf_bantu.evaluation.comparison.records import ComparisonResults, Standing
from hf_bantu.records import Record
from hf_bantu.records.results import Cost, Scores
from hf_bantu.records.study import StudyRecord, UnfinishedRun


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


class StudyResults(ComparisonResults):
    by_size: list[SizedStanding]
    runs: list[FinishedRun]
    unfinished: list[UnfinishedRun]
    study: StudyRecord
