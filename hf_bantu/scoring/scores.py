"""Score translations against raw references."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)

METRIC_PATH = str(Path(__file__).parent / "translation_scores")
FEWEST_TOKENISED = 100  # lines; sacrebleu warns from as many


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
    if (tokenised := sum(line.endswith(" .") for line in translations)) >= FEWEST_TOKENISED:
        logger.warning(
            f"{tokenised:,} of the {len(translations):,} translations end in a space and a full stop, as "
            "pre-tokenised text does. They are scored as they are, so BLEU may not match published figures."
        )

    from hf_bantu.scoring.translation_scores.translation_scores import TranslationScores

    metric = TranslationScores(keep_in_memory=True)
    return metric.compute(predictions=list(translations), references=list(references))
