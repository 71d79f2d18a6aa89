import shutil
from pathlib import Path

import pytest

import hf_bantu
from hf_bantu import HfBantuError
from hf_bantu.cli import main
from hf_bantu.records import read_manifest, write_record
from hf_bantu.training import machine
from tests import made_up

ONE_THREAD = {"threads": 1}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_goes_on_from_its_state_with_no_options_and_is_left_alone(
    made_up_corpus, tmp_path, jobs, capsys
):
    data = shutil.copytree(made_up_corpus, tmp_path / "data")
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    before = hf_bantu.train("baseline", **made_up.options(data, first, steps=30))
    shutil.rmtree(data)
    unchanged = contents(first)
    assert main(["extend", str(first), "--steps", "60", "--output", str(second), "--set", "threads=1"]) == 0
    assert "en-zu before" in capsys.readouterr().out
    after = hf_bantu.extend(second, steps=10, output=third, settings=ONE_THREAD)
    assert contents(first) == unchanged
    assert [job.continues is not None for job in jobs] == [False, True, True]
    assert [stage["steps"] for stage in after["stages"]] == [30, 60, 10]
    assert after["scores"]["en-zu"]["loss"] < before["scores"]["en-zu"]["loss"] - 0.1
    assert after["scores"]["en-zu"]["seen_in_training"] == 0
    assert hf_bantu.extend(second, steps=10, output=third) == after
    with pytest.raises(HfBantuError, match="other settings or data"):
        hf_bantu.extend(second, steps=11, output=third)


def test_an_extension_repeats_the_whole_descent_and_keeps_the_statistical_part(trained, tmp_path, jobs):
    run = trained("recommended", 4)
    jobs.clear()
    results = hf_bantu.extend(run, steps=4, output=tmp_path, settings=ONE_THREAD)
    assert [(len(job.train), job.rate) for job in jobs] == [(3, (0.5, 0.075)), (1, (0.075, 0))]
    phrases = "statistical-en-zu/phrases.safetensors"
    assert (tmp_path / phrases).read_bytes() == (run / phrases).read_bytes()
    assert results["training"]["steps"] == 8


def test_each_part_of_a_pivot_is_extended(pivot_run, tmp_path):
    results = hf_bantu.extend(pivot_run, steps=4, output=tmp_path, settings=ONE_THREAD)
    assert [stage["kind"] for stage in results["stages"]][-3:] == ["train", "train", "chain"]
    assert hf_bantu.load(tmp_path).translate("big red dog runs", to="zu") == "zwe za zi zu"


def test_a_run_of_the_first_release_extends_from_its_weights_and_its_own_text(made_up_corpus, tmp_path):
    run = Path(__file__).parents[1] / "stored" / "run-1"
    options = {"steps": 2, "output": tmp_path / "more", "settings": ONE_THREAD}
    with pytest.raises(HfBantuError, match="has not kept its text"):
        hf_bantu.extend(run, **options)
    with pytest.raises(HfBantuError, match="not the text of"):
        hf_bantu.extend(run, data=made_up_corpus / "train", **options)
    results = hf_bantu.extend(run, data=made_up_corpus, **options)
    assert results["training"]["steps"] == 402
    assert results["scores"]["en-zu"]["chrf"] > 90


def test_corrections_are_learnt_and_every_direction_stays(learnt_run, made_up_corpus, tmp_path, jobs):
    tested = made_up.lines(made_up_corpus, "test", "en-zu", "en")[0]
    (tmp_path / "fixed.csv").write_text(f"English,Zulu\nowl owl,zu zu\n{tested},za\n")
    results = hf_bantu.correct(
        learnt_run, tmp_path / "fixed.csv", output=tmp_path / "run", settings=ONE_THREAD
    )
    translator = hf_bantu.load(tmp_path / "run")
    assert (
        translator.translate("owl owl", to="zu")
        == "zu zu"
        != hf_bantu.load(learnt_run).translate("owl owl", to="zu")
    )
    assert translator.directions == hf_bantu.load(learnt_run).directions
    assert min(scores["chrf"] for scores in results["scores"].values()) > 90
    assert not any(tested in rows["source"] for rows in jobs[-1].train.values())
    old, new = (read_manifest(each).data for each in (learnt_run, tmp_path / "run"))
    assert new.pairs["en-zu"]["test"] == old.pairs["en-zu"]["test"]
    assert [source.name for source in new.sources] == ["words", "fixed"]


def test_mistakes_are_refused_before_a_folder_is_made(learnt_run, tmp_path):
    (tmp_path / "shona.csv").write_text("English,Shona\ndog,imbwa\n")
    output = tmp_path / "run"
    for call, message in (
        (lambda: hf_bantu.extend(learnt_run, output=output), "--steps or --minutes"),
        (lambda: hf_bantu.extend(learnt_run, steps=5, output=learnt_run), "outside it"),
        (
            lambda: hf_bantu.extend(learnt_run, steps=5, output=output, settings={"dropout": 0.3}),
            "own settings",
        ),
        (lambda: hf_bantu.correct(learnt_run, tmp_path / "shona.csv", output=output), "no corrections for"),
    ):
        with pytest.raises(HfBantuError, match=message):
            call()
    assert not output.exists()


def test_a_run_from_a_processor_with_bf16_goes_on_in_fp32_on_one_without(
    learnt_run, tmp_path, jobs, monkeypatch
):
    run = shutil.copytree(learnt_run, tmp_path / "run")
    manifest = read_manifest(run)
    manifest.settings["bf16"] = True
    write_record(run / "manifest.json", manifest)
    for native in ("bf16", None):
        monkeypatch.setattr(machine, "precision", lambda device, native=native: native)
        hf_bantu.extend(run, steps=1, output=tmp_path / str(native), settings=ONE_THREAD)
    assert [job.settings.bf16 for job in jobs[-2:]] == [True, False]
