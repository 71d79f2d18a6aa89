"""Nothing is lost, wherever a run stops."""

import errno
import itertools
import json
import logging
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import hf_bantu
from hf_bantu.errors import RunError
from hf_bantu.models.marian import engine
from hf_bantu.runner.folder import claim
from tests import made_up


def train(corpus, folder, **changes):
    settings = {"steps": 9, "save_steps": 2, "eval_steps": 3, "dropout": 0.1, "num_beams": 1, **changes}
    return hf_bantu.train("transfer_related", **made_up.options(corpus, folder, **settings))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


def stop_at_step(monkeypatch, step):
    calls, predict = itertools.count(1), engine.predict

    def interrupted(model, *args):
        if model.training and next(calls) == step:
            raise KeyboardInterrupt
        return predict(model, *args)

    monkeypatch.setattr(engine, "predict", interrupted)


@pytest.fixture(scope="module")
def unbroken(made_up_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train(made_up_corpus, folder)
    return folder


@pytest.fixture
def interrupted(made_up_corpus, tmp_path, monkeypatch):
    """A run whose last checkpoint is that of step 2."""
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at_step(patch, 4)
        train(made_up_corpus, tmp_path / "run")
    return tmp_path / "run"


def assert_same_run(folder, unbroken):
    for file in ("model.safetensors", "tokenizer.json", "config.json", "translations/test.en-zu.zu"):
        assert (folder / file).read_bytes() == (unbroken / file).read_bytes()
    ours, theirs = (json.loads((each / "results.json").read_text()) for each in (folder, unbroken))
    assert (ours["scores"], ours["training"]["tokens"]) == (theirs["scores"], theirs["training"]["tokens"])
    assert sorted(path.name for path in folder.iterdir()) == sorted(path.name for path in unbroken.iterdir())


def test_a_kill_before_or_after_any_rename_resumes_to_the_very_weights(
    made_up_corpus, unbroken, tmp_path, monkeypatch
):
    """A kill leaves the folder as it is at that instant, so each copy of it is a killed run."""
    live, killed, replace = tmp_path / "live", [], Path.replace

    def copying(partial, target):
        is_event = target.suffix != ".json" or target.parent == live  # not the files inside a partial folder
        if is_event:
            killed.append(shutil.copytree(live, tmp_path / str(len(killed))))
        replace(partial, target)
        if is_event and target.is_dir():
            killed.append(shutil.copytree(live, tmp_path / str(len(killed))))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying)
        train(made_up_corpus, live)
    assert len(killed) > 15
    for folder in killed:
        train(made_up_corpus, folder)
        assert_same_run(folder, unbroken)


def test_resuming_says_so_and_ignores_a_half_written_checkpoint(
    made_up_corpus, interrupted, unbroken, caplog
):
    half = interrupted / "checkpoints" / "stage-1" / "saving" / "checkpoint-4"
    half.mkdir(parents=True)
    (half / "model.safetensors").write_bytes(b"cut sh")
    with pytest.raises(RunError, match="unfinished"):
        hf_bantu.load(interrupted)
    with caplog.at_level(logging.INFO, "hf_bantu"):
        train(made_up_corpus, interrupted)
    assert "Resuming from step 2" in caplog.text
    assert_same_run(interrupted, unbroken)


def test_a_checkpoint_with_only_the_first_formats_fields_resumes(made_up_corpus, interrupted, unbroken):
    first_fields = {"steps", "tokens", "passes", "seconds", "elapsed", "set_up", "plateaus", "curve"}
    first_fields |= {
        "evaluated_step",
        "evaluated_passes",
        "best_step",
        "best_score",
        "evaluations_since_best",
    }
    [path] = interrupted.glob("checkpoints/stage-1/checkpoint-*/progress.json")
    progress = json.loads(path.read_text())
    path.write_text(json.dumps({name: progress[name] for name in first_fields}))
    train(made_up_corpus, interrupted)
    assert_same_run(interrupted, unbroken)


def test_resuming_keeps_the_patience_already_spent(made_up_corpus, tmp_path, monkeypatch):
    settings = {"steps": None, "learning_rate": 1e-12, "eval_steps": 2, "save_steps": 1}  # dev never improves
    settings["batch_tokens"] = 10**6  # a pass a step, since fresh text never counts as stalled
    options = made_up.options(made_up_corpus, tmp_path, early_stopping_patience=3, **settings)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at_step(patch, 7)
        hf_bantu.train("baseline", **options)
    [stage] = hf_bantu.train("baseline", **options)["stages"]
    assert (stage["best_step"], stage["steps"]) == (2, 12)  # it stalls at 8, and cools down for half as long


def test_a_finished_run_is_left_alone(made_up_corpus, unbroken):
    before = {path: path.stat().st_mtime_ns for path in unbroken.rglob("*")}
    assert train(made_up_corpus, unbroken) == json.loads((unbroken / "results.json").read_text())
    assert before == {path: path.stat().st_mtime_ns for path in unbroken.rglob("*")}


def test_other_settings_or_data_are_refused_by_name(made_up_corpus, interrupted, tmp_path):
    before = contents(interrupted)
    with pytest.raises(RunError, match=r"dropout was 0\.1 and is now 0\.2"):
        train(made_up_corpus, interrupted, dropout=0.2)
    with pytest.raises(RunError, match="steps was 9 and is now 10"):
        train(made_up_corpus, interrupted, steps=10)
    edited = shutil.copytree(made_up_corpus, tmp_path / "edited")
    file = edited / "train" / "words.en-xh.xh"
    file.write_text("xa " + file.read_text())
    with pytest.raises(RunError, match="data en-xh train changed"):
        train(edited, interrupted)
    assert contents(interrupted) == before


def test_a_second_run_on_the_folder_is_refused(made_up_corpus, interrupted):
    before = contents(interrupted)
    with claim(interrupted), pytest.raises(RunError, match="Another run is using"):
        train(made_up_corpus, interrupted)
    assert contents(interrupted) == before


@pytest.mark.parametrize("name", ["README.md", "checkpoints/mine.pt", "manifest.json"])
def test_a_folder_of_other_files_is_not_written_to(made_up_corpus, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(RunError, match=r"Choose (a new|another)"):
        train(made_up_corpus, tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"{}"}


@pytest.mark.parametrize(
    ("writer", "error"),
    [
        ("torch.save", RuntimeError("PytorchStreamWriter failed writing file data/0: file write failed")),
        ("os.fsync", OSError(errno.ENOSPC, "No space left on device")),
    ],
)
def test_a_full_disk_keeps_the_last_checkpoint(
    made_up_corpus, interrupted, unbroken, monkeypatch, writer, error
):
    def fail(*_, **__):
        raise error

    checkpoint = interrupted / "checkpoints" / "stage-1" / "checkpoint-2"
    before = contents(checkpoint)
    with monkeypatch.context() as patch, pytest.raises(RunError, match="disk full"):
        patch.setattr(writer, fail)
        train(made_up_corpus, interrupted)
    assert before and contents(checkpoint) == before
    train(made_up_corpus, interrupted)
    assert_same_run(interrupted, unbroken)


def test_a_loss_that_is_not_finite_stops_and_keeps_a_finite_checkpoint(made_up_corpus, tmp_path):
    with pytest.raises(RunError, match=r"not finite.*learning_rate"):
        train(made_up_corpus, tmp_path, learning_rate=1e30, save_steps=1)
    [saved] = tmp_path.glob("checkpoints/stage-1/checkpoint-*/model.safetensors")
    assert all(torch.isfinite(weight).all() for weight in load_file(saved).values())
    assert not (tmp_path / "results.json").exists()


def test_only_our_own_checkpoints_are_deleted(learnt_run, made_up_corpus, tmp_path):
    run = shutil.copytree(learnt_run, tmp_path / "run")
    theirs = [
        run / "checkpoints" / name for name in ("mine.pt", "stage-1/notes.txt", "stage-2-model/mine.pt")
    ]
    for file in (*theirs, run / "checkpoints/stage-1/checkpoint-5/best.safetensors"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    hf_bantu.train("multilingual_a", **made_up.options(made_up_corpus, run, steps=400))
    assert {file for file in (run / "checkpoints").rglob("*") if file.is_file()} == set(theirs)


def test_a_run_keeps_its_plan_when_a_release_changes_its_recipe(
    learnt_run, made_up_corpus, tmp_path, monkeypatch
):
    (tmp_path / "multilingual_a.py").write_text(
        "from hf_bantu import *\n"
        "def recipe(roles, sizes):\n"
        "    first = Train(('en', 'zu'), ('en', roles.related), (roles.related, 'zu'))\n"
        "    return Plan([first, Train(('en', 'zu'), start_from=first)], settings={'learning_rate': 1})"
    )
    monkeypatch.setattr("hf_bantu.plan.recipes.FOLDER", tmp_path)
    run = shutil.copytree(learnt_run, tmp_path / "run")
    results = hf_bantu.train("multilingual_a", **made_up.options(made_up_corpus, run, steps=400))
    assert len(results["stages"]) == 1
