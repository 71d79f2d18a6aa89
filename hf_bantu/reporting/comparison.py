"""`hf-bantu compare`: any systems on one test set, and their report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from hf_bantu.corpus.options import Given
from hf_bantu.errors import SettingsError
from hf_bantu.evaluation.comparing import held_out_by_runs, read_comparison, score_systems
from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.records import ComparisonResults, Ratings
from hf_bantu.evaluation.given_tests import Files, read_test_sets
from hf_bantu.evaluation.outside import GivenSystems, find_systems
from hf_bantu.languages import Direction
from hf_bantu.records import FORMAT_VERSION, Json
from hf_bantu.reporting import sections
from hf_bantu.reporting.pages.document import Block
from hf_bantu.reporting.ratings.writing import gather_ratings
from hf_bantu.reporting.summary import summarise
from hf_bantu.reporting.words import counted, languages
from hf_bantu.reporting.writing import write_report
from hf_bantu.system.devices import check_device_name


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
    test = held_out_by_runs(tests[direction], found)
    for system in found:
        system.check(test, str(src or "the test set"))
    score_systems(found, test, folder, beams=beams, device=device)
    return report_comparison(folder, sentences=True)


def report_comparison(folder: Path, *, sentences: bool) -> Json:
    comparison = read_comparison(folder)
    pair = str(comparison.test.direction)
    results = ComparisonResults(
        format_version=FORMAT_VERSION,
        summary=list(summarise(comparison)),
        pair=pair,
        table={pair: comparison.ranking},
        comparisons=comparison.leads,
        by_length=comparison.by_length(),
        ratings=gather_ratings(folder, comparison, may_quote=sentences),
    )
    title = f"Which system is best for {languages(pair)}?"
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
