"""The part of a model card that the Hub reads."""

import re

from huggingface_hub import EvalResult, ModelCardData

from hf_bantu.languages import Direction
from hf_bantu.models import find_family
from hf_bantu.publishing.licences import OTHER_LICENCE_NAME, default_licence, training_sources
from hf_bantu.publishing.parts import served_by_others, title_of
from hf_bantu.records import Manifest, Results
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
        library_name="ctranslate2" if manifest.export else find_family(manifest.family).library,
        pipeline_tag="translation",
        tags=["translation", manifest.family, "hf-bantu"],
        datasets=_hub_datasets(training_sources(manifest)) or None,
        metrics=["bleu", "chrf"],
        model_name=plain_name(f"{manifest.recipe.name}-{manifest.pair}"),
        eval_results=_eval_results(manifest, results) or None,
    )


def _eval_results(manifest: Manifest, results: Results) -> list[EvalResult]:
    tested_on = [source for source in manifest.data.sources if "test" in source.splits]
    test_set = _hub_datasets(tested_on) if len(tested_on) == 1 else []
    return [
        EvalResult(
            task_type="translation",
            task_name=f"Translation {direction}",
            dataset_type=test_set[0] if test_set else "custom",
            dataset_name=", ".join(plain_name(source.name) for source in tested_on),
            dataset_config=direction,
            dataset_split="test",
            metric_type=metric.replace("++", "pp"),
            metric_name=title + whose,
            metric_value=round(scores.as_json()[metric], 2),
        )
        for direction in results.scores
        for whose, scores in _labelled_scores(direction, manifest, results).items()
        for metric, title in METRICS.items()
    ]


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
