from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_bantu.languages import Direction
from hf_bantu.settings import Settings
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training.data.mixture import Mixture
from hf_bantu.training.progress import Progress
from hf_bantu.training.schedule import Budget, Schedule
from hf_bantu.translation.engines.transformers_engine import TaggedEngine

VOCABULARY = Vocabulary.train({"en": ["a"]}, targets=["zu", "xh", "ss"], size=258)


def mixture(temperature=1.0, positions=512, related=(), **sizes):
    pairs = {
        Direction("en", target): Dataset.from_dict(
            {side: ["x" * (1 + row % 30) for row in range(size)] for side in ("source", "target")}
        )
        for target, size in sizes.items()
    }
    model = SimpleNamespace(config=SimpleNamespace(max_position_embeddings=positions))
    return Mixture(pairs, TaggedEngine(model, VOCABULARY), temperature=temperature, related=related)


@pytest.mark.parametrize(("temperature", "share"), [(1, 0.1), (2, 0.25), (1000, 0.5)])
def test_temperature_raises_the_scarce_direction(temperature, share):
    mixed = mixture(temperature, zu=100, xh=900)
    rows = np.concatenate(list(islice(mixed.batches(seed=0, tokens=1000), 300)))
    tags = np.array([ids[0] for ids in mixed.dataset[rows.tolist()]["input_ids"]])
    assert (tags == VOCABULARY.tag_id("zu")).mean() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(("passes", "share"), [(3, 1), (6, 1), (12, 0.5), (600, 0.1), (None, 0.1)])
def test_a_related_direction_gets_only_the_steps_that_the_own_pairs_cannot_use(passes, share):
    mixed = mixture(related=[Direction("en", "xh")], zu=300, xh=2700)
    steps = passes and passes * mixed.lengths[:300].sum() // 100
    schedule = Schedule(Settings(learning_rate=1, batch_tokens=100), Budget(steps=steps), Progress())
    batches = mixed.batches(seed=0, tokens=1000, expected_tokens=schedule.expected_tokens)
    assert (np.concatenate(list(islice(batches, 300))) < 300).mean() == pytest.approx(share, abs=0.02)


@settings(max_examples=40)
@given(sizes=st.lists(st.integers(1, 60), min_size=3, max_size=3), tokens=st.just(0) | st.integers(0, 10**5))
def test_the_shares_are_probabilities_whatever_the_budget(sizes, tokens):
    related = [Direction("en", "xh"), Direction("en", "ss")]
    shares = mixture(3, related=related, **dict(zip(("zu", "xh", "ss"), sizes, strict=True))).probabilities(
        tokens
    )
    assert shares.min() >= 0 and shares.max() <= 1 and shares.sum() == pytest.approx(1)


def test_under_minutes_the_tokens_of_a_stage_follow_from_its_speed():
    progress = Progress(tokens=5000, elapsed=15, set_up=5)
    assert Schedule(Settings(learning_rate=1), Budget(seconds=105), progress).expected_tokens() == 50_000


@settings(max_examples=25)
@given(size=st.integers(1, 300), tokens=st.integers(1, 3000), seed=st.integers(0, 9))
def test_a_pass_holds_every_pair_once_in_batches_near_their_size(size, tokens, seed):
    mixed, seen = mixture(zu=size), []
    batches = mixed.batches(seed=seed, tokens=tokens)
    while len(seen) < size:
        batch = next(batches)
        assert 0 < mixed.lengths[batch].sum() <= 1.5 * tokens + mixed.lengths.max()
        seen += batch.tolist()
    assert sorted(seen) == list(range(size))


def test_the_seed_alone_decides_the_order():
    mixed = mixture(zu=50, xh=200)
    first, again, other = (
        [b.tolist() for b in islice(mixed.batches(seed=s, tokens=300), 60)] for s in (1, 1, 2)
    )
    assert first == again != other


def test_pairs_beyond_the_positions_are_counted_and_warned_of_not_cut(caplog):
    mixed = mixture(positions=23, zu=30)  # the tag, a space and </s> leave room for 20 letters
    assert (len(mixed.dataset), mixed.too_long) == (20, 10)
    assert "10 en-zu pairs are over 23 tokens" in caplog.text


def test_short_sentences_come_first_and_all_come_in_time():
    mixed = mixture(zu=9000)
    schedule = Schedule(Settings(learning_rate=1), Budget(steps=200), Progress())
    batches = islice(mixed.batches(seed=0, tokens=1000, share_in_use=schedule.share_in_use), 200)
    longest = [mixed.lengths[batch].max() for batch in batches]
    assert max(longest[:10]) < mixed.lengths.max() / 2
    assert max(longest[150:]) == mixed.lengths.max()
