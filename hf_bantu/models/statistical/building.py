"""From pairs to a statistical model with the default weights."""

import logging
from collections.abc import Sequence

import numpy as np

from hf_bantu.errors import DataError
from hf_bantu.models.statistical.alignment import LONGEST, align
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.models.statistical.language_model import estimate
from hf_bantu.models.statistical.options import DEFAULT_WEIGHTS, Model, target_pieces
from hf_bantu.models.statistical.phrases import build_table
from hf_bantu.models.statistical.settings import StatisticalSettings
from hf_bantu.models.statistical.subwords import SourceSubwords, learn_target_subwords
from hf_bantu.models.statistical.words import known_words
from hf_bantu.records import Json

logger = logging.getLogger(__name__)


def build(
    source_texts: Sequence[str],
    target_texts: Sequence[str],
    settings: StatisticalSettings,
    seed: int,
    unpaired: Sequence[str] = (),
    own: np.ndarray | None = None,
    as_if: int | None = None,
) -> tuple[StatisticalEngine, Json]:
    """The model and its counts. `unpaired` is more target text, and `own` marks the user's own pairs."""
    numbers, pairs = settings.learn_numbers, len(source_texts)
    source_size, target_size = _vocabulary_sizes(sum(map(len, target_texts)))
    source_subwords, sources = SourceSubwords.learn(
        source_texts, settings.source_vocab_size or source_size, numbers
    )
    texts, all_targets, words, counts = learn_target_subwords(
        [*target_texts, *unpaired], settings.target_vocab_size or target_size, numbers
    )
    fitting = np.flatnonzero(np.maximum(sources.lengths, all_targets.lengths[:pairs]) <= LONGEST)
    if not len(fitting):
        raise DataError(f"Every pair is over {LONGEST:,} subwords long. Split them into sentences.")
    if too_long := pairs - len(fitting):
        logger.warning("%d pairs are over %d subwords and give no phrases. Split them.", too_long, LONGEST)
    sources, targets = sources.select(fitting), all_targets.select(fitting)
    links = align(sources, targets, seed, settings.threads, as_if)
    table = build_table(
        sources, targets, links, settings.max_phrase_length, None if own is None else own[fitting]
    )
    own_targets = all_targets.select(np.flatnonzero([] if own is None else own))
    language, own_language = (
        estimate(text, len(texts), settings.ngram_order) for text in (all_targets, own_targets)
    )
    model = Model(
        table,
        language,
        own_language,
        known_words(words, counts, texts),
        target_pieces(texts, fills_numbers=numbers),
    )
    weights = {
        name: weight
        for name, weight in DEFAULT_WEIGHTS.items()
        if own is not None or not name.startswith("own")
    }
    if own is not None:
        weights["language_model"] -= weights["own_language_model"]
    record = {
        "pairs": len(fitting),
        "too_long": too_long,
        "tokens": len(sources.ids) + len(targets.ids),
        "vocabulary": source_subwords.tokenizer.get_vocab_size() + len(texts),
        "phrase_pairs": len(table.sources),
        "ngrams": len(language.tree.keys) - 1,
    }
    return StatisticalEngine(
        source_subwords, texts, model, weights, settings.num_beams, settings.distortion_limit
    ), record


def _vocabulary_sizes(target_characters: int) -> tuple[int, int]:
    """More text can teach longer subwords, with which phrases and n-grams reach further."""
    target = min(8000, max(2000, round(2.5 * target_characters**0.5)))
    return max(4000, round(1.5 * target)), target
