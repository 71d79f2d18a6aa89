"""The sections on what only a study can find: kinship, learning, the amount of data, other directions."""

from collections.abc import Iterator

from hf_bantu.corpus.options import SPLITS
from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.scored import spread
from hf_bantu.evaluation.study.runs import Run, Study
from hf_bantu.reporting import sections, tables, words
from hf_bantu.reporting.pages.document import Block, Bullets, Cell, Gallery, Heading, Paragraph, Table
from hf_bantu.reporting.study import plots
from hf_bantu.reporting.study.comparisons import KINSHIP
from hf_bantu.reporting.study.curves import learning_curves
from hf_bantu.reporting.study.records import StudyResults
from hf_bantu.reporting.summary import cautions
from hf_bantu.reporting.words import ABSENT, METRICS


def kinship(study: Study, comparison: Comparison) -> Iterator[Block]:
    names = {system.name for system in comparison.systems}
    if not (pairs := {" over ".join(pair): pair for pair in KINSHIP if set(pair) <= names}):
        return
    yield Heading("A related language against a distant one", 3)
    if equal := study.record.equal_data:
        yield Paragraph(f"Both languages were cut to {equal:,} pairs, so size does not explain a lead.")
    else:
        yield Paragraph("The two were not cut to equal amounts, so a lead may be from size, not kinship.")
    yield from sections.leads(comparison, "Rows", pairs)


def learning(study: Study, comparison: Comparison) -> Iterator[Block]:
    names = [system.name for system in comparison.systems]
    if not (pictures := learning_curves(study, names)):
        return
    yield Heading("Learning")
    yield Paragraph(
        "Bits per character, which compare across vocabularies; lower is better. Each seed has a line. A "
        "stage that never sees the study's pair is drawn dotted, on its own directions."
    )
    yield Gallery(pictures)
    rows = [[name, *(_bits(study.runs[name], split, study.pair) for split in SPLITS)] for name in names]
    if rows := [row for row in rows if set(row[1:]) != {ABSENT}]:
        yield Heading("Bits per character of the saved models", 3)
        yield Table(["Row", *(f"On {split}" for split in SPLITS)], rows)


def _bits(runs: list[Run], split: str, direction: str) -> str:
    measured = (run.results.likelihood.get(split, {}).get(direction) for run in runs)
    return words.mean(spread([likelihood.bits_per_character for likelihood in measured if likelihood]), ".2f")


def amount_of_data(results: StudyResults) -> Iterator[Block]:
    if not results.by_size:
        return
    yield Heading("Amount of data")
    yield Paragraph(f"The same recipes on nested subsets of the {results.pair} pairs, with 95% intervals.")
    yield Gallery([plots.by_size(results, metric) for metric in METRICS])
    rows: list[list[str | Cell]] = []
    for point in sorted(results.by_size, key=lambda point: (point.recipe, point.pairs)):
        mark = f" {words.STILL_IMPROVING}" if point.still_improving else ""
        scores = [words.with_interval(point.score(metric)) for metric in METRICS]
        rows.append([f"{point.recipe}, {point.pairs:,} pairs{mark}", *scores, str(len(point.seeds))])
    yield Table(["Row", *METRICS.values(), "Seeds"], rows)
    notes = ["With one seed, an interval counts only the test sentences."]
    if any(point.still_improving for point in results.by_size):
        notes.append(f"{words.STILL_IMPROVING} Still improving when it stopped.")
    yield Paragraph(" ".join(notes), "note")


def other_directions(results: StudyResults) -> Iterator[Block]:
    if not (rankings := {name: ranking for name, ranking in results.table.items() if name != results.pair}):
        return
    yield Heading("Other directions")
    for direction, ranking in rankings.items():
        yield Heading(f"{words.languages(direction)}, {words.counted(ranking.sentences, 'test sentence')}", 3)
        yield tables.scores_table(ranking)
        yield Paragraph(tables.legend(ranking), "note")
        if found := list(cautions(ranking)):
            yield Bullets(found)
