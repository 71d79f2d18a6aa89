"""`only_into`: the bias that keeps a model to one language."""

import math
import re

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

import hf_bantu
from hf_bantu import Best, Generate, Train
from hf_bantu.errors import LanguageError, SettingsError
from hf_bantu.models.marian.language_bias import MOST_PENALTY, language_bias
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training import fit
from tests import made_up


def saved_bias(run):
    return AutoModelForSeq2SeqLM.from_pretrained(run).final_logits_bias[0]


@pytest.fixture(scope="module")
def biased_run(made_up_corpus, tmp_path_factory):
    """So briefly trained that the tag alone does not yet decide the language."""
    run = tmp_path_factory.mktemp("biased")
    hf_bantu.train("zero_shot", **made_up.options(made_up_corpus, run, steps=30, num_beams=1))
    return run


def test_a_subword_pays_for_being_commoner_elsewhere_and_a_number_never_does():
    texts = {"zu": [" za za za ka ka pa"] * 500, "xh": [" xa ka pa pa 7?"] * 500}
    vocabulary = Vocabulary.train(texts, targets=["zu"], size=300)
    bias = language_bias(vocabulary, texts, "zu")
    of = {
        text: bias[ids].sum()
        for text in (" za", " ka", " pa", " xa", " 7?")
        for ids in vocabulary.encode([text])
    }
    assert of == pytest.approx(
        {" za": 0, " ka": 0, " pa": -math.log(2), " xa": -MOST_PENALTY, " 7?": 0}, abs=0.01
    )
    assert bias[vocabulary.eos_id] == 0


def test_the_saved_weights_hold_it_and_the_run_offers_that_language_alone(biased_run):
    vocabulary, bias = Vocabulary.open(biased_run), saved_bias(biased_run)
    for language, expected in (("zu", 0), ("xh", -MOST_PENALTY), ("en", -MOST_PENALTY)):
        words = vocabulary.encode([f" {word}" for word in made_up.WORDS[language]])
        assert {bias[ids].sum().item() for ids in words} == {expected}
    translator = hf_bantu.load(biased_run)
    assert list(map(str, translator.directions)) == ["en-zu", "xh-zu"]
    with pytest.raises(LanguageError, match="en-zu"):
        translator.translate(["red dog"], to="xh")
    assert "It writes isiZulu alone." in (biased_run / "README.md").read_text(encoding="utf-8")


def test_an_export_keeps_to_the_language_too(biased_run, made_up_corpus, tmp_path):
    pytest.importorskip("ctranslate2")
    hf_bantu.export(biased_run, output=tmp_path / "export")
    english = made_up.lines(made_up_corpus, "test", "en-zu", "en")
    written = " ".join(hf_bantu.load(tmp_path / "export").translate(english, to="zu"))
    assert re.fullmatch(f"( ?({'|'.join(made_up.WORDS['zu'])}))+", written)


def test_further_training_runs_without_it_and_only_an_extension_has_it_again(
    biased_run, made_up_corpus, tmp_path, monkeypatch
):
    while_training, real_fit = [], fit.fit

    def watched(learner, *args, **kwargs):
        while_training.append(learner.model.final_logits_bias.any().item())
        return real_fit(learner, *args, **kwargs)

    monkeypatch.setattr(fit, "fit", watched)
    hf_bantu.extend(biased_run, output=tmp_path / "longer", steps=2)
    hf_bantu.train("multilingual_c", init=biased_run, **made_up.options(made_up_corpus, tmp_path / "child"))
    assert while_training == [False, False]
    assert torch.equal(saved_bias(tmp_path / "longer"), saved_bias(biased_run))
    assert list(map(str, hf_bantu.load(tmp_path / "longer").directions)) == ["en-zu", "xh-zu"]
    assert not saved_bias(tmp_path / "child").any()
    assert "final_logits_bias" not in (tmp_path / "child" / "README.md").read_text(encoding="utf-8")


def test_a_plan_cannot_ask_such_a_model_for_another_language():
    with pytest.raises(SettingsError, match="`only_into` is sn"):
        Train(("en", "zu"), only_into="sn")
    with pytest.raises(SettingsError, match="target language"):
        Generate(("en", "xh"), using=Train(("en", "xh"), ("xh", "zu"), only_into="isiZulu"))
    first = Train(("en", "xh"), ("xh", "zu"), only_into="zu")
    Best([first, Train(("xh", "zu"), family="statistical")])
    with pytest.raises(SettingsError, match="that the first offers"):
        Best([first, Train(("en", "xh"), family="statistical")])
