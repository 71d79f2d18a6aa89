"""What a study plans with --background, and what it offers when the plan is too long."""

import json
import re
import shlex

import pytest

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.errors import DataError, RunError
from hf_bantu.study import scheduling
from tests import made_up


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """300 en-zu training pairs of one's own, and 300 others of each of three pairs as background."""
    root = tmp_path_factory.mktemp("texts")
    own = made_up.write_corpus(root / "my text", ["en-zu"])
    public = made_up.write_corpus(root / "public", ["en-sn", "en-zu", "en-xh", "xh-zu"])
    for file in public.glob("*/*en-sn*"):  # it took the meanings of one's own text
        file.unlink()
    for file in list(public.glob("*/*")):
        file.rename(file.with_name(file.name.replace("words", "public")))
    return {"data": own, "background": public}


@pytest.fixture
def plan(texts, tmp_path, capsys):
    def plan(*more):
        given = [f"--{name}={path}" for name, path in texts.items()]
        given += ["--no-filter", "language", "--output", str(tmp_path / "study"), "--dry-run"]
        assert main(["study", *given, *more]) == 0
        return capsys.readouterr().err

    return plan


def rows_in(printed):
    return re.findall(r"^  (\S+) +seeds", printed, re.MULTILINE)


def test_recipes_that_need_dev_or_test_pairs_of_the_background_are_left_out(plan):
    printed = plan("--size", "tiny", "--train-sizes", "100", "400")
    assert {"baseline", "multilingual_a-100", "recommended", "statistical"} <= set(rows_in(printed))
    assert not {"baseline_en-xh", "multilingual_a-400"} & set(rows_in(printed))
    assert "Skipping transfer_related: en-xh has no dev pairs" in printed
    assert "900 pairs in all" in printed and "in a night" not in printed


def test_a_plan_of_days_offers_a_command_that_fits_in_a_night(plan, monkeypatch, capsys):
    monkeypatch.setattr(scheduling, "operations_a_second", lambda device: 1e9)
    printed = plan("--steps", "9000", "--train-sizes", "100", "--set", "num_beams=2", "--limit", "en-zu=200")
    command = shlex.split(re.search(r"^  hf-bantu (.*)", printed, re.MULTILINE)[1])
    assert {"num_beams=2", "en-zu=200"} <= set(command)
    assert main([*command, "--dry-run"]) == 0
    smaller = capsys.readouterr().err
    assert rows_in(smaller) == rows_in(printed) and "900 pairs in all" in smaller
    assert 6 < float(re.search(r"estimate: about (\S+) hours", smaller)[1]) <= 8


def test_more_monolingual_text_makes_a_longer_estimate(plan, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "operations_a_second", lambda device: 1e9)

    def hours_with(lines):
        text = tmp_path / "stories.zu"
        text.write_text("".join(f"izingane zifunda izincwadi {number}\n" for number in range(lines)))
        printed = plan(
            "--recipes", "statistical_teacher", "--seeds", "1", "--size", "small", f"--mono={text}"
        )
        return float(re.search(r"estimate: about (\S+) hours", printed)[1])

    assert hours_with(3000) > 3 * hours_with(10)


def test_a_study_keeps_to_its_background_and_counts_only_its_own_pairs(texts, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduling, "work", lambda *_, **__: ({}, []))
    options = {"recipes": ["baseline"], **made_up.options(texts["data"], tmp_path)}
    for _ in range(2):
        hf_bantu.run_study(background=texts["background"], **options)
    assert json.loads((tmp_path / "study.json").read_text())["train_pairs"] == 300
    with pytest.raises(RunError, match="--background had public"):
        hf_bantu.run_study(**options)


def test_equal_data_refuses_background_that_it_could_not_cut(texts, made_up_corpus, tmp_path):
    with pytest.raises(DataError, match="cannot cut --background"):
        hf_bantu.run_study(
            data=texts["data"],
            background=made_up_corpus,
            equal_data=True,
            no_filter=["language"],
            output=tmp_path,
        )
