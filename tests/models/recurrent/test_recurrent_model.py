import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from hf_bantu.batch import Batch, Side
from hf_bantu.languages import Direction
from hf_bantu.models.recurrent.cell import CELLS
from hf_bantu.models.recurrent.engine import new_engine
from hf_bantu.models.recurrent.product import LARGE_MATRIX, Product
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training.steps.muon import Muon
from hf_bantu.training.steps.operations import smoothed_loss

VOCABULARY = Vocabulary.train({"en": ["a"]}, targets=["zu"], size=258)
EN_ZU = Direction("en", "zu")
KINDS = {
    "fixed": {"attention": "none", "bidirectional": False},
    "fixed-lstm": {"attention": "none", "cell": "lstm", "encoder_layers": 2},
    "additive": {"attention": "additive"},
    "global": {"attention": "global", "cell": "lstm"},
    "local": {"attention": "local", "attention_window": 2, "input_feeding": False, "position_bias": False},
}
every_kind = pytest.mark.parametrize("kind", KINDS)
SENTENCE = st.lists(st.integers(2, 257), min_size=1, max_size=9)
SOURCES, TARGETS = [[5, 6, 7, 8, 9, 10, 0], [11, 0], [12, 13, 14, 0]], [[20, 0], [21, 22, 23, 0], [24, 25, 0]]


def make(kind, **changes):
    torch.manual_seed(0)
    engine = new_engine(VOCABULARY, **{"d_model": 16, "hidden_size": 16, **KINDS[kind], **changes})
    engine.model.eval()
    return engine


@every_kind
@settings(max_examples=8)
@given(pairs=st.lists(st.tuples(SENTENCE, SENTENCE), min_size=2, max_size=3))
def test_padding_changes_no_result(kind, pairs):
    engine = make(kind)
    together, _ = engine.predict(Batch.of(*zip(*pairs, strict=True)))
    alone = torch.cat([engine.predict(Batch.of([source], [target]))[0] for source, target in pairs])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=0)


@every_kind
def test_training_sees_the_loss_of_the_models_own_forward(kind):
    engine = make(kind)
    loss = engine.model(**engine.inputs(Side.of(SOURCES)), labels=Side.of(TARGETS).filled(-100)).loss
    torch.testing.assert_close(nn.functional.cross_entropy(*engine.predict(Batch.of(SOURCES, TARGETS))), loss)


def test_padding_on_the_left_is_refused():
    with pytest.raises(ValueError, match="Pad on the right"):
        make("additive").model.generate(torch.tensor([[VOCABULARY.pad_id, 5, 0]]), max_new_tokens=2)


@every_kind
@pytest.mark.parametrize("beams", [1, 3])
def test_cached_and_uncached_decoding_agree(kind, beams):
    engine, widths = make(kind), []
    engine.set_decoding(beams=beams, length_penalty=1.0)
    engine.model.encoder.embeddings.weight.data *= 0.3  # or an untrained model repeats one token
    engine.model.decoder.register_forward_pre_hook(lambda _, inputs: widths.append(len(inputs[0])))
    options = {"max_length": 9, "output_logits": True, "return_dict_in_generate": True}
    cached, uncached = (
        engine.model.generate(**engine.inputs(Side.of(SOURCES)), **options, use_cache=each)
        for each in (True, False)
    )
    assert widths == [1] * 8 + list(range(1, 9))
    assert cached.sequences.tolist() == uncached.sequences.tolist()
    torch.testing.assert_close(cached.logits, uncached.logits, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("name", "kind"), [("gru", nn.GRUCell), ("lstm", nn.LSTMCell)])
def test_the_cells_are_those_of_torch(name, kind):
    torch.manual_seed(0)
    theirs, inputs, state = kind(3, 4, bias=False), torch.randn(2, 3), torch.randn(2, 2, 4).unbind()
    expected = theirs(inputs, state) if name == "lstm" else (theirs(inputs, state[0]),)
    # torch's LSTM has the candidate third, and ours last.
    order = [0, 1, 3, 2] if name == "lstm" else [0, 1, 2]
    driven, recurrent = (
        (values @ weight.T).view(2, -1, 4)[:, order].flatten(1)
        for values, weight in ((inputs, theirs.weight_ih), (state[0], theirs.weight_hh))
    )
    torch.testing.assert_close(CELLS[name].step(driven, recurrent, state), expected)


@pytest.mark.parametrize("batch", [(), (2,)])
def test_a_products_late_gradient_is_that_of_autograd(batch):
    torch.manual_seed(0)
    given = [torch.randn(shape, requires_grad=True) for shape in [(*batch, 4, 4), (5, *batch, 3, 4)]]
    matrix, offsets = given
    product, ours = Product(matrix, offsets), torch.randn(*batch, 3, 4)
    theirs = ours
    for offset in offsets:
        ours, theirs = product(ours).tanh(), (offset + theirs @ matrix).tanh()
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), given) for each in (ours, theirs)))


@every_kind
def test_bf16_gives_every_weight_nearly_the_gradient_of_fp32(kind):
    gradients = []
    for is_half in (False, True):
        engine = make(kind, hidden_size=160)
        assert engine.model.decoder.from_state.weight.numel() >= LARGE_MATRIX
        with torch.autocast("cpu", enabled=is_half):
            logits, expected = engine.predict(Batch.of(SOURCES, TARGETS))
        smoothed_loss(logits, expected, 0.1).backward()
        assert all(weight.grad.any() for weight in engine.model.parameters())
        gradients.append(torch.cat([weight.grad.flatten() for weight in engine.model.parameters()]))
    assert 0 < (gradients[0] - gradients[1]).norm() < 0.2 * gradients[0].norm()


def test_dropout_acts_only_in_training():
    engine = make("additive")
    plain, _ = engine.predict(Batch.of(SOURCES, TARGETS))
    engine.model.train()
    assert not torch.allclose(engine.predict(Batch.of(SOURCES, TARGETS), 0.3)[0], plain)
    engine.model.eval()
    assert torch.equal(engine.predict(Batch.of(SOURCES, TARGETS))[0], plain)


def test_the_fixed_vector_has_no_alignment():
    assert make("fixed").align("abc", "de", EN_ZU) is None


@pytest.mark.parametrize("window", [1, 3])
def test_local_attention_stays_in_its_window(window):
    engine, shares = make("local", attention_window=window), []
    engine.model.decoder.position.register_forward_hook(lambda *call: shares.append(call[2].sigmoid().item()))
    alignment = engine.align("abcdefghijklmnopqrstuvwxyz", "zyxwvutsrq", EN_ZU)
    columns = range(len(alignment.source))
    for share, weights in zip(shares, alignment.weights, strict=True):
        near = [column for column in columns if abs(column - share * columns[-1]) <= window]
        assert [column for column in columns if weights[column] > 0] == near


@pytest.mark.parametrize("kind", ["additive", "global"])
def test_attention_learns_to_reverse_a_sequence_and_its_alignment_shows_it(kind):
    engine, steps = make(kind, d_model=32, hidden_size=32), 200
    optimiser = Muon(engine.model, lr=0.03, weight_decay=0.0, bf16=False)

    def words(count):
        lengths = torch.randint(3, 8, (count,))
        return ["".join("abcdefghijkl"[index] for index in torch.randperm(12)[:each]) for each in lengths]

    for step in range(steps):
        batch = words(32)
        sources = engine.encode_sources(batch, EN_ZU)
        targets = engine.encode_targets([word[::-1] for word in batch], EN_ZU)
        nn.functional.cross_entropy(*engine.predict(Batch.of(sources, targets))).backward()
        for group in optimiser.param_groups:
            group["lr"] = 0.03 * (1 - step / steps)
        optimiser.step()
        optimiser.zero_grad()

    engine.set_decoding(beams=2, length_penalty=1.0)
    unseen = [word for word in words(40) if len(word) > 4]
    right = [
        ours.text == word[::-1]
        for ours, word in zip(engine.translate(unseen, EN_ZU, None), unseen, strict=True)
    ]
    assert sum(right) >= 0.9 * len(unseen)
    looks = []
    for word in unseen:
        alignment = engine.align(word, word[::-1], EN_ZU)
        looked_at = [alignment.source[row.index(max(row))] for row in alignment.weights]
        looks += [ours == theirs for ours, theirs in zip(looked_at[:-1], alignment.target[:-1], strict=True)]
    assert sum(looks) >= 0.9 * len(looks)
