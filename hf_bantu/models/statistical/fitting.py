"""Train one stage of a statistical model."""

import logging
import math
import random
import sys
import time
from functools import partial
from typing import TypeVar

import numpy as np

from hf_bantu.corpus.relevance import is_protected, most_relevant, own_rows
from hf_bantu.corpus.triangulation import sentences_in, triangulated_pairs
from hf_bantu.errors import SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models.family import Fitted, Job
from hf_bantu.models.statistical.building import build
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.models.statistical.storage import open_engine, save_engine
from hf_bantu.models.statistical.tuning import tune
from hf_bantu.records import Json

logger = logging.getLogger(__name__)

# Building cannot be stopped, so a few pairs are timed first. With no time at all, it takes the fewest.
COMPILING_PAIRS, TIMED_PAIRS, FEWEST_PAIRS = 20, 4000, 10_000
BUILDING_SHARE = 0.8  # of the time; the rest is for tuning

Pairs = list[tuple[str, str]]
Row = TypeVar("Row")


def fit(job: Job) -> Fitted:
    direction, began = _only_direction(job), time.perf_counter()
    rows = job.train[direction]
    triangulated = triangulated_pairs(direction, rows, job.related)
    pairs = [*zip(rows["source"][:], rows["target"][:], strict=True), *triangulated]
    is_own = np.append(own_rows(rows, job.dev.get(direction)), np.zeros(len(triangulated), bool))
    most = _most_pairs(pairs, job)
    chosen = most_relevant([source for source, _ in pairs], is_own, is_protected(rows), most)
    if len(chosen) < len(pairs):
        limit = "max_pairs" if most == job.settings.max_pairs else "--minutes"
        logger.warning(
            f"The statistical system learns from {len(chosen):,} of {len(pairs):,} pairs. "
            f"Raise {limit} for more."
        )
    sources, targets = zip(*(pairs[row] for row in chosen), strict=True)
    paired = set(targets)
    borrowed = [text for text in sentences_in(direction.target, job.related) if text not in paired]
    unpaired = [*job.unpaired, *_sample(borrowed, most)]
    borrowed_pairs = int((chosen >= len(rows)).sum())
    if borrowed_pairs or unpaired:
        logger.info(
            f"Borrowing {borrowed_pairs:,} pairs, and {len(unpaired):,} sentences for the language model."
        )
    logger.info(f"Aligning {len(sources):,} pairs.")
    own = is_own[chosen] if 0 < is_own[chosen[chosen < len(rows)]].mean() < 1 else None
    engine, record = build(sources, targets, job.settings, job.seed, unpaired, own)
    logger.info(f"{record['phrase_pairs']:,} phrase pairs and {record['ngrams']:,} n-grams.")
    engine, curve = _tuned(engine, job, direction)
    record |= {
        "joined_pairs": borrowed_pairs,
        "pairs_left_out": len(pairs) - len(sources),
        "borrowed_sentences": len(unpaired),
        "steps": max(0, len(curve) - 1),
        "seconds": time.perf_counter() - began,
        "best_step": max(range(len(curve)), key=lambda step: curve[step]["objective"], default=0),
        "tuning": curve,
    }
    return Fitted(record, partial(save_engine, engine))


def _most_pairs(pairs: Pairs, job: Job) -> int:
    """As many as the settings and the time allow."""
    most = job.settings.max_pairs or sys.maxsize
    if not job.budget.seconds or min(most, len(pairs)) <= FEWEST_PAIRS:
        return most
    for count in (COMPILING_PAIRS, TIMED_PAIRS):
        began = time.perf_counter()
        sources, targets = zip(*_sample(pairs, count), strict=True)
        build(sources, targets, job.settings, job.seed, as_if=len(pairs))
    now = time.perf_counter()
    affordable = TIMED_PAIRS * BUILDING_SHARE * (job.started + job.budget.seconds - now) / (now - began)
    return min(most, max(FEWEST_PAIRS, int(affordable)))


def _sample(rows: list[Row], most: int) -> list[Row]:
    return rows if len(rows) <= most else random.Random(0).sample(rows, most)


def _only_direction(job: Job) -> Direction:
    refused = {
        "learn several directions in one stage": len(job.train) > 1,
        "start from another model": job.base,
        "learn from synthetic pairs": job.synthetic,
        "learn embeddings": job.monolingual,
    }
    for what, is_asked in refused.items():
        if is_asked:
            raise SettingsError(
                f"A statistical model cannot {what}. Use the recipe `statistical` with no --init, "
                "or another model family."
            )
    return next(iter(job.train))


def _tuned(engine: StatisticalEngine, job: Job, direction: Direction) -> tuple[StatisticalEngine, list[Json]]:
    if job.parent:
        weights = open_engine(job.parent).weights
        return engine.with_weights({name: weights.get(name, 0.0) for name in engine.weights}), []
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
    return tune(engine, usable, rounds=rounds, deadline=deadline, seed=job.seed, threads=job.settings.threads)
