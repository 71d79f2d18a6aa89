"""`hf-bantu compare`: score any systems on one test set, and write the report."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from hf_bantu.corpus.options import Given
from hf_bantu.errors import RunError, SettingsError
from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.records import ComparisonResults, Ratings
from hf_bantu.evaluation.comparison.systems import Output, System
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.given_tests import Files, held_out_part, read_test_sets
from hf_bantu.evaluation.outside import GivenSystems, OutsideSystem, find_systems
from hf_bantu.evaluation.testset import TEST, TestSet
from hf_bantu.languages import Direction
from hf_bantu.records import FORMAT_VERSION, Json, Record, read_record, read_results, write_record
from hf_bantu.reporting import sections
from hf_bantu.reporting.pages.document import Block
from hf_bantu.reporting.ratings.writing import gather_ratings
from hf_bantu.reporting.summary import summarise
from hf_bantu.reporting.words import counted, languages
from hf_bantu.reporting.writing import write_report
from hf_bantu.system.devices import check_device_name
from hf_bantu.system.files import is_empty

logger = logging.getLogger(__name__)

COMPARISON = "comparison.json"


class ComparisonRecord(Record):
    format_version: int
    pair: str
    systems: dict[str, str]  # what each is, by name; the first is the baseline


def compare(
    systems: GivenSystems,
    *,
    src: str | Path | None = None,
    ref: Files = (),
    data: Given | Sequence[Given] = (),
    pair: str = "en-zu",
    columns: str | None = None,
    output: str | Path = "runs/comparison",
    beams: int | None = None,
    device: str = "auto",
) -> Json:
    """Write the report into `output`, and return its results. The first system is the baseline."""
    check_device_name(device)
    folder, direction = Path(output).expanduser(), Direction.parse(pair)
    if not (found := find_systems(systems)):
        raise SettingsError("Give the systems to compare: files of translations, runs, or models on the Hub.")
    tests = read_test_sets(data=data, src=src, ref=ref, pair=direction, columns=columns)
    test = _held_out_by_runs(tests[direction], found)
    for system in found:
        system.check(test, str(src or "the test set"))
    _check_folder(folder, test)

    described = {system.name: system.description for system in found}
    record = ComparisonRecord(format_version=FORMAT_VERSION, pair=str(direction), systems=described)
    write_record(folder / COMPARISON, record)
    test.save(folder)
    for system in found:
        if not system.is_scored_in(folder / "systems" / system.name, beams):
            logger.info("Scoring %s.", system.name)
            system.score_into(folder / "systems" / system.name, test, beams=beams, device=device)
    return report_comparison(folder, sentences=True)


def _held_out_by_runs(test: TestSet, systems: list[OutsideSystem]) -> TestSet:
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


def report_comparison(folder: Path, *, sentences: bool) -> Json:
    record = read_record(folder / COMPARISON, ComparisonRecord)
    if not (test := TestSet.saved_in(folder, Direction.parse(record.pair))):
        raise RunError(f"{folder / TEST} lacks the test set. Restore it, or compare into another --output.")
    systems = []
    for name, description in record.systems.items():
        own = folder / "systems" / name
        systems.append(System(name, description, [Output.read(own, read_results(own), test)]))
    comparison = Comparison(test, systems, folder=folder, baseline=systems[0].name)
    results = ComparisonResults(
        format_version=FORMAT_VERSION,
        summary=list(summarise(comparison)),
        pair=record.pair,
        table={record.pair: comparison.ranking},
        comparisons=comparison.leads,
        by_length=comparison.by_length(),
        ratings=gather_ratings(folder, comparison, may_quote=sentences),
    )
    title = f"Which system is best for {languages(record.pair)}?"
    return write_report(folder, title, results, _sections(comparison, results.ratings, sentences))


def _sections(comparison: Comparison, ratings: Ratings, sentences: bool) -> Iterator[Block]:
    yield from sections.scores(comparison)
    yield from sections.differences(comparison)
    yield from sections.sentence_length(comparison, sections.featured(comparison))
    if sentences:
        yield from sections.most_different(comparison)
    yield from sections.ratings(ratings)
    test = comparison.test
    facts = [
        f"Test set: {counted(len(test), 'sentence')}, each with {counted(len(test.references), 'reference')}."
    ]
    yield from sections.method(comparison, facts)
