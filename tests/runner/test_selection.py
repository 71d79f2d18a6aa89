"""`recommended` and `distil`: runs that use a second model."""

import json
import shutil
from collections import Counter
from types import SimpleNamespace

import pytest
from transformers import AutoModelForSeq2SeqLM

import hf_bantu
from hf_bantu import Best, HfBantuError, Train
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.languages import Direction
from hf_bantu.loading import open_part
from hf_bantu.models.rescoring import DEFAULT_WEIGHTS
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.plan.stored import stored_plan
from hf_bantu.records import read_manifest
from hf_bantu.records.results import Scores
from hf_bantu.runner import selection
from hf_bantu.runner.kept import kept_corpus
from hf_bantu.runner.selection import ModelSelection
from hf_bantu.runner.stages.budget import LIKELIHOOD_COST, scored_sentences
from hf_bantu.translation.engines.engine import Translation
from tests import made_up

PHRASES = "statistical-en-zu"


def test_an_untrained_network_loses_to_the_statistical_system_and_still_loads_alone(trained):
    run = trained("recommended", 4)
    results = json.loads((run / "results.json").read_bytes())
    network, phrases = (results["parts"][part] for part in (".", "statistical-en-zu"))
    assert phrases["dev"]["en-zu"]["chrf"] > 70 > network["dev"]["en-zu"]["chrf"]
    assert results["scores"]["en-zu"] == phrases["test"]["en-zu"]
    assert network["test"]["en-zu"]["chrf"] < 50
    assert results["training"]["steps"] == 4
    assert "rescored" not in results["parts"]
    assert hf_bantu.load(run).translate("big red dog runs", to="zu") == "zwe za zi zu"
    assert type(AutoModelForSeq2SeqLM.from_pretrained(run)).__name__ == "MarianMTModel"


def test_the_network_wins_where_it_is_better(made_up_corpus, learnt_run, tmp_path, monkeypatch):
    monkeypatch.setattr(
        StatisticalEngine, "translate", lambda _, texts, *__: [Translation("za", 0)] * len(texts)
    )
    options = made_up.options(made_up_corpus, tmp_path, steps=2, tuning_rounds=0)
    results = hf_bantu.train("recommended", init=learnt_run, **options)
    assert read_manifest(tmp_path).routes["en-zu"][0].part == "."
    assert (
        results["scores"]["en-zu"]["chrf"]
        > 90
        > results["parts"]["statistical-en-zu"]["test"]["en-zu"]["chrf"]
    )


def test_the_models_that_best_chooses_among_must_be_rivals():
    network = Train(("en", "zu"))
    for other in (Train(("en", "zu")), Train(("en", "xh"), family="statistical")):
        with pytest.raises(HfBantuError, match="names its `family`"):
            Best([network, other])


def test_a_student_learns_the_teacher_s_untagged_translations(made_up_corpus, learnt_run, tmp_path, jobs):
    results = hf_bantu.train("distil", teacher=learnt_run, **made_up.options(made_up_corpus, tmp_path))
    [taught] = jobs[0].synthetic.values()
    of_another_pair = made_up.lines(made_up_corpus, "train", "en-xh", "en")
    assert len(set(taught["source"]) & set(of_another_pair)) > 250
    assert taught["target"][:9] == hf_bantu.load(learnt_run).translate(taught["source"][:9], to="zu")
    assert results["stages"][0]["engine"] == "transformers"
    assert read_manifest(tmp_path).request.teacher.terms == ["unknown"]


def test_a_missing_needless_or_unfit_teacher_is_refused(made_up_corpus, learnt_run, tmp_path):
    options = made_up.options(made_up_corpus, tmp_path / "run")
    for recipe, given, message in (
        ("distil", {}, "Name one with --teacher"),
        ("baseline", {"teacher": learnt_run}, "no use for --teacher"),
        ("distil", {"teacher": learnt_run, "pair": "zu-en"}, "does not translate zu-en"),
    ):
        with pytest.raises(HfBantuError, match=message):
            hf_bantu.train(recipe, **given, **options)
    assert not (tmp_path / "run").exists()


def test_both_models_gain_the_pairs_that_share_a_related_sentence(made_up_corpus, tmp_path):
    data = shutil.copytree(made_up_corpus, tmp_path / "data")
    meanings = [(0, 1, 2, 3, 4), (4, 3, 2, 1, 0)]
    for pair in ("en-xh", "xh-zu"):
        for language in pair.split("-"):
            with (data / "train" / f"words.{pair}.{language}").open("a") as file:
                file.writelines(made_up.sentence(each, language) + "\n" for each in meanings)
    options = made_up.options(data, tmp_path / "run", steps=2, tuning_rounds=0, num_beams=1)
    stages = hf_bantu.train("recommended", **options)["stages"]
    assert [stage["joined_pairs"] for stage in stages if stage["kind"] == "train"] == [2, 2, 2]


def choose(run, monkeypatch, figures, dev_pairs=20):
    """The winner where each system has these figures, and how many dev sentences each one translated."""
    manifest, translated = read_manifest(run), Counter()

    def score(_, hop, rows):
        translated[hop.system] += len(rows)
        own = figures[hop.system](hop) if callable(figures[hop.system]) else figures[hop.system]
        named = dict(zip(("bleu", "chrf", "length_ratio", "fallback"), own, strict=False))
        return Scores(**named, chrf_plus=0)

    monkeypatch.setattr(ModelSelection, "_score", score)
    monkeypatch.setattr(selection, "tuned", lambda rescorer, *_: rescorer)
    plan, corpus = stored_plan(manifest), kept_corpus(run)
    for bitext in corpus.bitexts:
        bitext.pairs *= dev_pairs // 20 if bitext.split == "dev" else 1
    spec = SimpleNamespace(plan=plan, routes=plan.routes(Direction("en", "zu")), corpus=corpus)
    engines = {part: open_part(run, part, manifest, None, "cpu") for part in manifest.parts}
    ModelSelection(spec, manifest, engines, Fingerprints.of([])).choose_routes()
    return manifest.routes["en-zu"][0].system, translated


@pytest.mark.parametrize(
    ("network", "phrases", "together", "winner"),
    [
        ((10, 40), (5, 49), (9, 40), "."),  # a point of BLEU counts as two of chrF
        ((10, 40), (5, 51), (9, 40), PHRASES),
        ((10, 40), (5, 51), (11, 41), "rescored"),
        ((10, 40), (10, 40), (10, 40), "."),  # a second system must gain something
        ((2, 25, 0.9), (1.0, 38.4, 1.4), (0, 0), "."),  # the scores of word salad by IBM Model 1
        ((10, 40), (5, 44), (8, 50, 1.3), "."),  # nor can tuning win by writing more
        ((1, 25), (10, 40), (99, 99), PHRASES),  # too far apart to be tried together
        ((5, 20, 1, 0.9), (0, 0), (99, 99, 1, 0.9), PHRASES),  # the network's scores are the source's
    ],
)
def test_the_rule_by_which_recommended_chooses(trained, monkeypatch, network, phrases, together, winner):
    figures = {".": network, PHRASES: phrases, "rescored": together}
    assert choose(trained("recommended", 4), monkeypatch, figures)[0] == winner


def test_a_network_that_is_far_behind_translates_only_a_few_sentences(trained, monkeypatch):
    winner, translated = choose(
        trained("recommended", 4), monkeypatch, {".": (1, 15), PHRASES: (10, 40)}, 400
    )
    assert winner == PHRASES and translated["."] <= 32 and translated[PHRASES] >= 400


def test_two_systems_that_write_too_much_are_shortened_before_they_are_judged(trained, monkeypatch):
    def together(hop):
        return 11, 41, 1.08 + (hop.rescoring.weights["words"] - DEFAULT_WEIGHTS["words"]) / 25

    run, figures = trained("recommended", 4), {".": (10, 40), PHRASES: (10, 40)}
    assert choose(run, monkeypatch, {**figures, "rescored": together})[0] == "rescored"
    assert choose(run, monkeypatch, {**figures, "rescored": (11, 41, 1.08)})[0] == "."


def test_time_is_kept_back_for_each_distinct_test_sentence(trained):
    corpus, routes = kept_corpus(trained("recommended", 4)), {Direction("en", "zu"): ["one hop"]}
    once, tested = scored_sentences(routes, corpus), corpus.sizes("test")[Direction("en", "zu")]
    for bitext in corpus.bitexts:
        bitext.pairs *= 2 if bitext.split == "test" else 1
    assert scored_sentences(routes, corpus) == pytest.approx(once + LIKELIHOOD_COST * tested)
