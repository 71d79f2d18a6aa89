"""Where a study keeps things, and the one place that reads its own files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from hf_bantu.errors import RunError
from hf_bantu.evaluation.testset import TEST, TestSet, on_one_line
from hf_bantu.languages import Direction
from hf_bantu.records import MANIFEST, Manifest, is_finished, read_manifest, read_record
from hf_bantu.records.study import Row, StudyRecord
from hf_bantu.system.files import read_json, writing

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
        study = read_record(self.path / STUDY, StudyRecord)
        for row in study.rows:
            if not row.manifest and not row.model:  # format 1 had them in the runs alone
                row.manifest = self._first_manifest(row)
        return study

    def _first_manifest(self, row: Row) -> Manifest | None:
        for seed in sorted(row.seeds):
            if (self.run(row, seed) / MANIFEST).is_file():
                try:
                    return read_manifest(self.run(row, seed)).model_copy(update={"files": {}})
                except RunError:  # the report names a damaged run
                    continue
        return None

    def test_set(self, direction: Direction) -> TestSet:
        """Saved here, so that the report needs no corpus."""
        if test := TestSet.saved_in(self.path, direction):
            return test
        format_1 = self.path / TEST / f"{direction}.json"
        if not format_1.is_file():
            raise RunError(
                f"{self.path / TEST} lacks the {direction} test set. Give the study's command again."
            )
        sides = read_json(format_1)
        return TestSet(direction, on_one_line(sides["source"]), [on_one_line(sides["target"])])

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
