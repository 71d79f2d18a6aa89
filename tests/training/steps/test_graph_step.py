"""The fixed-shape step, with a stand-in for CUDA's graphs that replays operations as they were recorded."""

from functools import partial

import pytest
import torch
from safetensors.torch import load_file
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import hf_bantu
from hf_bantu.models.marian import engine
from hf_bantu.training.steps import graph_step
from hf_bantu.training.steps.operations import compiled_if
from tests import made_up
from tests.training.interrupting import interrupt_at_step

aten = torch.ops.aten
WAITING = {aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten.lift_fresh}


class Recording(TorchDispatchMode):
    """As in a graph, Python's numbers and branches are fixed, and each result has its own place."""

    def __init__(self):
        super().__init__()
        self.operations = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        assert operation.overloadpacket not in WAITING, f"{operation} would wait for a GPU"
        result = operation(*args, **kwargs or {})
        self.operations.append((operation, args, kwargs or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        for operation, args, kwargs, recorded in self.operations:
            for place, value in zip(*map(tree_leaves, (recorded, operation(*args, **kwargs))), strict=True):
                if isinstance(place, torch.Tensor) and place.data_ptr() != value.data_ptr():
                    place.copy_(value)


@pytest.fixture(autouse=True)
def replayed(monkeypatch):
    def capture(work, device):
        work()
        with Recording() as recording:
            work()
        return recording.replay

    monkeypatch.setattr(graph_step, "capture", capture)
    monkeypatch.setattr(graph_step, "COLUMNS", 16)


def weights_after(corpus, folder, **settings):
    # Adam would magnify the rounding of gradients that are all but zero.
    settings = {"adam_epsilon": 1e-3, "eval_steps": 99, "num_beams": 1, "batch_tokens": 200, **settings}
    hf_bantu.train("baseline", **made_up.options(corpus, folder, steps=5, **settings))
    return load_file(folder / "model.safetensors")


@pytest.fixture(scope="module")
def plain(made_up_corpus, tmp_path_factory):
    return weights_after(made_up_corpus, tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize("columns", [16, 5], ids=["one shape", "a wider one for long sentences"])
def test_replayed_steps_give_the_plain_weights(made_up_corpus, plain, tmp_path, monkeypatch, columns):
    monkeypatch.setattr(graph_step, "COLUMNS", columns)
    graphed = weights_after(made_up_corpus, tmp_path, cuda_graph=True)
    torch.testing.assert_close(graphed, plain, atol=2e-4, rtol=0)


def test_half_precision_moves_the_weights_as_full_precision_does(made_up_corpus, plain, tmp_path):
    start = weights_after(made_up_corpus, tmp_path / "start", learning_rate=1e-12)
    halved = weights_after(made_up_corpus, tmp_path / "half", cuda_graph=True, bf16=True)
    moves = [torch.cat([(each[name] - start[name]).flatten() for name in start]) for each in (plain, halved)]
    assert moves[1].dtype == torch.float32
    assert (moves[1] - moves[0]).norm() < 0.2 * moves[0].norm()
    assert not halved["model.shared.weight"][-1].any()  # <pad>


def test_each_layer_compiles_whole(made_up_corpus, plain, tmp_path, monkeypatch):
    graphs = []

    def traced(graph, inputs):
        graphs.append(graph)
        return graph

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=traced, fullgraph=True))
    monkeypatch.setattr(graph_step, "capture", lambda work, device: work() or work)
    compiled = weights_after(made_up_corpus, tmp_path, cuda_graph=True, torch_compile=True)
    compiled_if.cache_clear()
    torch.testing.assert_close(compiled, plain, atol=2e-4, rtol=0)
    assert len(graphs) == 3  # an encoder layer, a decoder layer and the loss


def test_running_out_of_memory_takes_a_smaller_shape(made_up_corpus, plain, tmp_path, monkeypatch, caplog):
    predict_slots = engine.predict_slots

    def cramped(model, batch, *more):
        if len(batch.source.ids) > 3:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return predict_slots(model, batch, *more)

    monkeypatch.setattr(engine, "predict_slots", cramped)
    graphed = weights_after(made_up_corpus, tmp_path, cuda_graph=True)
    torch.testing.assert_close(graphed, plain, atol=2e-4, rtol=0)
    assert "4 pieces" in caplog.text


def test_it_resumes_to_the_very_weights(made_up_corpus, tmp_path, monkeypatch):
    settings = {"cuda_graph": True, "dropout": 0.2, "save_steps": 2}
    unbroken = weights_after(made_up_corpus, tmp_path / "a", **settings)
    interrupt_at_step(4, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        weights_after(made_up_corpus, tmp_path / "b", **settings)
    resumed = weights_after(made_up_corpus, tmp_path / "b", **settings)
    torch.testing.assert_close(resumed, unbroken, atol=0, rtol=0)


def test_an_overflow_in_fp16_lowers_the_scale_and_harms_no_weight(made_up_corpus, tmp_path, monkeypatch):
    steps, close = [], graph_step.GraphStep.close
    monkeypatch.setattr(graph_step.GraphStep, "close", lambda step: steps.append(step) or close(step))
    monkeypatch.setattr(graph_step, "FP16_SCALE", 2.0**60)
    weights = weights_after(made_up_corpus, tmp_path, cuda_graph=True, fp16=True)
    assert steps[0].scale == 2.0**55
    assert (weights["model.encoder.layers.0.final_layer_norm.weight"] == 1).all()
