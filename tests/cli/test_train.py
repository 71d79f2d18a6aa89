import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.corpus.sources.reading import PHRASEBOOK
from hf_bantu.models import setting_names

ROOT = Path(__file__).parents[2]


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "hf_bantu", "train", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "multilingual_a" in done.stdout
    assert not re.findall(r"\| +(torch|transformers|datasets|pandas|evaluate)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set learning_rat=1", "no setting 'learning_rat'. Did you mean learning_rate"),
        ("--set max_steps=5", "Did you mean --steps"),
        ("--set save_steps=often", "save_steps=often is not valid"),
        ("--set dropout=2", "dropout=2 is not valid"),
        ("--set learning_rate=nan", "learning_rate=nan is not valid"),
        ("--set d_model=33", "multiple of the 2 attention heads"),
        ("--set optim=adamx", "adamx"),
        ("--set report_to=nowhere", "nowhere"),
        ("--set lr_scheduler_type=linear", "need --steps or --minutes"),
        ("--steps 0", "--steps must be above 0"),
        ("--steps 1", "at least 2"),
        ("--pair en-ss --related zu", "missing: en-ss"),
        ("--pair en-qqq", "qqq"),
        ("--data nowhere", "nowhere"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_no_folder(tmp_path, capsys, options, message):
    command = ["train", "transfer_related", "--size", "tiny", "--output", str(tmp_path / "run")]
    assert main(command + options.split()) == 1
    output = capsys.readouterr()
    assert message in output.err.splitlines()[-1] and not output.out
    assert not (tmp_path / "run").exists()


def test_the_wheel_trains_on_its_phrasebook_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    assert (tmp_path / "site" / "hf_bantu" / "py.typed").is_file()
    command = [sys.executable, "-m", "hf_bantu", "train", "multilingual_a", "--size", "tiny", "--steps", "2"]
    # `-m` looks in the working folder first, so this is the wheel's copy.
    done = subprocess.run(command, cwd=tmp_path / "site", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(
        part in done.stderr for part in ("model-written", "only shows the machinery", "--data", "isiXhosa")
    )
    assert "BLEU" in done.stdout and "Step" not in done.stdout
    assert (tmp_path / "site" / "runs" / "multilingual_a" / "model.safetensors").is_file()


def test_evaluate_reads_the_flores_layout(learnt_run, tmp_path, capsys):
    (tmp_path / "devtest").mkdir()
    (tmp_path / "devtest" / "eng_Latn.devtest").write_text("big red dog runs\n")
    (tmp_path / "devtest" / "zul_Latn.devtest").write_text("zwe za zi zu\n")
    assert main(["evaluate", str(learnt_run), "--data", str(tmp_path), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert list(scores) == ["en-zu"] and scores["en-zu"]["whole_set"]["chrf"] == 100  # it was trained on


def test_score_names_both_files_when_their_lengths_differ(tmp_path, capsys):
    (tmp_path / "hyp").write_text("a\n")
    (tmp_path / "ref").write_text("a\nb\n")
    assert main(["score", "--hyp", str(tmp_path / "hyp"), "--ref", str(tmp_path / "ref")]) == 1
    assert re.search(r"hyp has 1 lines and .*ref has 2", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("page", "names"), [("*.md", sorted(setting_names())), ("interface.md", hf_bantu.__all__)]
)
def test_the_docs_list_the_public_surface(page, names):
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob(page))
    assert [name for name in names if not re.search(f"`{name}[`(]", text)] == []


@pytest.mark.parametrize(
    "words",
    [["--steps", "5", "--steps", "6"], ["--pair", "en-zu", "--pair=en-xh"], ["--seed", "1", "--seed", "2"]],
)
def test_an_option_given_twice_is_refused(words, capsys):
    with pytest.raises(SystemExit):
        main(["train", "baseline", *words])
    assert f"{words[0]} was given twice" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words", [["--set", "dropout=0", "dropout=0.1"], ["--limit", "en-zu=5", "--limit", "en-zu=6"]]
)
def test_a_key_given_twice_is_refused(words, capsys):
    assert main(["train", "baseline", *words]) == 1
    assert "twice" in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_output_to_a_full_disk_ends_in_one_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "hf_bantu", "data", "cat", str(PHRASEBOOK)]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 1
    assert (
        "No space left" in ended.stderr and "Traceback" not in ended.stderr and "ignored" not in ended.stderr
    )
