"""BLEU, chrF and chrF++ as an `evaluate` metric.

`evaluate.load` copies this file alone, and wants one import a line.
"""

import uuid
from typing import Any

import datasets
import evaluate
import sacrebleu


class TranslationScores(evaluate.Metric):
    def __init__(self, *args: Any, experiment_id: str | None = None, **kwargs: Any) -> None:
        # Jobs that run side by side would otherwise share one cache file.
        super().__init__(*args, experiment_id=experiment_id or uuid.uuid4().hex, **kwargs)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Corpus BLEU, chrF and chrF++ from 0 to 100, with sacrebleu's defaults.",
            citation="Post (2018), A Call for Clarity in Reporting BLEU Scores",
            inputs_description="predictions and references: two lists of as many raw sentences.",
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, Any]:
        metrics = {
            "bleu": sacrebleu.BLEU(force=True),  # or its warning names an option that users do not have
            "chrf": sacrebleu.CHRF(),
            "chrf++": sacrebleu.CHRF(word_order=2),
        }
        scores: dict[str, Any] = {
            name: metric.corpus_score(predictions, [references]) for name, metric in metrics.items()
        }
        return {
            **{name: score.score for name, score in scores.items()},
            "length_ratio": scores["bleu"].ratio,
            "signatures": {name: str(metric.get_signature()) for name, metric in metrics.items()},
        }
