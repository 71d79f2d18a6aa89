import json
import threading
import time
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hf_bantu
from hf_bantu.errors import RunError
from hf_bantu.models.marian import engine
from hf_bantu.runner.stages.budget import LIKELIHOOD_COST
from hf_bantu.training.steps.lanes import Lanes
from hf_bantu.training.steps.step import Step
from hf_bantu.translation.engines.transformers_engine import TransformersEngine
from tests import made_up

# Plain SGD without clipping, so that a gradient of another size shows in the weights.
SGD = {"optim": "sgd", "learning_rate": 0.5, "max_grad_norm": 0, "warmup_steps": 0}


def weights_after(corpus, folder, **settings):
    hf_bantu.train("baseline", **made_up.options(corpus, folder, **SGD, **settings))
    return load_file(folder / "model.safetensors")


def test_accumulation_gives_the_update_of_one_large_batch(made_up_corpus, tmp_path):
    whole = weights_after(made_up_corpus, tmp_path / "a", batch_tokens=600)
    pieces = weights_after(made_up_corpus, tmp_path / "b", batch_tokens=200, gradient_accumulation_steps=3)
    torch.testing.assert_close(whole, pieces)


def test_two_lanes_give_the_update_of_one(made_up_corpus, tmp_path, monkeypatch):
    whole, predict, lanes = weights_after(made_up_corpus, tmp_path / "a"), engine.predict, set()

    def watched(model, *rest):
        if model.training:
            lanes.add((threading.get_ident(), torch.get_num_threads()))
        return predict(model, *rest)

    monkeypatch.setattr(engine, "predict", watched)
    torch.testing.assert_close(whole, weights_after(made_up_corpus, tmp_path / "b", threads=2))
    assert [threads for _, threads in lanes] == [1, 1]
    assert torch.get_num_threads() == 2


@pytest.mark.parametrize("settings", [{}, {"bf16": True}, {"attention_dropout": 0.2}])
def test_the_weights_do_not_depend_on_which_lane_is_first(made_up_corpus, tmp_path, monkeypatch, settings):
    run, weights = Lanes.run, []
    for late in (0, 1):

        def delayed(lanes, work, late=late):
            return run(lanes, lambda lane: time.sleep(0.05 * (lane == late)) or work(lane))

        monkeypatch.setattr(Lanes, "run", delayed)
        weights.append(
            weights_after(made_up_corpus, tmp_path / str(late), threads=2, dropout=0.3, **settings)
        )
    torch.testing.assert_close(*weights, atol=0, rtol=0)


@pytest.mark.parametrize("threads", [1, 2])
def test_running_out_of_memory_splits_the_batch_and_keeps_the_update(
    made_up_corpus, tmp_path, monkeypatch, threads
):
    whole, predict, room = weights_after(made_up_corpus, tmp_path / "a"), engine.predict, 10

    def cramped(model, batch, *rest):
        if model.training and len(batch.source.ids) > room:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return predict(model, batch, *rest)

    monkeypatch.setattr(engine, "predict", cramped)
    torch.testing.assert_close(whole, weights_after(made_up_corpus, tmp_path / "b", threads=threads))
    room = 0
    with pytest.raises(RunError, match="does not fit in memory"):
        weights_after(made_up_corpus, tmp_path / "c", threads=threads)


def test_without_a_budget_training_stops_by_dev_and_keeps_the_best_weights(made_up_corpus, tmp_path):
    settings = {"eval_steps": 3, "early_stopping_patience": 2, "metric_for_best_model": "loss"}
    settings["lr_scheduler_type"] = "reduce_lr_on_plateau"
    options = made_up.options(
        made_up_corpus, tmp_path, steps=None, warmup_steps=0, learning_rate=0.3, **settings
    )
    results = hf_bantu.train("baseline", **options)
    [stage] = results["stages"]
    losses = {point["step"]: point["dev"]["en-zu"]["loss"] for point in stage["curve"]}
    assert stage["best_step"] == min(losses, key=losses.get) == stage["steps"] - 6
    assert results["likelihood"]["dev"]["en-zu"]["loss"] == pytest.approx(min(losses.values()), rel=1e-5)


@pytest.mark.parametrize("half", ["fp16", "bf16"])
def test_a_run_begun_on_a_gpu_goes_on_in_fp32_on_a_cpu(made_up_corpus, tmp_path, monkeypatch, half):
    settings, run, step = {"save_steps": 2, "num_beams": 1}, tmp_path / "run", Step.__call__
    unbroken = weights_after(made_up_corpus, tmp_path / "unbroken", **settings)

    def interrupted(self, *batch):
        if self.schedule.progress.steps == 3:
            raise KeyboardInterrupt
        return step(self, *batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Step, "__call__", interrupted)
        weights_after(made_up_corpus, run, **settings)
    manifest = json.loads((run / "manifest.json").read_text())
    manifest["settings"] |= {"use_cpu": False, half: True}
    (run / "manifest.json").write_text(json.dumps(manifest))
    if half == "fp16":
        [checkpoint] = run.glob("checkpoints/*/checkpoint-2")
        torch.save(torch.amp.GradScaler("cpu").state_dict(), checkpoint / "scaler.pt")
    torch.testing.assert_close(weights_after(made_up_corpus, run, **settings), unbroken, atol=0, rtol=0)


def test_minutes_bound_the_whole_run(made_up_corpus, tmp_path, monkeypatch):
    """By a clock on which a step takes a second, and translating a sentence a fifth of one."""
    clock = SimpleNamespace(now=0.0)

    def charge(owner, name, seconds):
        real = getattr(owner, name)

        def charged(self, items, *rest):
            clock.now += seconds(items)
            return real(self, items, *rest)

        monkeypatch.setattr(owner, name, charged)

    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    charge(Step, "__call__", lambda sources: 1)
    charge(TransformersEngine, "translate", lambda texts: len(texts) / 5)
    charge(TransformersEngine, "likelihood", lambda texts: LIKELIHOOD_COST * len(texts) / 5)
    results = hf_bantu.train(
        "transfer_related", minutes=1, **made_up.options(made_up_corpus, tmp_path, steps=None)
    )
    assert 57 <= clock.now <= 62
    parent, child = (stage["steps"] for stage in results["stages"])
    assert parent + child < 52  # some time was kept for the 20 test sentences
    assert parent == pytest.approx(3 * child, abs=4)


def test_tokens_are_counted_on_both_sides_without_padding(made_up_corpus, tmp_path):
    results = hf_bantu.train(
        "baseline", **made_up.options(made_up_corpus, tmp_path, steps=2, batch_tokens=10**6)
    )
    [hop] = hf_bantu.load(tmp_path)._route("zu")
    sources, targets = (made_up.lines(made_up_corpus, "train", "en-zu", side) for side in ("en", "zu"))
    ids = hop.engine.vocabulary.encode_sources(sources, "zu") + hop.engine.vocabulary.encode(targets)
    assert results["training"]["tokens"] == 2 * sum(map(len, ids))


def test_trackers_get_the_loss_and_each_directions_dev_scores(made_up_corpus, tmp_path):
    settings = {"report_to": "tensorboard", "logging_steps": 2, "metric_for_best_model": "chrf"}
    hf_bantu.train("multilingual_c", **made_up.options(made_up_corpus, tmp_path, **settings))
    logged = EventAccumulator(str(tmp_path / "logs" / "stage-1")).Reload().Tags()["scalars"]
    assert {"train/loss", "eval/en-zu_loss", "eval/en-xh_perplexity", "eval/en-zu_chrf"} <= set(logged)
    assert json.loads((tmp_path / "manifest.json").read_text())["settings"]["report_to"] == ["tensorboard"]
