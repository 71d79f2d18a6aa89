"""The sections that any comparison has."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.records import Marks, Ranking, Ratings
from hf_bantu.reporting import plots, tables
from hf_bantu.reporting.pages.document import Block, Bullets, Cell, Gallery, Heading, Paragraph, Table
from hf_bantu.reporting.ratings.reading import FOLDER, KEY
from hf_bantu.reporting.sampling import rows_to_show
from hf_bantu.reporting.words import (
    ABSENT,
    METRICS,
    counted,
    difference,
    languages,
    listed,
    meanings,
    p_value,
)
from hf_bantu.scoring.counts import corpus_score, signatures
from hf_bantu.scoring.significance import RESAMPLES

MOST_PROBLEMS = 20
CONTRASTED_SENTENCES, CONTRASTED_SYSTEMS = 5, 4
FEWEST_WORDS = 5  # the chrF of a shorter sentence swings by chance
COLUMN_NOTES = {
    "BLEU gain": "The intervals are not corrected, so one may exclude zero and have no star.",
    "Off target": "Off target is the share of the output in another language.",
    "Length ratio": "The length ratio is words out over words in the references.",
    "BLEU deviation": "A deviation is the standard deviation over seeds.",
    "BLEU, lower-cased": "Lower-cased BLEU is for comparing with work that ignores case.",
    "Bits per character": "Fewer bits per character are better, whatever a model's vocabulary.",
}


def scores(comparison: Comparison) -> Iterator[Block]:
    ranking = comparison.ranking
    sentences = counted(ranking.sentences, "test sentence")
    yield Heading("Scores")
    yield Paragraph(f"{languages(comparison.test.direction)} on {sentences}, ranked by BLEU.")
    yield (table := tables.scores_table(ranking))
    yield Paragraph(" ".join([tables.legend(ranking), *_notes_on(table)]), "note")
    yield Gallery([plots.scores(comparison, metric) for metric in METRICS])
    yield Table(["Row", "What it is"], [[x.name, x.description] for x in comparison.systems], "prose")
    yield from whole_set(ranking)
    yield Heading("Further figures", 3)
    yield (details := tables.details_table(ranking))
    yield Paragraph(" ".join(_notes_on(details)), "note")


def _notes_on(table: Table) -> list[str]:
    return [note for column, note in COLUMN_NOTES.items() if column in table.header]


def whole_set(ranking: Ranking) -> Iterator[Block]:
    if ranking.left_out:
        yield Heading(f"On all {ranking.sentences + ranking.left_out:,} sentences", 3)
        yield Paragraph("For comparing with papers only: these flatter a row that has seen some of them.")
        yield tables.whole_set_table(ranking)


def differences(comparison: Comparison) -> Iterator[Block]:
    best, *others = (system.name for system in comparison.systems)
    if not others:
        return
    yield Heading("Differences")
    yield Paragraph(
        f"How far {best} leads each other row. A corrected p is the chance of seeing so large a difference "
        "between equally good systems, allowing for the number of comparisons."
    )
    yield from leads(comparison, "Against", {other: (best, other) for other in others})
    yield Paragraph("results.json compares every pair of rows.", "note")


def leads(comparison: Comparison, title: str, pairs: Mapping[str, tuple[str, str]]) -> Iterator[Block]:
    """A table, and what its marks mean."""
    rows, shown = [], []
    for name, (row, against) in pairs.items():
        cells: list[str | Cell] = [name]
        for metric in METRICS:
            shown.append(lead := comparison.lead(row, against, metric))
            cells += [difference(lead), p_value(lead.p_holm)]
        rows.append(cells)
    yield Table([title, "BLEU lead", "Corrected p", "chrF lead", "Corrected p"], rows)
    yield Paragraph(" ".join(["In brackets, 95% intervals.", *meanings(shown)]), "note")


def featured(comparison: Comparison) -> list[str]:
    """For a place that cannot hold all: the winner, the baseline, then the rest by rank."""
    names = [system.name for system in comparison.systems]
    return sorted(names, key=lambda name: name not in (names[0], comparison.baseline))


def sentence_length(comparison: Comparison, rows: Sequence[str]) -> Iterator[Block]:
    """`rows` are those to draw, as far as there are colours."""
    if not (groups := comparison.by_length()):
        return
    drawn = list(rows[: len(plots.COLOURS)])
    yield Heading("Sentence length")
    yield Gallery([plots.by_length(groups, drawn, metric) for metric in METRICS])
    if len(drawn) < len(rows):
        yield Paragraph(f"{len(drawn)} of {len(rows)} rows are drawn; results.json has all.", "note")


def most_different(comparison: Comparison) -> Iterator[Block]:
    names = featured(comparison)[:CONTRASTED_SYSTEMS]
    ranked, test = [scored for scored in comparison.ranked if scored.name in names], comparison.test
    chrf = np.array([corpus_score(scored.counts[0][:, None], "chrf") for scored in ranked])  # (systems, rows)
    gaps = np.ptp(chrf, axis=0)
    is_short = [len(test.sources[row].split()) < FEWEST_WORDS for row in comparison.rows]
    can_show = np.isin(comparison.rows, rows_to_show(comparison))
    places = sorted(np.flatnonzero(gaps * can_show), key=lambda place: (is_short[place], -gaps[place]))
    if not places:
        return
    yield Heading("Where they differ most")
    yield Paragraph(
        f"The sentences with the widest gap in chrF among {listed(scored.name for scored in ranked)}. "
        "They are extremes, and no sample of what is usual."
    )
    for place in places[:CONTRASTED_SENTENCES]:
        row = comparison.rows[place]
        lines = [["Reference", references[row]] for references in test.references]
        for scored, score in zip(ranked, chrf[:, place], strict=True):
            lines.append([f"{scored.name}, chrF {score:.0f}", scored.system.outputs[0].translations[row]])
        yield Table([f"Source, line {row + 1}", test.sources[row]], lines, "prose")


def ratings(found: Ratings) -> Iterator[Block]:
    yield Heading("Ratings")
    if found.rows:
        yield Paragraph(
            f"Blind marks from 1 (worst) to 5 (best), from {counted(found.files, 'file')}: the mean over "
            "sentences, ± its 95% margin. Each row is rated on one seed."
        )
        rows = [[rated.row, *_marks(rated.meaning), *_marks(rated.fluency)] for rated in found.rows]
        yield Table(["Row", "Meaning", "Sentences", "Fluency", "Sentences"], rows)
    else:
        yield Paragraph("No speaker has rated these translations. The scores only measure overlap of text.")
    if problems := found.problems[:MOST_PROBLEMS]:
        if more := len(found.problems) - len(problems):
            problems.append(f"results.json lists {more} more.")
        yield Bullets(problems)
    if found.sheet:
        yield Paragraph(
            f"Send speakers {found.sheet}, but not this report or {KEY}. Put each one's copy in {FOLDER}/ "
            "under a name of its own, and give hf-bantu report again.",
            "note",
        )


def _marks(marks: Marks | None) -> list[str]:
    if not marks:
        return [ABSENT, "0"]
    margin = "" if marks.margin is None else f" ± {marks.margin:.1f}"
    return [f"{marks.mean:.1f}{margin}", str(marks.sentences)]


def method(comparison: Comparison | None, facts: Sequence[str]) -> Iterator[Block]:
    """`facts` are the caller's own."""
    common = [
        f"Intervals and tests add the spread over seeds, if any, to that over {RESAMPLES:,} paired resamples "
        "of the test sentences, and use the t distribution. They do not cover other training data or "
        "domains. For each direction and metric, Holm's method corrects the comparisons with the baseline "
        "together, and the others together."
    ]
    if comparison:
        signed = signatures(comparison.test.references)
        common += [f"{tables.SCORE_TITLES[name]}, by sacrebleu: {text}" for name, text in signed.items()]
    yield Heading("Method")
    yield Bullets([*facts, *common])
