"""The part of a model card that the Hub reads."""

import re

from huggingface_hub import EvalResult, ModelCardData

from hf_bantu.languages import Direction
from hf_bantu.models import find_family
from hf_bantu.publishing.licences import OTHER_LICENCE_NAME, default_licence, training_sources
from hf_bantu.publishing.parts import served_by_others, title_of
from hf_bantu.records import Json, Manifest, Results
from hf_bantu.records.manifest import ROOT, SourceRecord
from hf_bantu.records.results import Scores

METRICS = {"bleu": "BLEU", "chrf": "chrF", "chrf++": "chrF++"}


def card_metadata(manifest: Manifest, results: Results) -> ModelCardData:
    base, licence = manifest.request.init, default_licence(manifest)
    return ModelCardData(
        # The Hub rejects a name that is not its own.
        base_model=base.name if base and base.revision else None,
        language=languages_of(manifest),
        license=licence,
        license_name=OTHER_LICENCE_NAME if licence == "other" else None,
        library_name=_library(manifest),
        pipeline_tag="translation",
        tags=["translation", manifest.families[manifest.parts[0]], "hf-bantu"],
        datasets=_hub_datasets(training_sources(manifest)) or None,
        metrics=["bleu", "chrf"],
        model_name=plain_name(f"{manifest.recipe.name}-{manifest.pair}"),
        # The Hub would show a refitted run's scores as its own.
        eval_results=None if manifest.request.is_refitted else _eval_results(manifest, results) or None,
    )


def _library(manifest: Manifest) -> str:
    first = manifest.parts[0]
    return "ctranslate2" if manifest.converted(first) else find_family(manifest.families[first]).library


def _eval_results(manifest: Manifest, results: Results) -> list[EvalResult]:
    return [
        EvalResult(
            task_type="translation",
            task_name=f"Translation {direction}",
            dataset_type=_dataset_type(sources),
            dataset_name=", ".join(plain_name(source.name) for source in sources),
            # The Hub's client merges results whose datasets differ only in name.
            dataset_config=direction + suffix,
            dataset_split="test",
            metric_type=metric.replace("++", "pp"),
            metric_name=title + whose,
            metric_value=round(figures[metric], 2),
        )
        for direction in results.scores
        for whose, scores in _labelled_scores(direction, manifest, results).items()
        for suffix, sources, figures in _test_sets(tested_on(manifest, direction), scores)
        for metric, title in METRICS.items()
    ]


def tested_on(manifest: Manifest, direction: str) -> list[SourceRecord]:
    """Older runs did not record which direction a source was tested in."""
    record = manifest.data.held_out.get(direction)
    sources = [source for source in manifest.data.sources if "test" in source.splits]
    return [source for source in sources if not (record and record.sources) or source.name in record.sources]


def _test_sets(sources: list[SourceRecord], scores: Scores) -> list[tuple[str, list[SourceRecord], Json]]:
    """The whole test set, then each of its sources."""
    parts = [
        (f"-{plain_name(name)}", [source for source in sources if source.name == name], figures)
        for name, figures in scores.by_source.items()
    ]
    return [("", sources, scores.as_json()), *parts]


def _dataset_type(sources: list[SourceRecord]) -> str:
    on_the_hub = _hub_datasets(sources) if len(sources) == 1 else []
    return on_the_hub[0] if on_the_hub else "custom"


def _labelled_scores(direction: str, manifest: Manifest, results: Results) -> dict[str, Scores]:
    """Where another system serves a direction, the model that the Hub's own snippets load is listed too."""
    if not (other := served_by_others(manifest).get(direction)):
        return {"": results.scores[direction]}
    return {
        f" ({title_of(system, manifest)})": results.parts[system].test[direction] for system in (other, ROOT)
    }


def languages_of(manifest: Manifest) -> list[str]:
    return list(dict.fromkeys(code for name in manifest.data.pairs for code in Direction.parse(name)))


def _hub_datasets(sources: list[SourceRecord]) -> list[str]:
    """The Hub rejects a card that lists any other kind of dataset."""
    found = (re.match(r"hf:([\w.-]+/[\w.-]+)", source.pinned or "") for source in sources)
    return list(dict.fromkeys(match[1] for match in found if match))


def plain_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name)
