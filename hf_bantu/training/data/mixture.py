"""Sample directions by temperature, and batch their pairs by tokens."""

import logging
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow.compute
from datasets import Dataset, concatenate_datasets

from hf_bantu.batch import Sentences
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.training.data.auxiliary_tasks import AuxiliaryTask
from hf_bantu.training.learner import Learner

logger = logging.getLogger(__name__)

POOL_PAIRS = 8192  # how many are sorted by length at once
OWN_PASSES = 6  # until the other directions have had these, a step on a related one teaches them less


class Mixture:
    """The tokenised pairs of several directions, in one dataset with `input_ids` and `labels`."""

    def __init__(
        self,
        pairs: Mapping[Direction, Dataset],
        learner: Learner,
        *,
        temperature: float,
        synthetic: Mapping[Direction, Dataset] | None = None,
        synthetic_ratio: float = 1.0,
        auxiliary_tasks: Sequence[AuxiliaryTask] = (),
        related: Collection[Direction] = (),
    ) -> None:
        """A direction's synthetic pairs are drawn `synthetic_ratio` times as often as its real ones.

        `related` directions are there only to help the others.
        """
        synthetic = synthetic or {}
        given = [*pairs.items(), *synthetic.items()]
        parts = [_tokenise(rows, direction, learner) for direction, rows in given]
        self.pair_count = sum(map(len, parts))
        self.too_long = sum(len(rows) for _, rows in given) - self.pair_count
        parts += [_tokenise(task.rows, task.direction, learner) for task in auxiliary_tasks]
        self.names = [*map(str, pairs), *(f"{direction} synthetic" for direction in synthetic)]
        self.names += [task.name for task in auxiliary_tasks]
        self.dataset = concatenate_datasets(parts)
        self.lengths = _lengths(self.dataset, "input_ids") + _lengths(self.dataset, "labels")
        self.sides = [_flat(self.dataset, column) for column in ("input_ids", "labels")]
        self.sizes = np.array([len(part) for part in parts])
        real = dict(zip(pairs, (self.sizes / self.sizes.max()) ** (1 / temperature), strict=False))
        weights = np.array([*real.values(), *(synthetic_ratio * real[direction] for direction in synthetic)])
        ratios = [task.ratio for task in auxiliary_tasks]
        self._by_temperature = np.append(weights / weights.sum(), ratios) / (1 + sum(ratios))
        self.rows_a_pass = self.pair_count * (1 + sum(ratios))  # a pass is over the pairs alone
        self._is_related = np.array([name in map(str, related) for name in self.names])
        self._own_tokens = int(self.lengths[~np.repeat(self._is_related, self.sizes)].sum())

    def probabilities(self, tokens: float = math.inf) -> np.ndarray:
        """Of each part, in a training of so many tokens. Related ones get what the others cannot use."""
        usual = self._by_temperature[self._is_related].sum()
        spare = max(0.0, 1 - OWN_PASSES * self._own_tokens / max(1, tokens))
        if spare >= usual:
            return self._by_temperature
        weights = self._by_temperature * np.where(self._is_related, spare / usual, (1 - spare) / (1 - usual))
        return weights / weights.sum()  # rounding could leave one above 1

    def pairs(self, rows: np.ndarray) -> tuple[Sentences, Sentences]:
        sources, targets = (
            [ids[starts[row] : starts[row + 1]] for row in rows] for ids, starts in self.sides
        )
        return sources, targets

    def batches(
        self,
        *,
        seed: int,
        tokens: int,
        sentences: int | None = None,
        share_in_use: Callable[[int, float], float] = lambda steps, passes: 1.0,
        expected_tokens: Callable[[], float] = lambda: math.inf,
    ) -> Iterator[np.ndarray]:
        """Row numbers without end, in batches of about `tokens` on both sides, or else of `sentences`.

        `share_in_use` gives the share of the batches, shortest sentences first, that may be used by now.
        The order depends on the arguments alone, so skipping N batches resumes at step N.
        Under a budget of time the two functions follow the clock, and a resumed run may draw other batches.
        """
        random = np.random.default_rng(seed)
        steps = rows = 0
        for pool in self._pools(random, sentences or 0, expected_tokens):
            filled = np.arange(1, len(pool) + 1) if sentences else np.cumsum(self.lengths[pool])
            count = max(1, round(filled[-1] / (sentences or tokens)))
            batches = np.split(pool, np.flatnonzero(np.diff((filled - 1) * count // filled[-1])) + 1)
            for index in random.permutation(len(batches)):
                if index / len(batches) < share_in_use(steps, rows / self.rows_a_pass):
                    yield batches[index]
                    steps, rows = steps + 1, rows + len(batches[index])

    def _pools(
        self, random: np.random.Generator, at_least: int, expected_tokens: Callable[[], float]
    ) -> Iterator[np.ndarray]:
        """Samples of rows, each sorted by length. A direction gives all its pairs before it repeats one."""
        ends = np.cumsum(self.sizes)
        streams = [_reshuffled(end - size, end, random) for size, end in zip(self.sizes, ends, strict=True)]
        while True:
            size = max(min(POOL_PAIRS, len(self.dataset)), at_least)
            counts = random.multinomial(size, self.probabilities(expected_tokens()))
            pool = random.permutation(list(chain.from_iterable(map(islice, streams, counts))))
            yield pool[np.argsort(self.lengths[pool], kind="stable")]


def _reshuffled(start: int, end: int, random: np.random.Generator) -> Iterator[int]:
    while True:
        yield from start + random.permutation(end - start)


def _tokenise(rows: Dataset, direction: Direction, learner: Learner) -> Dataset:
    positions = learner.positions

    def encode(batch: dict[str, Any]) -> dict[str, Any]:
        sources = learner.encode_sources(batch["source"], direction)
        return {"input_ids": sources, "labels": learner.encode_targets(batch["target"], direction)}

    encoded = concatenate_datasets([Dataset.from_dict(encode(batch)) for batch in rows.iter(10_000)])
    fits = np.maximum(_lengths(encoded, "input_ids"), _lengths(encoded, "labels")) <= positions
    if not fits.any():
        raise DataError(f"Every {direction} pair is over {positions} tokens. Raise max_position_embeddings.")
    if not fits.all():
        logger.warning(
            "%d %s pairs are over %d tokens and left out. Split them, or raise max_position_embeddings.",
            (~fits).sum(),
            direction,
            positions,
        )
    return Dataset(encoded.data.table.filter(fits))


def _flat(dataset: Dataset, column: str) -> tuple[np.ndarray, np.ndarray]:
    """All the ids end to end, and where each row starts."""
    ids = pyarrow.compute.list_flatten(dataset.data.column(column)).to_numpy()
    return ids, np.append(0, _lengths(dataset, column).cumsum())


def _lengths(dataset: Dataset, column: str) -> np.ndarray:
    return pyarrow.compute.list_value_length(dataset.data.column(column)).to_numpy()
