"""What users stored with a released format must keep opening. Never regenerate these folders: add new ones.

Each holds tiny models trained on the made-up languages.
"""

import json
import shutil
from pathlib import Path

import pytest

import hf_bantu
from hf_bantu.publishing.card import make_card
from hf_bantu.records import FORMAT_VERSION, read_manifest, read_results
from tests import made_up

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize(
    "folder", sorted([*STORED.glob("run-*"), *STORED.glob("export-*")]), ids=lambda folder: folder.name
)
def test_a_stored_model_translates_as_it_did_and_gets_a_card(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "model")
    translator = hf_bantu.load(folder)
    assert translator.translate("big red dog runs", to="zu") == "zwe za zi zu"
    assert translator.translate("big red dog runs", to="xh") == "xwe xa xi xu"
    assert "en-zu" in make_card(read_manifest(folder), read_results(folder)).text


@pytest.mark.parametrize("folder", sorted(STORED.glob("study-*")), ids=lambda folder: folder.name)
def test_a_stored_study_reports_as_it_did_and_each_familys_model_translates(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "study")
    stored = json.loads((folder / "results.json").read_bytes())
    rebuilt = hf_bantu.report(folder)
    assert rebuilt["unfinished"] == []
    for old, new in zip(stored["table"]["en-zu"]["rows"], rebuilt["table"]["en-zu"]["rows"], strict=True):
        assert (new["row"], new["bleu"]["mean"]) == (old["row"], pytest.approx(old["bleu"]["mean"]))
    for row in ("rnn_search", "statistical"):
        translator = hf_bantu.load(folder / "runs" / row / "seed-1")
        assert translator.translate("big red dog runs", to="zu") == "zwe za zi zu"


def test_the_current_format_is_stored():
    assert {f"{kind}-{FORMAT_VERSION}" for kind in ("run", "export", "study")} <= {
        folder.name for folder in STORED.iterdir()
    }


@pytest.mark.parametrize("name", ["run-2", "best-2", "run-3", "best-3"])
def test_a_stored_run_extends_from_what_it_kept(name, tmp_path):
    results = hf_bantu.extend(STORED / name, steps=2, output=tmp_path, settings={"threads": 1})
    assert results["training"]["steps"] == read_results(STORED / name).training.steps + 2
    assert hf_bantu.load(tmp_path).translate("big red dog runs", to="zu") == "zwe za zi zu"


def test_a_run_that_release_0_2_left_unfinished_ends_where_that_release_did(made_up_corpus, tmp_path):
    folder = shutil.copytree(STORED / "interrupted-2", tmp_path / "run")
    narrow = {"vocab_size": 290, "d_model": 16, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    options = made_up.options(made_up_corpus, folder, steps=32, save_steps=4, num_beams=1, **narrow)
    results = hf_bantu.train("transfer_related", **options)
    assert results["likelihood"]["dev"]["en-zu"]["loss"] == pytest.approx(4.56828, abs=2e-4)
