"""Whole runs on made-up languages."""

import json
import re
import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import hf_bantu
from hf_bantu.corpus.cleaning import checks
from hf_bantu.models.marian.engine import MarianEngine
from hf_bantu.runner.stages.budget import MEASURED_PAIRS
from hf_bantu.training import fit
from tests import made_up


def results(folder):
    return json.loads((folder / "results.json").read_text())


def test_a_tiny_model_learns_a_made_up_task(learnt_run):
    found = results(learnt_run)
    assert list(found["scores"]) == ["en-zu", "en-xh", "xh-zu"]
    assert all(scores["bleu"] > 90 and scores["perplexity"] < 1.5 for scores in found["scores"].values())
    assert all(found["likelihood"][split]["en-zu"]["loss"] < 0.4 for split in ("train", "dev", "test"))
    assert found["training"]["steps"] == 400
    assert found["stages"][0]["pairs"] == 900


def test_the_tag_steers_the_output_language(learnt_run, made_up_corpus):
    translator, english = hf_bantu.load(learnt_run), made_up.lines(made_up_corpus, "test", "en-sn", "en")
    for language in ("zu", "xh"):
        words = " ".join(translator.translate(english, to=language)).split()
        assert len(words) >= 60 and set(words) <= set(made_up.WORDS[language])


def test_evaluate_and_the_saved_translations_give_the_runs_own_scores(learnt_run, made_up_corpus):
    scores = results(learnt_run)["scores"]
    assert hf_bantu.evaluate(learnt_run, data=made_up_corpus) == scores
    saved = (learnt_run / "translations" / "test.en-zu.zu").read_text().splitlines()
    references = made_up.lines(made_up_corpus, "test", "en-zu", "zu")
    assert hf_bantu.score(saved, references)["chrf"] == scores["en-zu"]["chrf"]


def test_a_child_starts_from_its_parents_weights_with_a_vocabulary_for_both(
    made_up_corpus, tmp_path, monkeypatch
):
    snapshots, real_fit = [], fit.fit

    def watched(learner, *args, **kwargs):
        model = learner.model
        snapshots.append({name: weight.clone() for name, weight in model.state_dict().items()})
        progress = real_fit(learner, *args, **kwargs)
        snapshots.append({name: weight.clone() for name, weight in model.state_dict().items()})
        return progress

    monkeypatch.setattr(fit, "fit", watched)
    hf_bantu.train("transfer_related", **made_up.options(made_up_corpus, tmp_path, steps=12))
    parent_start, parent_end, child_start, child_end = snapshots
    torch.testing.assert_close(child_start, parent_end, rtol=0, atol=0)
    for before, after in ((parent_start, parent_end), (child_start, child_end)):
        assert not torch.equal(before["lm_head.weight"], after["lm_head.weight"])
    torch.testing.assert_close(AutoModelForSeq2SeqLM.from_pretrained(tmp_path).state_dict(), child_end)
    assert len(AutoTokenizer.from_pretrained(tmp_path).tokenize("<2zu> zwa xwa")) == 3


def test_no_scarce_pair_reaches_zero_shot(made_up_corpus, tmp_path):
    """Without any en-zu text, the tokenizer, the checkpoint chosen and the weights are the very same."""
    without = shutil.copytree(made_up_corpus, tmp_path / "data", ignore=shutil.ignore_patterns("*.en-zu.*"))
    for name, corpus in (("with", made_up_corpus), ("without", without)):
        hf_bantu.train("zero_shot", **made_up.options(corpus, tmp_path / name, steps=20, eval_steps=5))
    for file in ("model.safetensors", "tokenizer.json"):
        assert (tmp_path / "with" / file).read_bytes() == (tmp_path / "without" / file).read_bytes()
    found = results(tmp_path / "with")
    assert "en-zu" in found["scores"] and "en-zu" not in found["likelihood"]["train"]
    assert all(list(point["dev"]) == ["en-xh", "xh-zu"] for point in found["stages"][0]["curve"])


def test_a_pivot_chains_two_plain_models(pivot_run):
    found = results(pivot_run)
    assert [stage["kind"] for stage in found["stages"]] == ["train", "train", "chain"]
    assert found["scores"]["en-zu"]["chrf"] > 85
    assert found["scores"]["en-zu"]["perplexity"] is None
    text = "big red dog runs"
    for part in ("en-xh", "xh-zu"):
        tokenizer = AutoTokenizer.from_pretrained(pivot_run / part)
        model = AutoModelForSeq2SeqLM.from_pretrained(pivot_run / part)
        output = model.generate(**tokenizer(f"<2{part[3:]}> {text}", return_tensors="pt"))
        text = tokenizer.decode(output[0], skip_special_tokens=True)
    assert text == hf_bantu.load(pivot_run).translate("big red dog runs", to="zu")


def test_another_language_needs_no_code(tmp_path):
    corpus = made_up.write_corpus(tmp_path / "data", ["en-ss", "en-zu", "zu-ss"])
    options = made_up.options(corpus, tmp_path / "run")
    scores = hf_bantu.train("multilingual_a", pair="en-ss", related="zu", **options)["scores"]
    assert list(scores) == ["en-ss", "en-zu", "zu-ss"]


def test_the_recipe_in_the_docs_runs(made_up_corpus, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    found = hf_bantu.train(tmp_path / "mine.py", **made_up.options(made_up_corpus, tmp_path / "run", steps=6))
    assert [stage["directions"] for stage in found["stages"]] == [["en-xh", "en-sn"], ["en-zu", "xh-zu"]]


def test_the_manifest_credits_the_data_and_holds_no_path(made_up_corpus, tmp_path):
    corpus = shutil.copytree(made_up_corpus, tmp_path / "data")
    (corpus / "sources.toml").write_text('[words]\nlicence = "CC0-1.0"\ncredit = "A seeded generator"\n')
    hf_bantu.train("baseline", **made_up.options(corpus, tmp_path / "run"))
    text = (tmp_path / "run" / "manifest.json").read_text()
    assert json.loads(text)["data"]["sources"][0]["credit"] == "A seeded generator"
    assert str(tmp_path) not in text


def test_a_newer_format_asks_for_an_upgrade(learnt_run, tmp_path):
    folder = shutil.copytree(learnt_run, tmp_path / "run")
    (folder / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(hf_bantu.HfBantuError, match="Upgrade"):
        hf_bantu.load(folder)


def test_a_large_dev_set_is_warned_of_and_sampled_but_test_is_whole(
    made_up_corpus, tmp_path, monkeypatch, caplog
):
    dev, test = (len(made_up.lines(made_up_corpus, split, "en-zu", "en")) for split in ("dev", "test"))
    measured, real = [], MarianEngine.likelihood
    monkeypatch.setattr(
        MarianEngine, "likelihood", lambda *args: measured.append(len(args[1])) or real(*args)
    )
    monkeypatch.setitem(MEASURED_PAIRS, "dev", 3)
    monkeypatch.setattr(checks, "MANY_HELD_OUT", dev + test - 1)
    hf_bantu.train("baseline", **made_up.options(made_up_corpus, tmp_path, num_beams=1))
    assert measured[-3:] == [test, 300, 3]
    assert f"en-zu holds out {dev + test} pairs" in caplog.text
