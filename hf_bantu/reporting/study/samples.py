"""Sentences side by side, and the alignments of one of them."""

import csv
import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from hf_bantu.corpus.sources.reading import PHRASEBOOK
from hf_bantu.evaluation.comparison.cache import cached
from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.study.runs import Run, Study
from hf_bantu.languages import Direction
from hf_bantu.records import Json
from hf_bantu.reporting import sections
from hf_bantu.reporting.pages.document import Block, Gallery, Heading, Paragraph, Table
from hf_bantu.reporting.sampling import is_copy, rows_to_show
from hf_bantu.reporting.study import plots
from hf_bantu.reporting.words import listed

logger = logging.getLogger(__name__)

MOST_ALIGNMENTS = 6
FROM_PHRASEBOOK = (
    "The sentences and references are the bundled phrasebook's: model-written, and unchecked by speakers."
)


@dataclass(frozen=True)
class Samples:
    sources: list[str]  # the first is the one that is aligned
    references: list[str]  # blank where there is none
    translations: dict[str, list[str]] = field(default_factory=dict)  # by row
    alignments: dict[str, Json] = field(default_factory=dict)
    unopened: list[str] = field(default_factory=list)


def featured(study: Study, comparison: Comparison) -> list[str]:
    """For a picture that cannot hold all: the winner, the baseline, other families, then the rest by rank."""
    names = sections.featured(comparison)
    families = {name: (run := study.runs[name][0]).manifest and run.manifest.family for name in names}
    usual = families[comparison.baseline or names[0]]
    return [*names[:2], *sorted(names[2:], key=lambda name: families[name] == usual)]


def translations(study: Study, comparison: Comparison) -> Iterator[Block]:
    samples = _of_test_set(comparison) if study.may_quote else _of_phrasebook(comparison.test.direction)
    yield Heading("Translations")
    if not samples.sources:
        yield Paragraph(
            "Every test sentence has its own source as its reference, so none is shown."
            if study.may_quote
            else "This report quotes no corpus sentence, and the phrasebook lacks its source language."
        )
        return
    if not study.may_quote:
        yield Paragraph(f"{FROM_PHRASEBOOK} They may be unlike the text that the models learnt from.")
    elif study.record.data.phrasebook:
        yield Paragraph(FROM_PHRASEBOOK)
    else:
        yield Paragraph("Test sentences, chosen by their length, and never by their scores.")
    _ask_the_models(study, comparison, samples)
    names = [system.name for system in comparison.systems if system.name in samples.translations]
    for number, (source, reference) in enumerate(zip(samples.sources, samples.references, strict=True)):
        rows = [["Reference", reference]] if reference else []
        rows += [[name, samples.translations[name][number]] for name in names]
        yield Table(["Source", source], rows, "prose")
    unopened = f" The models of {listed(samples.unopened)} could not be opened." if samples.unopened else ""
    yield Paragraph(f"Each row's lowest finished seed.{unopened}", "note")
    if samples.alignments:
        yield Heading("Alignments")
        yield Paragraph(
            "Where a model looks in the first source above (across) for each subword of its own translation "
            "(down). Darker is more, and · is a space."
        )
        aligned = enumerate(samples.alignments.items(), 1)
        yield Gallery([plots.alignment(number, row, found) for number, (row, found) in aligned])


def _at_lengths(lengths: dict[int, int], shares: tuple[float, ...]) -> list[int]:
    """The rows that are longer than these shares of the others: chosen by length, never by score."""
    rows = sorted(lengths, key=lengths.__getitem__)
    return list(dict.fromkeys(rows[int(share * len(rows))] for share in shares if rows))


def _of_test_set(comparison: Comparison) -> Samples:
    lengths = {row: len(comparison.test.sources[row]) for row in rows_to_show(comparison)}
    rows = _at_lengths(lengths, (0.1, 0.4, 0.7))
    chosen = comparison.test.select(rows)
    known = {
        system.name: [system.outputs[0].translations[row] for row in rows] for system in comparison.systems
    }
    return Samples(chosen.sources, chosen.references[0], known)


def _of_phrasebook(direction: Direction) -> Samples:
    lines = (PHRASEBOOK / "phrasebook.tsv").read_text(encoding="utf-8").splitlines()
    rows = [row for row in csv.DictReader(lines, delimiter="\t") if direction.source in row]
    rows = [row for row in rows if not is_copy(row[direction.source], row.get(direction.target, ""))]
    lengths = {number: len(row[direction.source]) for number, row in enumerate(rows)}
    chosen = [rows[number] for number in _at_lengths(lengths, (0.99, 0.8, 0.5))]  # they are all short
    return Samples(
        [row[direction.source] for row in chosen], [row.get(direction.target, "") for row in chosen]
    )


def _ask_the_models(study: Study, comparison: Comparison, samples: Samples) -> None:
    """Add the alignments, and the translations that no run has stored."""
    for name in featured(study, comparison):
        run, known = study.runs[name][0], samples.translations.get(name)
        wants_alignment = len(samples.alignments) < MOST_ALIGNMENTS
        if not run.manifest or (known and not wants_alignment):
            continue
        if not (found := _ask(study, run, samples.sources, known)):
            samples.unopened.append(name)
            continue
        samples.translations[name] = found["translations"]
        if found["alignment"] and wants_alignment:
            samples.alignments[name] = found["alignment"]
    if samples.unopened:
        logger.warning("The report does without models that do not open: %s.", ", ".join(samples.unopened))


def _ask(study: Study, run: Run, sources: list[str], known: list[str] | None) -> Json:
    direction = Direction.parse(study.pair)

    def work_out() -> Json:
        from hf_bantu.loading import open_model
        from hf_bantu.translation.translator import only_engine

        translator = open_model(run.folder)
        translations = known or translator.translate(sources, to=direction.target, source=direction.source)
        engine = only_engine(translator, direction)
        alignment = engine and engine.align(sources[0], translations[0], direction)
        return {"translations": translations, "alignment": asdict(alignment) if alignment else None}

    assert run.manifest
    inputs = ["samples", run.manifest.as_json(), run.results.as_json(), direction, sources, known]
    try:
        return cached(study.folder.path, inputs, work_out)
    except Exception as error:  # deleted weights fail in as many ways as there are families and libraries
        logger.debug("Cannot ask the model in %s: %s", run.folder, error)
        return {}
