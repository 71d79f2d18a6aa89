"""A `recommended` run whose two systems are best together."""

import json
import shutil

import pytest
from huggingface_hub import ModelCard

import hf_bantu
from hf_bantu.errors import RunError
from hf_bantu.languages import Direction
from hf_bantu.loading import open_part
from hf_bantu.models.marian.engine import MarianEngine
from hf_bantu.models.rescoring import DEFAULT_WEIGHTS, Rescorer
from hf_bantu.models.rescoring_weights import tuned
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.records import read_manifest, read_results
from hf_bantu.translation.engines.engine import Translation
from tests import made_up

STATISTICAL, EN_ZU = "statistical-en-zu", Direction("en", "zu")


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

    return once("rescored", train)


@pytest.fixture(scope="module")
def export(run, tmp_path_factory):
    hf_bantu.export(run, folder := tmp_path_factory.mktemp("export"))
    return folder


def part_of(folder, part):
    return open_part(folder, part, read_manifest(folder), None, "cpu")


def rerouted(run, folder, **changes):
    shutil.copytree(run, folder)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["routes"]["en-zu"][0] |= changes
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_the_two_together_win_on_dev_and_each_keeps_its_own_score(run):
    [hop], results = read_manifest(run).routes["en-zu"], read_results(run)
    assert (hop.part, hop.rescoring.part) == (".", STATISTICAL)
    assert results.scores["en-zu"] == results.parts["rescored"].test["en-zu"]
    card = ModelCard.load(run / "README.md")
    listed = {each.metric_name: each.metric_value for each in card.data.eval_results}
    for system, title in {".": "Transformer", "rescored": "two systems together"}.items():
        assert listed[f"BLEU ({title})"] == round(results.parts[system].test["en-zu"].bleu, 2)
    for part, title in {".": "Transformer", STATISTICAL: "statistical system"}.items():
        own = results.parts[part]
        assert own.dev["en-zu"].bleu < results.parts["rescored"].dev["en-zu"].bleu
        assert f"| en-zu, {title} | 20 | {own.test['en-zu'].bleu:.2f} (" in card.text
    assert "en-zu by the two systems together" in card.text


def test_each_system_mends_the_other_s_mistake(run, monkeypatch):
    monkeypatch.setattr(StatisticalEngine, "candidates", lambda *_: {"zwi za zi zu": 0})
    monkeypatch.setattr(MarianEngine, "candidates", lambda *_: [["zwe za zi zo"]])
    rescorer = Rescorer(part_of(run, "."), part_of(run, STATISTICAL), {"network": 1})
    assert rescorer.translate(["big red dog runs"], EN_ZU, None)[0].text == "zwe za zi zu"


def test_words_that_only_the_network_finds_unlikely_are_not_doubted(run, monkeypatch):
    rescorer = Rescorer(part_of(run, "."), part_of(run, STATISTICAL), {"statistical_words": 1})
    for score, is_doubted in ((-1, False), (-100, True)):
        monkeypatch.setattr(StatisticalEngine, "candidates", lambda *_, score=score: {"zwi zwa zo ze": score})
        [found] = rescorer.translate(["red dog runs"], EN_ZU, None)
        assert (found.text, found.score < rescorer.low_score) == ("zwi zwa zo ze", is_doubted)


def test_tuning_learns_which_system_to_trust(run, made_up_corpus, monkeypatch):
    sources, references = (made_up.lines(made_up_corpus, "train", "en-zu", code) for code in EN_ZU)
    monkeypatch.setattr(StatisticalEngine, "candidates", lambda *_: {"za ze zi zo": 0})
    misled = Rescorer(part_of(run, "."), part_of(run, STATISTICAL), {"network": 0.1, "statistical_words": 1})

    def right(rescorer):
        found = rescorer.translate(sources[-30:], EN_ZU, None)
        return sum(text == reference for (text, *_), reference in zip(found, references[-30:], strict=True))

    assert right(misled) < 15 < right(tuned(misled, list(zip(sources, references, strict=True))[:60], EN_ZU))


def test_both_engines_give_a_candidate_the_probability_that_the_model_does(run, export):
    candidates = ["za zi zu", "za zi zo", "za zi", "zwi"]
    network = part_of(run, ".")
    losses = [network.likelihood(["red dog runs"], [text], EN_ZU).loss for text in candidates]
    for engine in (network, part_of(export, ".")):
        [found] = engine.log_probs(["red dog runs"], [candidates], EN_ZU)
        assert [-total / tokens for total, tokens in found] == pytest.approx(losses, abs=0.01)


def test_the_export_is_the_two_together_and_says_that_it_holds_text(run, export, made_up_corpus):
    assert read_manifest(export).routes == read_manifest(run).routes
    lines = made_up.lines(made_up_corpus, "test", "en-sn", "en")
    assert hf_bantu.load(export).translate(lines, to="zu") == hf_bantu.load(run).translate(lines, to="zu")
    assert "It holds training text" in ModelCard.load(export / "README.md").text


def test_the_export_s_transformer_can_be_pushed_alone_with_its_own_score(hub, run, export, caplog):
    files = hf_bantu.push(export, "owner/model", transformer_only=True)
    assert not [name for name in files if name.startswith(STATISTICAL)]
    assert "are those of its two systems together" in caplog.text
    pushed = json.loads(hub.repositories["owner/model"].files["results.json"])["scores"]["en-zu"]
    assert pushed["bleu"] == read_results(run).parts["."].test["en-zu"].bleu
    assert hf_bantu.load("owner/model").translate("red dog runs", to="zu") == "za zi zu"


@pytest.mark.parametrize("engine", [None, "ctranslate2"])
def test_a_guided_run_of_release_0_2_still_heeds_its_guide(run, tmp_path, monkeypatch, engine):
    monkeypatch.setattr(StatisticalEngine, "translate", lambda *_: [Translation("zu zi", 0)])
    bound = rerouted(run, tmp_path / "bound", rescoring=None, guide={"part": STATISTICAL, "strength": 50})
    assert hf_bantu.load(bound, engine=engine).translate("red dog runs", to="zu") == "zu zi"


def test_a_guided_run_exports_its_transformer_and_says_how_to_get_both(run, tmp_path, caplog):
    guided = rerouted(run, tmp_path / "guided", rescoring=None, guide={"part": STATISTICAL, "strength": 0.6})
    results = guided / "results.json"
    results.write_text(results.read_text(encoding="utf-8").replace("rescored", "guided"), encoding="utf-8")
    hf_bantu.export(guided, tmp_path / "export")
    assert read_manifest(tmp_path / "export").parts == ["."] and "hf-bantu extend" in caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rescoring": {"part": "gone", "weights": DEFAULT_WEIGHTS}}, "do not agree"),
        ({"part": STATISTICAL}, "cannot do it"),
    ],
)
def test_a_combination_that_cannot_run_is_refused(run, tmp_path, changes, message):
    with pytest.raises(RunError, match=message):
        hf_bantu.load(rerouted(run, tmp_path / "run", **changes))
