import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence

from hf_bantu.batch import Batch
from hf_bantu.languages import Direction
from hf_bantu.models.marian.engine import MarianEngine
from hf_bantu.models.marian.model import new_model
from hf_bantu.models.marian.packed import predict, predict_slots
from hf_bantu.models.marian.settings import SIZES, Architecture
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training.steps.operations import dropout, smoothed_loss
from hf_bantu.training.steps.packing import as_batch, packed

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
    ours = torch.nn.functional.cross_entropy(*predict(model, Batch.of(sources, targets)))
    plain = plain_loss(model, sources, targets)
    torch.testing.assert_close(ours, plain)
    gradients = [torch.autograd.grad(loss, weights) for loss in (ours, plain)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@settings(max_examples=20)
@given(pairs=st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=9), rows=st.integers(1, 3))
def test_the_fixed_shape_gives_the_plain_loss_and_gradients(model, pairs, rows):
    sources, targets = zip(*pairs, strict=True)
    weights, ours = [weight for weight in model.train().parameters() if weight.requires_grad], 0
    for piece in packed(sources, targets, rows, 16):
        assert piece.shape == (2, 3, rows, 16)
        batch = as_batch(piece)
        logits = predict_slots(model, batch, torch.tensor(0.0))
        ours += torch.nn.functional.cross_entropy(
            logits, batch.target.filled(-100).flatten(), reduction="sum"
        )
    losses = ours / sum(map(len, targets)), plain_loss(model, sources, targets)
    torch.testing.assert_close(*losses)
    torch.testing.assert_close(*(torch.autograd.grad(each, weights) for each in losses), atol=1e-4, rtol=1e-4)


def test_bf16_gives_the_plain_loss_and_gradients_within_its_rounding():
    torch.manual_seed(0)
    model = new_model(VOCABULARY, **Architecture(d_model=32, init_std=0.1).model_dump(), dropout=0.0).train()
    sources, targets = [[5, 6, 7, 8, 9, 0], [7, 0], [9, 8, 0]], [[3, 0], [4, 5, 6, 7, 0], [8, 9, 0]]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    with torch.autocast("cpu"):
        logits, expected = predict(model, Batch.of(sources, targets))
    losses = smoothed_loss(logits, expected, 0) / len(expected), plain_loss(model, sources, targets)
    ours, plain = (
        torch.cat([each.flatten() for each in torch.autograd.grad(loss, weights)]) for loss in losses
    )
    assert logits.dtype == torch.bfloat16
    torch.testing.assert_close(*losses, atol=0.01, rtol=0)
    assert (ours - plain).norm() < 0.1 * plain.norm()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_the_loss_of_a_large_vocabulary_keeps_its_small_gradients_in_any_precision(dtype):
    torch.manual_seed(0)
    logits = (3 * torch.randn(5, 200_000)).to(dtype).requires_grad_()  # three blocks of rows
    expected, scale = torch.randint(200_000, [5]), 2**14
    plain = torch.nn.functional.cross_entropy(logits.float(), expected, reduction="sum", label_smoothing=0.1)
    losses = smoothed_loss(logits, expected, 0.1), plain
    torch.testing.assert_close(*losses)
    gradients = (torch.autograd.grad(scale * loss, logits) for loss in losses)
    torch.testing.assert_close(*gradients, atol=2e-5, rtol=0.01)


@given(smoothing=st.floats(0, 0.9), rows=st.integers(1, 9))
def test_the_loss_and_its_gradient_are_torchs(smoothing, rows):
    torch.manual_seed(0)
    logits, expected = torch.randn(rows, 7, requires_grad=True), torch.randint(7, [rows])
    plain = torch.nn.functional.cross_entropy(logits, expected, reduction="sum", label_smoothing=smoothing)
    ours = smoothed_loss(logits, expected, smoothing)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss / 3, logits) for loss in (ours, plain)))


@pytest.mark.parametrize("rate", [0.05, 0.3, torch.tensor(0.2)])
def test_dropout_drops_its_share_and_scales_the_rest_and_the_gradient(rate):
    torch.manual_seed(0)
    ones = torch.ones(999, 201, requires_grad=True)
    dropped = dropout(ones, rate)
    dropped.sum().backward()
    rate = float(rate)
    assert (dropped == 0).float().mean().item() == pytest.approx(rate, abs=0.004)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert torch.equal(ones.grad, dropped)


def test_likelihood_is_the_plain_unsmoothed_loss_and_counts_what_is_too_long(model):
    sources, references = ["ab", "abc abd x"], ["héllo", "y"]
    ids = VOCABULARY.encode(references)
    loss = plain_loss(model.eval(), VOCABULARY.encode_sources(sources, "zu"), ids).item()
    measured = MarianEngine(model, VOCABULARY).likelihood(
        [*sources, "z" * 40], [*references, "z"], Direction("en", "zu")
    )
    assert measured.loss == pytest.approx(loss, rel=1e-5)
    assert measured.perplexity == pytest.approx(torch.e**loss, rel=1e-4)
    assert measured.bits_per_character == pytest.approx(loss * sum(map(len, ids)) / 0.693147 / 6, rel=1e-4)
    assert measured.too_long == 1


@pytest.mark.parametrize(("size", "leans"), [("small", True), ("thesis", False)])
def test_a_new_shallow_model_leans_to_copying_its_source(size, leans):
    torch.manual_seed(0)
    model = new_model(VOCABULARY, **Architecture(**SIZES[size]).model_dump()).eval()
    tokens = torch.arange(100)
    with torch.no_grad():
        logits, _ = predict(model, Batch.of([[token] * 4 for token in tokens.tolist()], [[200]] * 100))
    # Each token's logit for each source, beside what that token gets for any source.
    favoured = (logits - logits.mean(0)).argmax(1)
    assert ((favoured == tokens).float().mean() > 0.9) == leans
