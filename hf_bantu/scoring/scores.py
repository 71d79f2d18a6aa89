"""Score translations against raw references."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hf_bantu.errors import DataError

METRIC_PATH = str(Path(__file__).parent / "translation_scores")


def score(translations: Sequence[str], references: Sequence[str]) -> dict[str, Any]:
    """BLEU, chrF and chrF++ from 0 to 100, with the length ratio and sacrebleu's signatures."""
    for name, lines in (("translations", translations), ("references", references)):
        if isinstance(lines, str) or not all(isinstance(line, str) for line in lines):
            raise DataError(f"The {name} must be a list of sentences, each a string.")
    if len(translations) != len(references):
        raise DataError(
            f"There are {len(translations):,} translations and {len(references):,} references. "
            "Give one translation for each reference."
        )
    if not any(line.strip() for line in references):
        raise DataError("The references are empty, so there is nothing to score against.")

    from hf_bantu.scoring.translation_scores.translation_scores import TranslationScores

    metric = TranslationScores(keep_in_memory=True)
    return metric.compute(predictions=list(translations), references=list(references))
