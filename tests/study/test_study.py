import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.errors import FolderInUseError, HfBantuError, RunError
from hf_bantu.evaluation.study.runs import read_study
from hf_bantu.models.marian import Marian, engine
from hf_bantu.models.marian.settings import SIZES
from hf_bantu.reporting.study.comparisons import work_out
from hf_bantu.study import scheduling, worker
from hf_bantu.training import fit
from tests import made_up

CHILD = '''"""A child of the related language."""
from hf_bantu import Plan, Train

def recipe(roles, sizes):
    parent = Train((roles.source, roles.related))
    return Plan([parent, Train((roles.source, roles.target), start_from=parent, rate=({rate}, 0))])
'''


@pytest.fixture
def study(made_up_corpus, tmp_path, monkeypatch):
    """A tiny study without its pictures, giving study.json."""
    monkeypatch.setattr(worker, "report", lambda folder: json.loads((folder / "study.json").read_text()))

    def run(*recipes, seeds=1, **options):
        usual = made_up.options(made_up_corpus, tmp_path / "study", num_beams=1)
        return hf_bantu.run_study(recipes=recipes, seeds=seeds, **{**usual, **options})

    return run


@pytest.fixture
def trainings(monkeypatch):
    """The seed and the directions of every stage that is trained."""
    seen, real = [], fit.fit

    def watched(learner, mixture, *args, **kwargs):
        seen.append((kwargs["seed"], *mixture.names))
        return real(learner, mixture, *args, **kwargs)

    monkeypatch.setattr(fit, "fit", watched)
    return seen


def finished(folder):
    return sorted(
        str(path.parent.relative_to(folder / "runs")) for path in folder.glob("runs/*/*/results.json")
    )


def manifest(tmp_path, row, seed=1):
    return json.loads((tmp_path / f"study/runs/{row}/seed-{seed}/manifest.json").read_text())


def figures(tmp_path):
    return work_out(read_study(tmp_path / "study", may_quote=False))[0]


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def test_the_default_plan_has_every_protocol_and_the_other_baselines(made_up_corpus, tmp_path, capsys):
    options = ["--data", str(made_up_corpus), "--output", str(tmp_path / "study"), "--minutes", "2"]
    assert main(["study", *options, "--train-sizes", "50", "--dry-run"]) == 0
    printed = capsys.readouterr().err
    assert re.findall(r"^  (\S+) +seeds 1, 2, 3", printed, re.MULTILINE) == [
        *("baseline", "multilingual_a", "multilingual_a-50", "multilingual_b", "multilingual_c"),
        *("transfer_related", "transfer_related-50", "transfer_distant", "zero_shot", "pivot", "recommended"),
        *("statistical", "baseline_en-xh", "baseline_xh-zu", "baseline_en-sn"),
    ]
    assert "45 of 45 runs to do here. Time estimate: about 84 minutes" in printed
    assert not (tmp_path / "study").exists()


def test_a_recipe_without_its_data_is_skipped_with_what_it_needs(study, tmp_path):
    alone = made_up.write_corpus(tmp_path / "alone", ["en-zu"])
    described = study("baseline", "multilingual_a", "transfer_distant", "back_translation", data=alone)
    assert {each["recipe"]: each["needs"] for each in described["skipped"]} == {
        "multilingual_a": ["en-xh", "xh-zu"],
        "transfer_distant": ["en-sn"],
        "back_translation": ["mono:zu"],
    }
    assert finished(tmp_path / "study") == ["baseline/seed-1"]


def test_more_seeds_and_recipes_redo_nothing_and_other_options_are_refused(study, trainings):
    study("baseline")
    study("baseline", seeds=2)
    described = study("baseline_en-xh")
    assert trainings == [(1, "en-zu"), (2, "en-zu"), (1, "en-xh")]
    assert {row["name"]: row["seeds"] for row in described["rows"]} == {
        "baseline": [1, 2],
        "baseline_en-xh": [1],
    }
    with pytest.raises(RunError, match="steps was 4 and is now 5"):
        study("multilingual_c", steps=5)


def test_a_study_keeps_its_defaults_when_a_release_changes_them(study, tmp_path, monkeypatch):
    own = tmp_path / "a_fast_one.py"
    own.write_text(CHILD.format(rate=1).replace("])", "], settings={'learning_rate': 0.05})"))
    study(own, "baseline")
    monkeypatch.setitem(SIZES, "tiny", {**SIZES["tiny"], "weight_decay": 0.7})
    monkeypatch.setitem(Marian.learning_rates.usual, "tiny", 0.003)
    study("baseline", seeds=2)
    study("multilingual_c", "rnn_search")

    def used(run):
        settings = json.loads((tmp_path / run / "manifest.json").read_text())["settings"]
        return settings["learning_rate"], settings["weight_decay"]

    assert used("study/runs/baseline/seed-2") == used("study/runs/multilingual_c/seed-1") == (0.01, 0.1)
    assert used("study/runs/a_fast_one/seed-1") == (0.05, 0.1)
    assert used("study/runs/rnn_search/seed-1") == (0.02, 0.1)
    study("baseline", output=tmp_path / "new")
    assert used("new/runs/baseline/seed-1") == (0.003, 0.7)


def test_later_seeds_follow_the_stored_plan_and_unlike_ones_are_never_averaged(study, tmp_path, caplog):
    own = tmp_path / "child.py"
    own.write_text(CHILD.format(rate=1))
    study(own)
    own.write_text(CHILD.format(rate=0.5))
    study(own, seeds=2)
    assert "child goes on as it began. In a new study it would differ: stages changed" in caplog.text
    assert manifest(tmp_path, "child", 2)["request"]["stages"][1]["rate"] == [1, 0]
    assert figures(tmp_path).table["en-zu"].rows[0].seeds == [1, 2]

    edit(tmp_path / "study/runs/child/seed-2/manifest.json", lambda x: x["settings"].update(weight_decay=9))
    results = figures(tmp_path)
    assert results.table["en-zu"].rows[0].seeds == [1]
    [left_out] = results.unfinished
    assert left_out.state == "unlike" and "weight_decay was" in left_out.reason


def test_a_released_study_gains_a_seed_unless_its_training_cannot_be_repeated(study, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/study-1", tmp_path / "study")
    options = {"steps": 200, "settings": {"threads": 1, "dropout": 0}}
    first = folder / "runs/rnn_search/seed-1/manifest.json"
    as_stored = first.read_bytes()
    edit(first, lambda x: x["settings"].update(retired=3))
    with pytest.raises(
        RunError, match=r"No seed can be added to rnn_search.*retired was 3 and is now not set"
    ):
        study("rnn_search", seeds=2, **options)
    edit(first.with_name("results.json"), lambda x: x["stages"][0].update(best_step=200))
    results = figures(tmp_path)
    improving = {row.row: row.still_improving for row in results.table["en-zu"].rows}
    assert results.unfinished == [] and improving == {"rnn_search": True, "statistical": False}

    first.write_bytes(as_stored)
    started = []
    monkeypatch.setattr(worker, "execute", lambda spec, *_: started.append(spec))
    described = study("rnn_search", seeds=2, **options)
    assert [row["seeds"] for row in described["rows"]] == [[1, 2], [1]]
    [spec] = started
    stored = json.loads(as_stored)["settings"]
    assert spec.request.seed == 2 and spec.stored.settings["learning_rate"] == stored["learning_rate"]


def test_two_recipes_with_one_plan_are_one_row(study, trainings, tmp_path):
    twin = tmp_path / "twin.py"
    twin.write_text(CHILD.format(rate=1).split("    parent")[0] + '    return Plan([Train(("en", "zu"))])')
    study(twin, "baseline")
    described = study("baseline", seeds=2)
    assert [(row["name"], row["also"], row["seeds"]) for row in described["rows"]] == [
        ("twin", ["baseline"], [1, 2])
    ]
    assert trainings == [(1, "en-zu"), (2, "en-zu")]
    assert figures(tmp_path).table["en-zu"].baseline == "twin"


def test_outside_systems_are_rows_and_a_changed_file_is_scored_again(study, learnt_run, tmp_path):
    study("baseline")
    references = (tmp_path / "study/test/en-zu.zu").read_text()
    pasted = tmp_path / "pasted.txt"
    for text, bleu in (((tmp_path / "study/test/en-zu.en").read_text(), 0), (references, 100)):
        pasted.write_text(text)
        study("baseline", systems=[f"service={pasted}", f"older={learnt_run}"])
        rows = {row.row: row for row in figures(tmp_path).table["en-zu"].rows}
        assert rows["service"].bleu.mean == pytest.approx(bleu)
    assert (rows["service"].seen_in_training, rows["older"].seen_in_training) == (None, 0)
    assert rows["older"].bleu_gain.value > 50


def test_runs_side_by_side_show_progress_and_give_the_models_of_runs_in_turn(study, tmp_path, caplog, capfd):
    caplog.set_level("INFO", "hf_bantu")
    study("baseline", seeds=2, jobs=2)
    assert set(re.findall(r"\[baseline, seed (\d)\] Step \d+, dev", capfd.readouterr().err)) == {"1", "2"}
    study("baseline", seeds=2, output=tmp_path / "in-turn")
    weights = [
        [(tmp_path / name / f"runs/baseline/seed-{seed}/model.safetensors").read_bytes() for seed in (1, 2)]
        for name in ("study", "in-turn")
    ]
    assert weights[0] == weights[1] and weights[0][0] != weights[0][1]


@pytest.mark.parametrize(
    ("gigabytes", "cores", "budget", "jobs"),
    [
        (None, 16, {}, 1),
        (80, 16, {}, 4),
        (15, 2, {}, 1),
        (24, 16, {}, 2),
        (80, 16, {"steps": None, "minutes": 1}, 1),
    ],
)
def test_runs_share_a_gpu_only_where_it_has_room_and_no_clock_runs(
    study, monkeypatch, caplog, gigabytes, cores, budget, jobs
):
    monkeypatch.setattr(scheduling, "gpu_gigabytes", lambda device: gigabytes)
    monkeypatch.setattr(scheduling, "usable_cores", lambda: cores)
    with caplog.at_level("INFO", "hf_bantu"):
        study("baseline", seeds=5, dry_run=True, **budget)
    assert re.findall(r"(\d) at once", caplog.text) == ([str(jobs)] if jobs > 1 else [])


def test_a_common_stage_is_trained_once_and_gives_the_model_of_a_run_alone(
    study, trainings, made_up_corpus, tmp_path
):
    for name, rate in (("slow", 0.1), ("fast", 1)):
        (tmp_path / f"{name}.py").write_text(CHILD.format(rate=rate))
    # baseline_en-xh has the same data as the parent, but another tokenizer and budget.
    study(tmp_path / "slow.py", tmp_path / "fast.py", "baseline_en-xh")
    assert trainings == [(1, "en-xh"), (1, "en-zu"), (1, "en-zu"), (1, "en-xh")]
    hf_bantu.train(tmp_path / "fast.py", **made_up.options(made_up_corpus, tmp_path / "alone", num_beams=1))
    weights = [
        (folder / "model.safetensors").read_bytes()
        for folder in (tmp_path / "alone", tmp_path / "study/runs/fast/seed-1")
    ]
    assert weights[0] == weights[1]


def test_a_failed_run_stops_no_other_and_an_interrupted_one_resumes(study, tmp_path, monkeypatch, caplog):
    real, faults = engine.predict, {1: ZeroDivisionError("a bug"), 4: KeyboardInterrupt()}
    calls = []

    def faulty(model, *rest):
        calls.extend([None] * model.training)
        if model.training and len(calls) in faults:
            raise faults[len(calls)]
        return real(model, *rest)

    monkeypatch.setattr(engine, "predict", faulty)
    settings = {"threads": 1, "save_steps": 1, "num_beams": 1}
    with pytest.raises(KeyboardInterrupt):
        study("baseline", seeds=2, settings=settings)
    failure = tmp_path / "study/runs/baseline/seed-1.failed.txt"
    assert failure.read_text().startswith("ZeroDivisionError: a bug")

    faults[5] = ZeroDivisionError("again")
    with (
        caplog.at_level("INFO", "hf_bantu"),
        pytest.raises(RunError, match=r"1 of 2 runs failed \(baseline, seed 1\)"),
    ):
        study("baseline", seeds=2, settings=settings)
    assert "Resuming from step 2" in caplog.text
    assert finished(tmp_path / "study") == ["baseline/seed-2"]
    study("baseline", seeds=2, settings=settings)
    assert len(finished(tmp_path / "study")) == 2 and not failure.exists()


def test_runs_of_another_process_do_not_shorten_the_time_left(study, monkeypatch, caplog):
    def busy(*_, **__):
        raise FolderInUseError("in use")

    monkeypatch.setattr(worker, "execute", busy)
    monkeypatch.setattr(worker, "in_words", repr)
    with caplog.at_level("INFO", "hf_bantu"):
        study("baseline", seeds=3)
    two, one = map(float, re.findall(r"About (\S+) left", caplog.text))
    assert one == pytest.approx(two / 2)


def test_sizes_cut_the_scarce_pair_alone_and_equal_data_the_helpers(study, tmp_path):
    described = study("multilingual_b", "zero_shot", train_sizes=[40], equal_data=True, limit={"en-xh": 120})
    assert [row["name"] for row in described["rows"]] == ["multilingual_b", "multilingual_b-40", "zero_shot"]
    data = manifest(tmp_path, "multilingual_b-40")["data"]["pairs"]
    assert {pair: each["train"]["pairs"] for pair, each in data.items()} == {"en-zu": 40, "en-sn": 120}
    assert data["en-zu"]["test"] == manifest(tmp_path, "multilingual_b")["data"]["pairs"]["en-zu"]["test"]
    assert "--limit en-zu=40" in (tmp_path / "study/runs/multilingual_b-40/seed-1/README.md").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shard": "3/2"}, "I from 1 to N"),
        ({"seeds": 0}, "1 or more"),
        ({"jobs": 0}, "1 or more"),
        ({"systems": {"short": ["za"]}}, "1 lines for 20 test sentences.*test/en-zu.en"),
        ({"systems": {"Baseline": ["za"] * 20}}, "Two of the rows"),
        ({"train_sizes": [0]}, "1 or more"),
        ({"pair": "en-ss"}, "no en-ss test pairs"),
        ({"init": "some/model"}, "None of these recipes starts from --init"),
        ({"output": Path(__file__).parent}, "not a study's"),
    ],
)
def test_mistakes_are_refused_before_training(study, options, message):
    with pytest.raises(HfBantuError, match=message):
        study("baseline", **options)


def test_two_shards_at_once_do_every_run_once_and_report_them_all(made_up_corpus, tmp_path):
    command = [sys.executable, "-m", "hf_bantu", "study", "--data", made_up_corpus, "--output", tmp_path]
    command += ["--recipes", "baseline", "multilingual_c", "--seeds", "2", "--size", "tiny", "--steps", "4"]
    command += ["--set", "threads=1", "num_beams=1"]
    shards = [
        subprocess.Popen(
            [*command, "--shard", f"{index}/2"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        for index in (1, 2)
    ]
    logs = [shard.communicate()[1] for shard in shards]
    assert [shard.returncode for shard in shards] == [0, 0], logs
    done = [set(re.findall(r"Run \d of 2: (.+?)\.\n", log)) for log in logs]
    assert len(done[0] | done[1]) == 4 and not done[0] & done[1]
    listed = json.loads((tmp_path / "results.json").read_text())["runs"]
    assert sorted((run["recipe"], run["seed"]) for run in listed) == [
        (name, seed) for name in ("baseline", "multilingual_c") for seed in (1, 2)
    ]
    assert (tmp_path / "report.html").is_file()
