"""Choose the features' weights on dev, by minimum risk training (Smith and Eisner 2006).

Each round translates dev, adds some of the translations that the search met to a pool, and moves the
weights so that the pool's better translations get likelier.
"""

import logging
import time
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from hf_bantu.models.statistical.compiling import side_by_side
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.models.statistical.options import FEATURES, OF_WORDS
from hf_bantu.models.statistical.overlap import ORDERS, WORD_ORDER, comparable, shared_ngrams
from hf_bantu.models.statistical.subwords import ANY_NUMBER, UNKNOWN, with_one_number
from hf_bantu.records import Json
from hf_bantu.records.results import BLEU_WEIGHT, LENGTH_WEIGHT

logger = logging.getLogger(__name__)

DRAWS = 30  # translations of each sentence in each round
UNKNOWN_WEIGHT = 0.3  # for each per cent of words that the text never had: chrF would pay for those too
SHARPNESS = 3  # of the distribution over the pool: only the best translation counts in the end
# A pool says little about weights far from those that filled it, and the first says least.
FIRST_REGULARISATION, REGULARISATION = 100, 6
SETTLED, PATIENCE = 0.05, 3  # it ends after so many rounds that gain less than this


class Pool:
    """One dev sentence's translations so far: their features, and counts that add up over sentences."""

    def __init__(self, engine: StatisticalEngine, source: str, reference: str) -> None:
        self.source = engine.source_subwords.split(source)
        self.copies = [ANY_NUMBER if subword.is_number else subword.text for subword in self.source]
        self.reference = comparable(with_one_number(reference))
        self.features: list[np.ndarray] = []
        self.counts: list[np.ndarray] = []

    def grow(self, engine: StatisticalEngine, seed: int) -> np.ndarray:
        """Returns the counts of the best translation."""
        found = engine.search(self.source, draws=DRAWS, seed=seed)
        texts = np.array([*engine.target_texts, *self.copies], object)
        tokens, starts = found.pieces[:, 0], found.pieces[:, 1]
        pieces = texts[np.where(tokens == UNKNOWN, len(engine.target_texts) + starts, tokens)].tolist()
        translations = [comparable("".join(pieces[start:end])) for start, end in pairwise(found.starts)]
        counts = shared_ngrams(translations, self.reference).reshape(len(translations), -1)
        self.features.append(found.features.astype(np.float32))
        self.counts.append(np.column_stack([counts, self.features[-1][:, OF_WORDS]]))
        return self.counts[-1][0]


def tune(
    engine: StatisticalEngine,
    pairs: Sequence[tuple[str, str]],
    *,
    rounds: int,
    deadline: float,
    seed: int,
    threads: int | None = None,
) -> tuple[StatisticalEngine, list[Json]]:
    """The engine that did best on dev, and the figures at the start and after each round."""
    pools = [Pool(engine, source, reference) for source, reference in pairs]
    best, last_round = engine, 0.0
    curve: list[Json] = []
    for number in range(rounds + 1):
        if (began := time.perf_counter()) + last_round > deadline:
            logger.warning("The time ran out before round %d of tuning.", number)
            break
        if number:
            regularisation = max(REGULARISATION, FIRST_REGULARISATION / number**2)
            engine = engine.with_weights(_better_weights(engine, pools, regularisation))
        counts = _grown(pools, engine, (seed + number) % 2**32, threads)
        figures = {name: float(value) for name, value in _figures(torch.from_numpy(counts)).items()}
        logger.info(
            "Round %d: dev BLEU %.2f, chrF %.2f, length ratio %.2f, %.1f%% unknown words.",
            number,
            *(figures[name] for name in ("bleu", "chrf", "length_ratio", "unknown_words")),
        )
        objectives = [earlier["objective"] for earlier in curve]
        if all(figures["objective"] > objective for objective in objectives):
            best = engine
        curve.append(figures)
        objectives.append(figures["objective"])
        if number > PATIENCE and max(objectives) < max(objectives[:-PATIENCE]) + SETTLED:
            break
        last_round = time.perf_counter() - began
    return best, curve


def _grown(pools: Sequence[Pool], engine: StatisticalEngine, seed: int, threads: int | None) -> np.ndarray:
    return np.sum(side_by_side(lambda pool: pool.grow(engine, seed), pools, threads), axis=0)


def _figures(sums: Tensor) -> dict[str, Tensor]:
    """Close to sacrebleu's, but smooth."""
    matches, written, wanted = sums[:-1].view(3, ORDERS)
    precisions, recalls = (matches + 0.1) / (written + 0.1), (matches + 0.1) / (wanted + 0.1)
    ratio = written[0].clamp(min=1) / wanted[0]
    bleu = 100 * (precisions[:WORD_ORDER].log().mean() + (1 - 1 / ratio).clamp(max=0)).exp()
    precision, recall = precisions[WORD_ORDER:].mean(), recalls[WORD_ORDER:].mean()
    chrf = 100 * 5 * precision * recall / (4 * precision + recall)
    unknown = 100 * sums[-1] / written[0].clamp(min=1)
    objective = BLEU_WEIGHT * bleu + chrf - LENGTH_WEIGHT * (ratio - 1).abs() - UNKNOWN_WEIGHT * unknown
    return {
        "bleu": bleu,
        "chrf": chrf,
        "length_ratio": ratio,
        "unknown_words": unknown,
        "objective": objective,
    }


def _better_weights(
    engine: StatisticalEngine, pools: Sequence[Pool], regularisation: float
) -> dict[str, float]:
    features = [np.concatenate(pool.features) for pool in pools]
    counts = [np.concatenate(pool.counts) for pool in pools]
    tuned = minimise_risk(features, counts, engine.weight_vector, regularisation)
    return {name: weight for name, weight in zip(FEATURES, tuned, strict=True) if name in engine.weights}


@torch.enable_grad()
def minimise_risk(
    features: Sequence[np.ndarray], counts: Sequence[np.ndarray], start: np.ndarray, regularisation: float
) -> list[float]:
    """Weights near `start` that favour the better translations.

    Each sentence has two tables: its translations' features, and their shared n-grams and unknown words.
    """
    # (sentences, translations, features or counts)
    values, counted = (
        pad_sequence([torch.from_numpy(table).float() for table in tables], batch_first=True)
        for tables in ([table - table[0] for table in features], counts)
    )
    is_padding = ~counted.any(-1)
    old = torch.from_numpy(start).float()
    # Steps are in units of each feature's spread among the translations of one sentence.
    spread = values[~is_padding].square().mean(0).sqrt().clamp(min=1)
    step = torch.zeros(len(old), requires_grad=True)
    optimiser = torch.optim.Adam([step], lr=0.04)

    def weights() -> Tensor:
        """Larger ones would only sharpen the distribution, so their size is held."""
        moved = old + step / spread
        return moved * (old * spread).norm() / (moved * spread).norm()

    for _ in range(50):
        probabilities = (values @ (SHARPNESS * weights())).masked_fill(is_padding, -torch.inf).softmax(1)
        expected = probabilities.flatten() @ counted.flatten(0, 1)
        loss = regularisation * step.square().mean() - _figures(expected)["objective"]
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return weights().tolist()
