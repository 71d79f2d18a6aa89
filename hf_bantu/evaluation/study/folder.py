"""Where a study keeps things, and the one place that reads its own files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from hf_bantu.errors import RunError
from hf_bantu.evaluation.testset import TEST, TestSet, on_one_line
from hf_bantu.languages import Direction
from hf_bantu.records import is_finished, read_record
from hf_bantu.records.reading import read_test_set_of_format_1
from hf_bantu.records.study import Row, StudyRecord
from hf_bantu.system.files import writing

STUDY = "study.json"


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def exists(self) -> bool:
        return (self.path / STUDY).is_file()

    def read(self) -> StudyRecord:
        if not self.exists:
            raise RunError(
                f"{self.path} has no {STUDY}. Give the output folder of `hf-bantu study` or `compare`."
            )
        return read_record(self.path / STUDY, StudyRecord)

    def test_set(self, direction: Direction) -> TestSet:
        """Saved here, so that the report needs no corpus."""
        if test := TestSet.saved_in(self.path, direction):
            return test
        if not (sides := read_test_set_of_format_1(self.path / TEST / f"{direction}.json")):
            raise RunError(
                f"{self.path / TEST} lacks the {direction} test set. Give the study's command again."
            )
        sources, references = map(on_one_line, sides)
        return TestSet(direction, sources, [references])

    def run(self, row: Row, seed: int) -> Path:
        return self.path / "runs" / row.name / f"seed-{seed}"

    def is_finished(self, row: Row, seed: int) -> bool:
        return is_finished(self.run(row, seed))

    def failure(self, row: Row, seed: int) -> Path:
        """The error that ended the run's last attempt, if one did."""
        return self.path / "runs" / row.name / f"seed-{seed}.failed.txt"

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Shards take turns at the files that they all write."""
        with writing(self.path / ".lock"):
            held = FileLock(self.path / ".lock").acquire()
        with held:
            yield
