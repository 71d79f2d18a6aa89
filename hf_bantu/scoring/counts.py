"""sacrebleu's n-gram counts for each sentence. Any subset of a test set can be scored from them."""

import unicodedata
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from sacrebleu import BLEU, CHRF

# Whole sets of references, as sacrebleu takes them. None is a sentence that a further set lacks.
ReferenceSets: TypeAlias = Sequence[Sequence[str | None]]

# Where each metric's counts lie among those of a sentence.
COLUMNS = {"bleu": slice(0, 10), "chrf": slice(10, 28), "chrf++": slice(28, 52), "bleu_lower": slice(52, 62)}
REPORTED = ("bleu", "chrf", "chrf++")
# sacrebleu keeps the n-grams of all the references that it is given, about 60 KB a sentence.
SENTENCES_AT_ONCE = 100


def _metric(name: str) -> Any:
    if name.startswith("bleu"):
        # Without `force`, its warning of tokenised text names an option that users do not have.
        return BLEU(force=True, lowercase=name == "bleu_lower")
    return CHRF(word_order=2 if name == "chrf++" else 0)


def count(translations: Sequence[str], references: ReferenceSets, *, lower_cased: bool = False) -> np.ndarray:
    """(sentences, counts), in the order of COLUMNS. Both sides are compared with composed letters."""
    for column in references:
        if len(column) != len(translations):
            raise ValueError(f"{len(translations)} translations for {len(column)} references")
    composed, *composed_references = (
        [line and unicodedata.normalize("NFC", line) for line in lines]
        for lines in (translations, *references)
    )

    def count_for(name: str) -> np.ndarray:
        metric, batches = _metric(name), []
        for start in range(0, len(composed), SENTENCES_AT_ONCE):
            batch = slice(start, start + SENTENCES_AT_ONCE)
            sets = [column[batch] for column in composed_references]
            batches.append(np.array(metric._extract_corpus_statistics(composed[batch], sets)))
        return np.concatenate(batches)

    with_words = count_for("chrf++")
    # With several references, chrF and chrF++ may each choose another one.
    characters = with_words[:, :18] if len(references) == 1 else count_for("chrf")
    lowered = [count_for("bleu_lower")] if lower_cased else []
    return np.hstack([count_for("bleu"), characters, with_words, *lowered])


def overlap_scores(counts: np.ndarray) -> dict[str, float]:
    """The scores of these sentences, by sacrebleu's own code."""
    totals = counts.sum(axis=0).tolist()
    found = {name: _metric(name)._compute_score_from_stats(totals[COLUMNS[name]]) for name in REPORTED}
    return {**{name: metric.score for name, metric in found.items()}, "length_ratio": found["bleu"].ratio}


def signatures(references: ReferenceSets) -> dict[str, str]:
    """sacrebleu's, with the normal form that it does not know of."""
    numbers = {len(lines) - lines.count(None) for lines in zip(*references, strict=True)}
    found = {}
    for name in REPORTED:
        metric = _metric(name)
        metric.num_refs = max(numbers) if len(numbers) == 1 else -1  # which it shows as "var"
        found[name] = f"{metric.get_signature()}|unicode:nfc"
    return found


def corpus_score(counts: np.ndarray, metric: str) -> np.ndarray:
    """(..., sentences, counts) to (...)"""
    return score_totals(counts[..., COLUMNS[metric]].sum(-2), metric)


def score_totals(totals: np.ndarray, metric: str) -> np.ndarray:
    """sacrebleu's formulas, for thousands of resamples at once."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return _bleu(totals) if metric.startswith("bleu") else _chrf(totals)


def _bleu(totals: np.ndarray) -> np.ndarray:
    length, reference_length = totals[..., 0], totals[..., 1]
    matched, given = totals[..., 2:6], totals[..., 6:]  # n-grams of each order
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=-1))
    log_brevity_penalty = np.minimum(0, 1 - reference_length / length)
    bleu = np.exp(log_brevity_penalty + np.log(smoothed / given).mean(-1))
    return np.where(matched.any(-1) & given.all(-1), 100 * bleu, 0.0)


def _chrf(totals: np.ndarray) -> np.ndarray:
    given, wanted, matched = (totals[..., start::3] for start in range(3))
    used = (given > 0) & (wanted > 0)
    precision = np.where(used, matched / given, 0).sum(-1) / used.sum(-1)
    recall = np.where(used, matched / wanted, 0).sum(-1) / used.sum(-1)
    return np.nan_to_num(100 * 5 * precision * recall / (4 * precision + recall))
