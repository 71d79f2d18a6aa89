import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence

from hf_bantu.models.marian import new_model
from hf_bantu.models.packed import dropout, predict
from hf_bantu.scoring.likelihood import measure_likelihood
from hf_bantu.settings import Architecture
from hf_bantu.tokenization import Vocabulary

VOCABULARY = Vocabulary.train({"en": ["abc abd"]}, targets=["zu"], size=260)
SENTENCE = st.lists(st.integers(0, 250), min_size=1, max_size=9)


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    sizes = Architecture(
        d_model=16, encoder_layers=2, decoder_layers=2, max_position_embeddings=32, init_std=0.3
    )
    return new_model(VOCABULARY, **sizes.model_dump(), dropout=0.0)


def plain_loss(model, sources, targets):
    def padded(rows, value):
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)

    ids = padded(sources, VOCABULARY.pad_id)
    return model(input_ids=ids, attention_mask=ids != VOCABULARY.pad_id, labels=padded(targets, -100)).loss


@settings(max_examples=20)
@given(pairs=st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=5))
def test_loss_and_gradients_are_those_of_the_plain_model(model, pairs):
    sources, targets = zip(*pairs, strict=True)
    weights = [weight for weight in model.train().parameters() if weight.requires_grad]
    ours = torch.nn.functional.cross_entropy(*predict(model, sources, targets))
    plain = plain_loss(model, sources, targets)
    torch.testing.assert_close(ours, plain)
    gradients = [torch.autograd.grad(loss, weights) for loss in (ours, plain)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("rate", [0.05, 0.3])
def test_dropout_drops_its_share_and_scales_the_rest_and_the_gradient(rate):
    torch.manual_seed(0)
    ones = torch.ones(999, 201, requires_grad=True)
    dropped = dropout(ones, rate)
    dropped.sum().backward()
    assert (dropped == 0).float().mean().item() == pytest.approx(rate, abs=0.004)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert torch.equal(ones.grad, dropped)


def test_likelihood_is_the_plain_unsmoothed_loss_and_counts_what_is_too_long(model):
    sources, references = ["ab", "abc abd x"], ["héllo", "y"]
    ids = VOCABULARY.encode(references)
    loss = plain_loss(model.eval(), VOCABULARY.encode_sources(sources, "zu"), ids).item()
    measured = measure_likelihood(model, VOCABULARY, [*sources, "z" * 40], [*references, "z"], "zu")
    assert measured.loss == pytest.approx(loss, rel=1e-5)
    assert measured.perplexity == pytest.approx(torch.e**loss, rel=1e-4)
    assert measured.bits_per_character == pytest.approx(loss * sum(map(len, ids)) / 0.693147 / 6, rel=1e-4)
    assert measured.too_long == 1
