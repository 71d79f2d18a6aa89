"""`hf_bantu.score` as an `evaluate` metric.

`evaluate.load` copies this file alone, and wants one import a line.
"""

import uuid
from itertools import zip_longest
from typing import Any

import datasets
import evaluate

import hf_bantu


class TranslationScores(evaluate.Metric):
    def __init__(self, *args: Any, experiment_id: str | None = None, **kwargs: Any) -> None:
        # Jobs that run side by side would otherwise share one cache file.
        super().__init__(*args, experiment_id=experiment_id or uuid.uuid4().hex, **kwargs)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Corpus BLEU, chrF and chrF++ from 0 to 100, with sacrebleu's defaults.",
            citation="Post (2018), A Call for Clarity in Reporting BLEU Scores",
            inputs_description="predictions: raw sentences. references: a sentence, or a list, for each.",
            features=[
                datasets.Features({"predictions": text, "references": references})
                for references in (datasets.List(text), text)
            ],
        )

    def _compute(self, predictions: list[str], references: list[Any]) -> dict[str, Any]:
        by_sentence = [[reference] if isinstance(reference, str) else reference for reference in references]
        return hf_bantu.score(predictions, list(zip_longest(*by_sentence)))
