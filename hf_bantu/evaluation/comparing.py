"""A comparison's folder: score any systems on one test set into it, and read them back."""

import logging
from pathlib import Path

from hf_bantu.errors import RunError
from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.systems import Output, System
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.given_tests import held_out_part
from hf_bantu.evaluation.outside import OutsideSystem
from hf_bantu.evaluation.testset import TEST, TestSet
from hf_bantu.languages import Direction
from hf_bantu.records import FORMAT_VERSION, Record, read_record, read_results, write_record
from hf_bantu.system.files import is_empty

logger = logging.getLogger(__name__)

COMPARISON = "comparison.json"


class ComparisonRecord(Record):
    format_version: int
    pair: str
    systems: dict[str, str]  # what each is, by name; the first is the baseline


def score_systems(
    found: list[OutsideSystem], test: TestSet, folder: Path, *, beams: int | None, device: str
) -> None:
    _check_folder(folder, test)

    described = {system.name: system.description for system in found}
    record = ComparisonRecord(format_version=FORMAT_VERSION, pair=str(test.direction), systems=described)
    write_record(folder / COMPARISON, record)
    test.save(folder)
    for system in found:
        if not system.is_scored_in(folder / "systems" / system.name, beams):
            logger.info("Scoring %s.", system.name)
            system.score_into(folder / "systems" / system.name, test, beams=beams, device=device)


def read_comparison(folder: Path) -> Comparison:
    record = read_record(folder / COMPARISON, ComparisonRecord)
    if not (test := TestSet.saved_in(folder, Direction.parse(record.pair))):
        raise RunError(f"{folder / TEST} lacks the test set. Restore it, or compare into another --output.")
    systems = []
    for name, description in record.systems.items():
        own = folder / "systems" / name
        systems.append(System(name, description, [Output.read(own, read_results(own), test)]))
    return Comparison(test, systems, folder=folder, baseline=systems[0].name)


def held_out_by_runs(test: TestSet, systems: list[OutsideSystem]) -> TestSet:
    """On a run's own data, its test rows, unless a file has translations of all the data."""
    if any(system.translations and len(system.translations) == len(test) for system in systems):
        return test
    for system in systems:
        if system.model and (run := Path(system.model).expanduser()).is_dir():
            test = held_out_part(test, run, Fingerprints.read(run)) or test
    return test


def _check_folder(folder: Path, test: TestSet) -> None:
    if (folder / COMPARISON).is_file():
        pair = Direction.parse(read_record(folder / COMPARISON, ComparisonRecord).pair)
        if (folder / "systems").exists() and TestSet.saved_in(folder, pair) != test:
            raise RunError(f"{folder} holds a comparison on another test set. Choose another --output.")
    elif folder.exists() and (folder.is_file() or not is_empty(folder)):
        raise RunError(f"{folder} holds files that are not a comparison's. Choose a new or empty --output.")
