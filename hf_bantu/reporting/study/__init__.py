"""A study's report, from whatever its folder holds so far: a comparison, with sections on the training."""

from collections.abc import Iterator
from pathlib import Path

from hf_bantu.evaluation.comparing import COMPARISON
from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.study.runs import Study, read_study
from hf_bantu.publishing.private_sources import public_data
from hf_bantu.records import Json
from hf_bantu.reporting import sections
from hf_bantu.reporting.comparison import report_comparison
from hf_bantu.reporting.pages.document import Block
from hf_bantu.reporting.study import background, findings, samples
from hf_bantu.reporting.study.comparisons import work_out
from hf_bantu.reporting.study.records import StudyResults
from hf_bantu.reporting.words import languages
from hf_bantu.reporting.writing import write_report

__all__ = ["report"]


def report(folder: str | Path, *, sentences: bool = True) -> Json:
    """Write the report into the folder of a study or a comparison, and return its results.json.

    Without `sentences` the report quotes nothing of the corpus and names no local path.
    """
    path = Path(folder).expanduser().resolve()
    if (path / COMPARISON).is_file():
        return report_comparison(path, sentences=sentences)
    study = read_study(path, may_quote=sentences)
    if not sentences:
        study.record.data = public_data(study.record.data)
        study.record.corpus["sources"] = [
            source.model_dump(exclude={"splits", "files"}) for source in study.record.data.sources
        ]
    results, own = work_out(study)
    title = f"Which protocol is best for {languages(study.pair)}?"
    return write_report(path, title, results, _sections(study, results, own))


def _sections(study: Study, results: StudyResults, own: Comparison | None) -> Iterator[Block]:
    if own:
        yield from sections.scores(own)
        yield from sections.differences(own)
        yield from findings.kinship(study, own)
        yield from findings.learning(study, own)
    yield from findings.amount_of_data(results)
    if own:
        yield from sections.sentence_length(own, samples.featured(study, own))
        yield from samples.translations(study, own)
        if study.may_quote:
            yield from sections.most_different(own)
        yield from sections.ratings(results.ratings)
    yield from findings.other_directions(results)
    yield from background.data(study.record)
    yield from sections.method(own, background.training_facts(study.record))
    yield from background.not_run(study)
