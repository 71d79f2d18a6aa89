"""`--init` with a run of hf_bantu."""

from pathlib import Path

import pytest
import torch

import hf_bantu
from hf_bantu.errors import RunError, SettingsError
from hf_bantu.records import read_manifest, read_results
from hf_bantu.tokenization import Vocabulary
from tests import made_up
from tests.models.pretrained import tiny

STORED = Path(__file__).parents[2] / "stored"


def embeddings(run):
    return tiny.weights(run)["model.shared.weight"]


@pytest.mark.parametrize("lora", [{}, {"lora_rank": 8}])
def test_a_run_learns_a_new_language_and_its_export_matches(lora, learnt_run, corpus, tmp_path):
    run = tiny.fine_tune(learnt_run, corpus, tmp_path / "run", pair="en-ss", steps=50, eval_steps=100, **lora)
    old, new = Vocabulary.open(learnt_run), Vocabulary.open(run)
    assert (new.tag_id("ss"), new.pad_id, len(new)) == (old.pad_id, old.pad_id + 1, len(old) + 1)
    assert not embeddings(run)[new.pad_id].any()
    assert not torch.equal(embeddings(run)[new.tag_id("ss")], embeddings(learnt_run)[old.tag_id("zu")])
    assert torch.equal(embeddings(run)[: old.pad_id], embeddings(learnt_run)[: old.pad_id]) == bool(lora)
    results = read_results(run).as_json()
    trained, saved = results["stages"][0]["curve"][-1]["dev"], results["likelihood"]["dev"]
    assert saved["en-ss"]["loss"] == pytest.approx(trained["en-ss"]["loss"], rel=1e-4)
    assert results["scores"]["en-ss"]["chrf"] > 90
    check = hf_bantu.export(run, tmp_path / "export", sample=corpus / "test" / "words.en-ss.en")
    assert check["en-ss"]["identical"] == check["en-ss"]["sentences"]


def test_the_tag_starts_from_a_relative_s_and_the_architecture_is_the_base_s(learnt_run, corpus, tmp_path):
    options = {**made_up.options(corpus, tmp_path, steps=1, learning_rate=1e-12), "size": "thesis"}
    hf_bantu.train("fine_tune", init=learnt_run, pair="en-ss", **options)
    tags = Vocabulary.open(tmp_path)
    torch.testing.assert_close(*embeddings(tmp_path)[[tags.tag_id("ss"), tags.tag_id("zu")]])
    ours, theirs = (read_manifest(each).settings for each in (tmp_path, learnt_run))
    assert all(ours[name] == theirs[name] for name in ("d_model", "encoder_layers", "vocab_size"))
    assert "A tag for ss was added, starting from that of zu" in (tmp_path / "README.md").read_text("utf-8")


def test_what_cannot_be_trained_further_is_refused(learnt_run, pivot_run, corpus, tmp_path):
    with pytest.raises(SettingsError, match=r"has d_model=32.*Give --set d_model=32"):
        tiny.fine_tune(learnt_run, corpus, tmp_path / "wider", d_model=64)
    for init, message in [
        (pivot_run, "is a chain"),
        (STORED / "export-1", "is an export"),
        (corpus, "no config"),
    ]:
        with pytest.raises(RunError, match=message):
            tiny.fine_tune(init, corpus, tmp_path / "run")
        assert not (tmp_path / "run").exists()
    with pytest.raises(RunError, match="no manifest"):
        hf_bantu.load(pivot_run / "en-xh")
