"""Score translations against raw references."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hf_bantu.errors import DataError

if TYPE_CHECKING:
    from hf_bantu.scoring.counts import ReferenceSets

logger = logging.getLogger(__name__)

METRIC_PATH = str(Path(__file__).parent / "translation_scores")
FEWEST_TOKENISED = 100  # lines; sacrebleu warns from as many


def score(translations: Sequence[str], references: Sequence[str] | ReferenceSets) -> dict[str, Any]:
    """BLEU, chrF and chrF++ from 0 to 100, with the length ratio and sacrebleu's signatures.

    `references` is a list of sentences, or a list of such lists: one for each set of references.
    """
    if not _is_sentences(translations):
        raise DataError("The translations must be a list of sentences, each a string.")
    reference_sets = _as_sets(references, len(translations))
    warn_if_tokenised(translations)

    from hf_bantu.scoring.counts import count, overlap_scores, signatures

    return {**overlap_scores(count(translations, reference_sets)), "signatures": signatures(reference_sets)}


def warn_if_tokenised(translations: Sequence[str]) -> None:
    if (tokenised := sum(line.endswith(" .") for line in translations)) >= FEWEST_TOKENISED:
        logger.warning(
            f"{tokenised:,} of the {len(translations):,} translations end in a space and a full stop, as "
            "pre-tokenised text does. They are scored as they are, so BLEU may not match published figures."
        )


def _is_sentences(lines: Any, kind: Any = str) -> bool:
    is_list = hasattr(lines, "__len__") and not isinstance(lines, str)
    return is_list and all(isinstance(line, kind) for line in lines)


def _as_sets(references: Any, sentences: int) -> list[list[str | None]]:
    if _is_sentences(references):
        references = [references]
    if isinstance(references, str) or not all(_is_sentences(column, str | None) for column in references):
        raise DataError("The references must be a list of sentences, each a string, or a list of such lists.")
    sets = [list(column) for column in references]
    for column in sets:
        if len(column) != sentences:
            cure = "Give one translation for each reference."
            if len(sets) == sentences > 1:
                cure = "Give a list for each set of references, not for each sentence."
            raise DataError(f"There are {sentences:,} translations and {len(column):,} references. {cure}")
    if not any(line and line.strip() for column in sets for line in column):
        raise DataError("The references are empty, so there is nothing to score against.")
    for number, lines in enumerate(zip(*sets, strict=True), 1):
        if all(line is None for line in lines):
            raise DataError(f"Sentence {number:,} has no reference in any set. Give it one, or leave it out.")
    return sets
