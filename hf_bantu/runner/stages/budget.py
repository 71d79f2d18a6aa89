"""Share a run's budget among its stages."""

import math
from collections.abc import Mapping, Sequence, Sized
from itertools import accumulate

from hf_bantu.corpus import Corpus
from hf_bantu.languages import Direction
from hf_bantu.plan import Train
from hf_bantu.training.schedule import Budget

# The cost of one pair's likelihood in sentences translated, and the most pairs measured beside the test set.
LIKELIHOOD_COST, MEASURED_PAIRS = 0.1, {"train": 500, "dev": 2000}
CORE_MINUTES, CORE_MINUTES_PAIRS = 8, 10_000


def scored_sentences(routes: Mapping[Direction, Sized], corpus: Corpus) -> float:
    """The work of a run's final scoring, in sentences translated by one model."""
    sentences = 0.0
    for direction, hops in routes.items():
        tested = corpus.sizes("test").get(direction, 0)
        others = sum(
            min(most, corpus.sizes(split).get(direction, 0)) for split, most in MEASURED_PAIRS.items()
        )
        sentences += distinct_test_sources(corpus, direction) * len(hops) + LIKELIHOOD_COST * (
            tested + others
        )
    return sentences


def distinct_test_sources(corpus: Corpus, direction: Direction) -> int:
    """A sentence that is repeated for each of its references is translated once."""
    return len(set(corpus.pairs("test", direction)["source"][:]))


def share_budget(
    stages: Sequence[Train], *, steps: int | None, minutes: float | None, scored: float
) -> dict[Train, Budget]:
    """Under `minutes`, each stage also keeps back the time for its share of the `scored` sentences."""
    if not stages:
        return {}
    total = sum(stage.share for stage in stages)
    if steps:
        # One step each, and the rest by share, rounded so that they add up.
        spare = steps - len(stages)
        ends = [
            round(spare * share / total)
            for share in accumulate((stage.share for stage in stages), initial=0.0)
        ]
        return {stage: Budget(steps=1 + ends[index + 1] - ends[index]) for index, stage in enumerate(stages)}
    if minutes:
        shares = {stage: stage.share / total for stage in stages}
        return {
            stage: Budget(seconds=60 * minutes * share, scored=scored * share)
            for stage, share in shares.items()
        }
    return dict.fromkeys(stages, Budget())


def minutes_to_compete(pairs: int, cores: int) -> int:
    """What a new network needs on a CPU to come near a statistical system. See docs/recipes.md."""
    return math.ceil(CORE_MINUTES * math.sqrt(max(1, pairs / CORE_MINUTES_PAIRS)) / cores)
