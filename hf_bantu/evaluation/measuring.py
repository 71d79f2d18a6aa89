"""Translate a test set, and gather every figure for each direction."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.testset import TestSet, on_one_line, translations_file, write_lines
from hf_bantu.languages import Direction, off_target
from hf_bantu.records import Json
from hf_bantu.records.results import Likelihood, Scores
from hf_bantu.scoring.counts import REPORTED, count, overlap_scores, signatures
from hf_bantu.scoring.scores import warn_if_tokenised
from hf_bantu.scoring.significance import estimate, independent_groups, resample
from hf_bantu.translation.drafts import count_edits, fallback_share
from hf_bantu.translation.translator import Translator, only_engine

if TYPE_CHECKING:
    from datasets import Dataset

logger = logging.getLogger(__name__)

SAMPLE_PAIRS = 500
NOT_KNOWN = (
    "Not known, so test sentences may be among those that it learnt from. Only a run's own folder records "
    "its training text; a file, a pretrained model, an export or a run of release 0.1 does not."
)
PARTLY_KNOWN = "It builds on a model whose training text is not known, and which may have seen more."


def score_test_split(
    folder: Path, translator: Translator, test: TestSet, faster: Translator | None = None
) -> Scores | None:
    """Score a run by the fingerprints in its folder, and save the test set and the translations there."""
    trained_on = Fingerprints.read(folder)
    if not len(test):
        logger.warning("%s has no test pairs, so it has no scores. Give some with --test.", test.direction)
        return None
    if trained_on.seen(test.sources, *test.references).all():
        logger.warning(
            "%s has no scores: the model that this run builds on was trained on all of its test pairs. "
            "Score it on others with `hf-bantu evaluate`.",
            test.direction,
        )
        return None
    scores, translations = score_direction(translator, test, trained_on, faster=faster)
    test.save(folder)
    write_lines(translations_file(folder, test.direction), translations)
    return scores


def score_direction(
    translator: Translator,
    test: TestSet,
    trained_on: Fingerprints,
    *,
    beams: int | None = None,
    faster: Translator | None = None,
) -> tuple[Scores, list[str]]:
    """The scores of the rows that were not trained on, of which there must be some, and all translations.

    `faster` is the same model on another engine, which then translates.
    """
    direction = test.direction
    logger.info("Translating %s held-out sentences, %s.", f"{len(test):,}", direction)
    drafts = (faster or translator).draft(
        test.sources, to=direction.target, source=direction.source, beams=beams
    )
    translations = on_one_line(draft.text for draft in drafts)
    scores = score_translations(test, translations, trained_on, translator.other_languages(direction))
    scores.edits, scores.fallback = count_edits(drafts), fallback_share(drafts)
    if scores.is_mostly_fallback:
        scores.notes["bleu"] = (
            f"The model gave nothing for {scores.fallback:.0%} of the sentences, and the source was copied. "
            "So these scores are not the model's, and it is not ranked or chosen."
        )

    unseen = test.select(np.flatnonzero(~trained_on.seen(test.sources, *test.references)))
    engine = only_engine(translator, direction)
    measured = engine.likelihood(unseen.sources, unseen.references[0], direction) if engine else None
    if not measured:
        return scores, translations
    if measured.too_long:
        scores.notes["perplexity"] = (
            f"Without {measured.too_long} pairs that are longer than the model's positions."
        )
    figures = {name: getattr(measured, name) for name in Likelihood.model_fields}
    return scores.model_copy(update=figures), translations


def score_translations(
    test: TestSet, translations: list[str], trained_on: Fingerprints, other_languages: Sequence[str] = ()
) -> Scores:
    """The figures that need no model. `notes` says why one is missing or partial."""
    warn_if_tokenised(translations)
    seen = trained_on.seen(test.sources, *test.references)
    counts = count(translations, test.references)
    unseen = [line for line, is_seen in zip(translations, seen, strict=True) if not is_seen]
    identified = off_target(unseen, test.direction, other_languages)
    notes = {"off_target": identified.reason} if identified.reason else {}
    if not trained_on.is_complete:
        notes["seen_in_training"] = NOT_KNOWN if trained_on.is_unknown else PARTLY_KNOWN
    groups = independent_groups(test.sources, *test.references)[~seen]
    figures = {
        **overlap_scores(counts[~seen]),
        **dict.fromkeys(Likelihood.model_fields),
        "off_target": identified.rate,
        "sentences": len(unseen),
        "seen_in_training": None if trained_on.is_unknown else int(seen.sum()),
        "whole_set": {**overlap_scores(counts), "sentences": len(test)} if seen.any() else None,
        "intervals": _intervals(counts[~seen], groups),
        "by_source": _by_source(counts[~seen], groups, test.select(np.flatnonzero(~seen)).origins),
        "signatures": signatures(test.references),
        "notes": notes,
    }
    return Scores.model_validate(figures)


def _intervals(counts: np.ndarray, groups: np.ndarray) -> dict[str, list[float]]:
    """How far each score would move with other sentences of the same kind."""
    estimates = {metric: estimate(resample(counts[None], metric, groups)) for metric in REPORTED}
    return {
        metric: [max(0.0, found.low), min(100.0, found.high)]
        for metric, found in estimates.items()
        if found.low is not None and found.high is not None
    }


def _by_source(counts: np.ndarray, groups: np.ndarray, origins: list[str]) -> dict[str, Json]:
    """The largest source first."""
    if len(sizes := Counter(origins)) < 2:
        return {}
    return {
        name: {
            **overlap_scores(counts[own]),
            "sentences": size,
            "intervals": _intervals(counts[own], groups[own]),
        }
        for name, size in sizes.most_common()
        for own in [np.array(origins) == name]
    }


def likelihood(translator: Translator, direction: Direction, rows: Dataset) -> Likelihood:
    """Its figures are None for a chain of models, or one without probabilities."""
    engine = only_engine(translator, direction)
    measured = engine and engine.likelihood(rows["source"][:], rows["target"][:], direction)
    return Likelihood(**{name: getattr(measured, name, None) for name in Likelihood.model_fields})


def sample(rows: Dataset, most: int = SAMPLE_PAIRS) -> Dataset:
    """Evenly spaced rows, the same for every seed."""
    size = min(most, len(rows))
    return rows.select([index * len(rows) // size for index in range(size)], keep_in_memory=True)
