"""What only a real CUDA GPU can show."""

import pytest
import torch
from safetensors.torch import load_file

import hf_bantu
from tests import made_up
from tests.models.pretrained import tiny
from tests.training.interrupting import interrupt_at_step

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")


def train(corpus, folder, recipe="baseline", *, steps, **settings):
    options = made_up.options(corpus, folder, steps=steps, device="cuda", eval_steps=999, **settings)
    return hf_bantu.train(recipe, **options)


def weights_after(corpus, folder, **settings):
    # Adam would magnify the rounding of gradients that are all but zero.
    train(
        corpus, folder, steps=5, **{"adam_epsilon": 1e-3, "batch_tokens": 200, "cuda_graph": True, **settings}
    )
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("compiled", [False, True])
def test_captured_steps_give_the_plain_weights(made_up_corpus, tmp_path, compiled):
    plain = weights_after(made_up_corpus, tmp_path / "plain", cuda_graph=False)
    captured = weights_after(made_up_corpus, tmp_path / "captured", torch_compile=compiled)
    torch.testing.assert_close(captured, plain, atol=2e-4, rtol=0)


@pytest.mark.parametrize("cuda_graph", [True, False])
@pytest.mark.parametrize("half", ["bf16", "fp16"])
def test_it_learns_in_half_precision(made_up_corpus, tmp_path, half, cuda_graph):
    results = train(made_up_corpus, tmp_path, steps=300, cuda_graph=cuda_graph, **{half: True})
    assert results["scores"]["en-zu"]["chrf"] > 90


def test_it_resumes_with_the_same_dropout(made_up_corpus, tmp_path, monkeypatch):
    settings = {"dropout": 0.2, "save_steps": 2}
    unbroken = weights_after(made_up_corpus, tmp_path / "a", **settings)
    interrupt_at_step(4, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        weights_after(made_up_corpus, tmp_path / "b", **settings)
    resumed = weights_after(made_up_corpus, tmp_path / "b", **settings)
    torch.testing.assert_close(resumed, unbroken, atol=2e-5, rtol=0)


@pytest.mark.parametrize("cuda_graph", [True, False])
def test_a_batch_that_does_not_fit_runs_in_pieces(made_up_corpus, tmp_path, caplog, cuda_graph):
    wide = {"encoder_ffn_dim": 2**16, "per_device_train_batch_size": 2000, "batch_tokens": 20_000}
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2**32 / torch.cuda.get_device_properties(0).total_memory)
    try:
        results = train(made_up_corpus, tmp_path, steps=2, cuda_graph=cuda_graph, **wide)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert results["training"]["steps"] == 2
    assert "Out of memory" in caplog.text


def test_a_model_translates_alike_on_both_devices_and_trains_on(learnt_run, made_up_corpus, tmp_path):
    sources = made_up.lines(made_up_corpus, "test", "en-zu", "en")
    on_gpu, on_cpu = (hf_bantu.load(learnt_run, device=each) for each in ("cuda", "cpu"))
    assert on_gpu.translate(sources, to="zu") == on_cpu.translate(sources, to="zu")
    for device in ("cuda", "cpu"):
        results = hf_bantu.extend(learnt_run, steps=20, output=tmp_path / device, settings={"device": device})
        assert results["scores"]["en-zu"]["chrf"] > 80


def test_lora_learns_a_new_language(learnt_run, tmp_path):
    corpus = tiny.write_corpus(tmp_path / "corpus")
    options = made_up.options(corpus, tmp_path / "run", steps=50, lora_rank=8, bf16=True, cuda_graph=True)
    results = hf_bantu.train("fine_tune", init=learnt_run, pair="en-ss", **options)
    assert results["scores"]["en-ss"]["chrf"] > 80


def test_a_pretrained_model_is_fine_tuned(tmp_path):
    corpus, base = tiny.write_corpus(tmp_path / "corpus"), tiny.write_model("nllb", tmp_path / "base")
    fast = {"optim": "muon", "learning_rate": 1e-2, "batch_tokens": 400, "eval_steps": 999, "bf16": True}
    options = made_up.options(corpus, tmp_path / "run", steps=200, **fast)
    results = hf_bantu.train("fine_tune", init=base, pair="en-nr", **options)
    assert results["scores"]["en-nr"]["chrf"] > 70


@pytest.mark.parametrize("recipe", ["rnn_search", "rnn_luong"])
def test_a_recurrent_model_learns(made_up_corpus, tmp_path, recipe):
    assert train(made_up_corpus, tmp_path, recipe, steps=200, bf16=True)["scores"]["en-zu"]["chrf"] > 60
