"""Train one stage of a statistical model."""

import logging
import math
import random
import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from hf_bantu.corpus.triangulation import sentences_in, triangulated_pairs
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models.family import Fitted, Job
from hf_bantu.models.statistical.alignment import LONGEST, align
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.models.statistical.language_model import estimate
from hf_bantu.models.statistical.options import DEFAULT_WEIGHTS, Options
from hf_bantu.models.statistical.phrases import build_table
from hf_bantu.models.statistical.settings import StatisticalSettings
from hf_bantu.models.statistical.storage import save_engine
from hf_bantu.models.statistical.subwords import SourceSubwords, learn_target_subwords
from hf_bantu.models.statistical.tuning import tune
from hf_bantu.records import Json

logger = logging.getLogger(__name__)

# Building cannot be stopped, so a few pairs are timed first. With no time at all, it takes the fewest.
TIMED_PAIRS, FEWEST_PAIRS = 3000, 10_000

Row = TypeVar("Row")


def fit(job: Job) -> Fitted:
    direction, began = _only_direction(job), time.perf_counter()
    rows = job.train[direction]
    triangulated = triangulated_pairs(direction, rows, job.related)
    own = list(zip(rows["source"][:], rows["target"][:], strict=True))
    available, most = len(own) + len(triangulated), _most_pairs([*own, *triangulated], job)
    own = _sample(own, most)
    triangulated = _sample(triangulated, most - len(own))
    sources, targets = zip(*own, *triangulated, strict=True)
    paired = set(targets)
    unpaired = [text for text in sentences_in(direction.target, job.related) if text not in paired]
    unpaired = _sample(unpaired, most)
    if most < available:
        limit = "max_pairs" if most == job.settings.max_pairs else "--minutes"
        logger.warning(
            f"The statistical system learns from {most:,} of {available:,} pairs. Raise {limit} for more."
        )
    if triangulated or unpaired:
        logger.info(
            f"Borrowing {len(triangulated):,} pairs, and {len(unpaired):,} sentences for the language model."
        )
    logger.info(f"Aligning {len(sources):,} pairs.")
    engine, record = build(sources, targets, job.settings, job.seed, unpaired)
    logger.info(f"{record['phrase_pairs']:,} phrase pairs and {record['ngrams']:,} n-grams.")
    engine, curve = _tuned(engine, job, direction)
    record |= {
        "joined_pairs": len(triangulated),
        "pairs_left_out": available - len(sources),
        "borrowed_sentences": len(unpaired),
        "steps": max(0, len(curve) - 1),
        "seconds": time.perf_counter() - began,
        "best_step": max(range(len(curve)), key=lambda step: curve[step]["objective"], default=0),
        "tuning": curve,
    }
    return Fitted(record, partial(save_engine, engine))


def build(
    source_texts: Sequence[str],
    target_texts: Sequence[str],
    settings: StatisticalSettings,
    seed: int,
    unpaired: Sequence[str] = (),
) -> tuple[StatisticalEngine, Json]:
    """A model with the default weights, and its counts. `unpaired` is more text for the language model."""
    numbers = settings.learn_numbers
    source_subwords, all_sources = SourceSubwords.learn(source_texts, settings.source_vocab_size, numbers)
    texts, all_targets = learn_target_subwords(
        [*target_texts, *unpaired], settings.target_vocab_size, numbers
    )
    all_pairs = zip(all_sources, all_targets[: len(target_texts)], strict=True)
    pairs = [pair for pair in all_pairs if max(map(len, pair)) <= LONGEST]
    if not pairs:
        raise DataError(f"Every pair is over {LONGEST:,} subwords long. Split them into sentences.")
    if too_long := len(all_sources) - len(pairs):
        logger.warning("%d pairs are over %d subwords and give no phrases. Split them.", too_long, LONGEST)
    sources, targets = zip(*pairs, strict=True)
    table = build_table(sources, targets, align(sources, targets, seed), settings.max_phrase_length)
    model = estimate(all_targets, len(texts), settings.ngram_order)
    options = Options(table, model, texts, DEFAULT_WEIGHTS, fills_numbers=numbers)
    counts = {
        "pairs": len(pairs),
        "too_long": too_long,
        "tokens": sum(map(len, [*sources, *targets])),
        "vocabulary": source_subwords.tokenizer.get_vocab_size() + len(texts),
        "phrase_pairs": len(table),
        "ngrams": len(model),
    }
    return StatisticalEngine(source_subwords, options, settings.num_beams, settings.distortion_limit), counts


def _most_pairs(pairs: list[tuple[str, str]], job: Job) -> int:
    """As many as the settings and the time allow."""
    most = job.settings.max_pairs or sys.maxsize
    if not job.budget.seconds or min(most, len(pairs)) <= FEWEST_PAIRS:
        return most
    began = time.perf_counter()
    sources, targets = zip(*_sample(pairs, TIMED_PAIRS), strict=True)
    build(sources, targets, job.settings, job.seed)
    now = time.perf_counter()
    affordable = TIMED_PAIRS * (job.started + job.budget.seconds - now) / (now - began)
    return min(most, max(FEWEST_PAIRS, int(affordable)))


def _sample(rows: list[Row], most: int) -> list[Row]:
    return rows if len(rows) <= most else random.Random(0).sample(rows, most)


def _only_direction(job: Job) -> Direction:
    refused = {
        "learn several directions in one stage": len(job.train) > 1,
        "start from another model": job.parent or job.base,
        "learn from synthetic pairs": job.synthetic,
        "learn from monolingual text": job.monolingual,
    }
    for what, is_asked in refused.items():
        if is_asked:
            raise SettingsError(
                f"A statistical model cannot {what}. Use the recipe `statistical` with no --init, "
                "or another model family."
            )
    return next(iter(job.train))


def _tuned(engine: StatisticalEngine, job: Job, direction: Direction) -> tuple[StatisticalEngine, list[Json]]:
    rounds = min(job.settings.tuning_rounds, job.budget.steps or job.settings.tuning_rounds)
    if not rounds:
        return engine, []
    rows = job.dev.get(direction) or []
    pairs = [(" ".join(row["source"].split()), row["target"]) for row in rows]
    usable = [pair for pair in pairs if all(text.strip() and engine.fits(text, direction) for text in pair)]
    if len(usable) < len(pairs):
        logger.warning("%d dev pairs are too long or empty, and not tuned on.", len(pairs) - len(usable))
    if not usable:
        logger.warning(
            "%s has no dev pairs to tune on, so the weights are the defaults. Give --dev.", direction
        )
        return engine, []
    deadline = job.started + (job.budget.seconds or math.inf)
    return tune(engine, usable, rounds=rounds, deadline=deadline, seed=job.seed)
