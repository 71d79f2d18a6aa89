import sys
from pathlib import Path
from types import SimpleNamespace

import ctranslate2
import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file, save_file

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.errors import RunError, SettingsError
from hf_bantu.records import read_manifest, read_results
from hf_bantu.system.files import write_json
from tests import made_up
from tests.made_up import without_hashes

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("fixture", ["learnt_run", "pivot_run"])
def test_a_float32_export_gives_the_run_s_greedy_output(fixture, request, made_up_corpus, tmp_path):
    folder = request.getfixturevalue(fixture)
    hf_bantu.export(folder, tmp_path)
    lines = made_up.lines(made_up_corpus, "train", "en-sn", "en")[:100]
    expected = hf_bantu.load(folder).translate(lines, to="zu", beams=1)
    assert len(set(expected)) > 50
    for translator in (hf_bantu.load(tmp_path), hf_bantu.load(folder, engine="ctranslate2")):
        assert translator.translate(lines, to="zu", beams=1) == expected


def test_an_int8_export_is_smaller_and_scores_alike(learnt_run, made_up_corpus, tmp_path, capsys):
    sample = made_up_corpus / "test" / "words.en-zu.en"
    assert main(["export", str(learnt_run), str(tmp_path), "--int8", "--sample", str(sample)]) == 0
    assert "of 20 greedy translations" in capsys.readouterr().out
    assert read_manifest(tmp_path).as_json()["export"]["quantization"] == "int8"
    assert "from_pretrained" not in ModelCard.load(tmp_path / "README.md").text
    scores = hf_bantu.evaluate(tmp_path, data=made_up_corpus, pair="en-zu")["en-zu"]
    assert scores["perplexity"] is None
    assert scores["chrf"] == pytest.approx(
        read_results(learnt_run).as_json()["scores"]["en-zu"]["chrf"], abs=3
    )
    assert (tmp_path / "model.bin").stat().st_size < (learnt_run / "model.safetensors").stat().st_size


def test_an_export_that_differs_is_not_kept(run, tmp_path):
    weights = load_file(without_hashes(run) / "model.safetensors")
    # CTranslate2 starts from zeros, whatever this row holds.
    weights["model.shared.weight"][-1].normal_(generator=torch.Generator().manual_seed(0))
    save_file(weights, run / "model.safetensors", {"format": "pt"})
    with pytest.raises(RunError, match="does not translate as the run does"):
        hf_bantu.export(run, tmp_path / "export")
    assert list(tmp_path.iterdir()) == [run]


def test_a_gpu_without_cublas_is_passed_over(monkeypatch, caplog):
    translator = ctranslate2.Translator

    def fail(*_, **__):
        raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    def opened(folder, device, **options):
        return SimpleNamespace(translate_batch=fail) if device == "cuda" else translator(folder, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "Translator", opened)
    assert hf_bantu.load(STORED / "export-2").translate("red dog runs", to="zu") == "za zi zu"
    assert "libcublas" in caplog.text
    with pytest.raises(SettingsError, match=r"libcublas.*--device cpu"):
        hf_bantu.load(STORED / "export-2", device="cuda")


def test_without_torch_a_run_is_refused_with_the_way_on(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SettingsError, match="hf-bantu export"):
        hf_bantu.load(STORED / "run-2")


def test_nothing_is_overwritten(run):
    with pytest.raises(RunError, match="not empty"):
        hf_bantu.export(run, run)
    assert (run / "model.safetensors").exists()


def test_an_export_is_versioned_and_knows_what_it_is(learnt_run, tmp_path):
    hf_bantu.export(learnt_run, export := tmp_path / "export")
    with pytest.raises(SettingsError, match="only ctranslate2"):
        hf_bantu.load(export, engine="transformers")
    with pytest.raises(RunError, match="an export already"):
        hf_bantu.export(export, tmp_path / "again")
    manifest = read_manifest(export).as_json()
    # Version 1, as it is stored on users' disks. It must always open.
    first = {"format_version": 1, "decoding": {".": {"positions": 512, "beams": 4, "length_penalty": 1.0}}}
    write_json(export / "manifest.json", {**manifest, "export": first})
    assert hf_bantu.load(export).translate("red dog runs", to="zu") == "za zi zu"
    write_json(export / "manifest.json", {**manifest, "export": {"format_version": 99}})
    with pytest.raises(RunError, match="Upgrade hf_bantu"):
        hf_bantu.load(export)


def test_a_manifest_cannot_name_other_folders(run, tmp_path):
    write_json(run / "manifest.json", {**read_manifest(run).as_json(), "parts": ["../run"]})
    with pytest.raises(RunError, match="outside the run's folder"):
        hf_bantu.export(run, tmp_path / "export")
