"""A `recommended` run whose two systems are best together."""

import json
import shutil

import pytest
from huggingface_hub import ModelCard

import hf_bantu
from hf_bantu.errors import RunError
from hf_bantu.models.marian.engine import MarianEngine
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.records import read_manifest, read_results
from hf_bantu.translation.engines.engine import Translation
from tests import made_up

STATISTICAL = "statistical-en-zu"


def spoil(patch, kind):
    """Alone, a system now adds a word to every fifth translation, which a network would never write."""
    translate = kind.translate

    def spoilt(*arguments):
        found = enumerate(translate(*arguments))
        return [Translation(each.text + " q" * (row % 5 == 0), each.score) for row, each in found]

    patch.setattr(kind, "translate", spoilt)


@pytest.fixture(scope="module")
def run(once, made_up_corpus, learnt_run):
    def train(folder):
        with pytest.MonkeyPatch.context() as patch:
            spoil(patch, MarianEngine)
            spoil(patch, StatisticalEngine)
            options = made_up.options(made_up_corpus, folder, steps=2)
            hf_bantu.train("recommended", init=learnt_run, **options)

    return once("guided", train)


def with_guide(run, folder, **changes):
    shutil.copytree(run, folder)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["routes"]["en-zu"][0] |= changes
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_the_two_together_win_on_dev_and_each_keeps_its_own_score(run):
    [hop], results = read_manifest(run).routes["en-zu"], read_results(run)
    assert (hop.part, hop.guide.part) == (".", STATISTICAL)
    assert results.scores["en-zu"] == results.parts["guided"].test["en-zu"]
    card = ModelCard.load(run / "README.md")
    listed = {each.metric_name: each.metric_value for each in card.data.eval_results}
    for system, title in {".": "Transformer", "guided": "guided Transformer"}.items():
        assert listed[f"BLEU ({title})"] == round(results.parts[system].test["en-zu"].bleu, 2)
    for part, title in {".": "Transformer", STATISTICAL: "statistical system"}.items():
        own = results.parts[part]
        assert own.dev["en-zu"].bleu < results.parts["guided"].dev["en-zu"].bleu
        assert f"| en-zu, {title} | 20 | {own.test['en-zu'].bleu:.2f} |" in card.text
    assert "en-zu by the guided Transformer" in card.text


@pytest.mark.parametrize("engine", [None, "ctranslate2"])
def test_a_loaded_run_heeds_its_guide(run, tmp_path, monkeypatch, engine):
    monkeypatch.setattr(StatisticalEngine, "_translate", lambda *_: Translation("zu zi", 0))
    bound = with_guide(run, tmp_path / "bound", guide={"part": STATISTICAL, "strength": 50})
    assert hf_bantu.load(bound, engine=engine).translate("red dog runs", to="zu") == "zu zi"
    assert hf_bantu.load(run, engine=engine).translate("red dog runs", to="zu") == "za zi zu"


def test_a_public_push_leaves_the_guide_behind_with_the_score_that_needs_it(hub, run, caplog):
    assert not [name for name in hf_bantu.push(run, "owner/model") if name.startswith(STATISTICAL)]
    assert "are those of its guided Transformer" in caplog.text
    pushed = json.loads(hub.repositories["owner/model"].files["results.json"])["scores"]["en-zu"]
    assert pushed["bleu"] == read_results(run).parts["."].test["en-zu"].bleu
    assert hf_bantu.load("owner/model").translate("red dog runs", to="zu") == "za zi zu"


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"guide": {"part": "gone", "strength": 1}}, "do not agree"), ({"part": STATISTICAL}, "cannot follow")],
)
def test_a_guide_that_cannot_be_followed_is_refused(run, tmp_path, changes, message):
    with pytest.raises(RunError, match=message):
        hf_bantu.load(with_guide(run, tmp_path / "run", **changes))
