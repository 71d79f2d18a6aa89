"""The recipe `statistical`, from text to a model that reloads."""

import json
import math
import shutil
import time

import pytest
from datasets import Dataset, concatenate_datasets

import hf_bantu
from hf_bantu.errors import RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models.family import Job
from hf_bantu.models.statistical import FAMILY, fitting
from hf_bantu.models.statistical.building import build
from hf_bantu.models.statistical.options import DEFAULT_WEIGHTS
from hf_bantu.models.statistical.storage import FILES, save_engine
from hf_bantu.models.statistical.tuning import tune
from hf_bantu.training.schedule import Budget
from hf_bantu.translation.translator import Hop, Translator
from tests import made_up

EN_ZU = Direction("en", "zu")


def options(corpus, output):
    return {**made_up.options(corpus, output, steps=2), "settings": {"threads": 1}}


def rows_of(pairs, role="data"):
    return Dataset.from_list([{"source": a, "target": b, "origin": role, "role": role} for a, b in pairs])


@pytest.fixture(scope="module")
def run(made_up_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("statistical") / "run"
    hf_bantu.train("statistical", **options(made_up_corpus, folder))
    return folder


@pytest.fixture
def job(made_up_corpus, tmp_path):
    def rows(split):
        sides = {"source": "en", "target": "zu"}
        lines = {side: made_up.lines(made_up_corpus, split, "en-zu", code) for side, code in sides.items()}
        return {EN_ZU: rows_of(zip(*lines.values(), strict=True))}

    return {
        **{"train": rows("train"), "dev": rows("dev"), "synthetic": {}, "lineage": {}, "monolingual": {}},
        **{"watch": [EN_ZU], "parent": None, "base": None, "settings": FAMILY.settings(), "budget": Budget()},
        **{
            "rate": (1, 0),
            "seed": 1,
            "started": time.perf_counter(),
            "checkpoints": tmp_path,
            "logs": tmp_path,
        },
    }


def test_a_run_learns_reloads_and_can_be_pushed(run, made_up_corpus):
    results = json.loads((run / "results.json").read_text())
    assert results["scores"]["en-zu"]["chrf"] == 100
    assert results["scores"]["en-zu"]["perplexity"] is None
    assert (results["stages"][0]["pairs"], results["training"]["steps"]) == (300, 2)
    assert hf_bantu.load(run).translate("old cat eats", to="zu", beams=1) == "zwi zo zwa"
    assert hf_bantu.evaluate(run, data=made_up_corpus)["en-zu"]["chrf"] == 100
    pushed = hf_bantu.push(run, "owner/name", private=True, dry_run=True)
    assert set(pushed) == {"README.md", "manifest.json", "results.json", "evidence.json", *FILES}
    card = (run / "README.md").read_text(encoding="utf-8")
    assert "| The defaults, which tuning on dev did not better |" in card
    assert "AutoModel" not in card


def test_unseen_text_passes_through_and_a_long_sentence_is_whole(run):
    translate = hf_bantu.load(run).translate
    assert translate("red Ṱhoho 3.5 dog 🙂 quux", to="zu").split() == [
        "za",
        "Ṱhoho",
        "3.5",
        "zi",
        "🙂",
        "quux",
    ]
    meaning = [index % 8 for index in range(1000)]
    assert translate(made_up.sentence(meaning, "en"), to="zu") == made_up.sentence(meaning, "zu")


def test_alignment_is_of_the_models_own_translation(run):
    engine, source = FAMILY.open(run, "cpu"), "Red. Quux"
    alignment = engine.align(source, hf_bantu.load(run).translate(source, to="zu"), EN_ZU)
    assert (alignment.source, alignment.target) == ([" Red", ".", " Quux"], [" za", ".", " Quux"])
    assert alignment.weights == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert engine.align(source, "zo", EN_ZU) is None


def test_tuning_mends_bad_weights(run, job):
    engine = FAMILY.open(run, "cpu").with_weights({**DEFAULT_WEIGHTS, "distortion": 1.0})
    sources, references = job["dev"][EN_ZU]["source"][:], job["dev"][EN_ZU]["target"][:]
    pairs = list(zip(sources, references, strict=True))
    tuned, curve = tune(engine, pairs, rounds=3, deadline=math.inf, seed=1)
    assert curve[0]["chrf"] < 70
    assert [each.text for each in tuned.translate(sources, EN_ZU, None)] == references


def test_the_phrasebook_trains_and_a_seed_gives_the_same_files(tmp_path):
    for name in ("first", "again"):
        hf_bantu.train("statistical", output=tmp_path / name, steps=1, settings={"threads": 1})
    for file in FILES:
        assert (tmp_path / "first" / file).read_bytes() == (tmp_path / "again" / file).read_bytes()


@pytest.mark.parametrize(
    ("change", "said"), [({"dev": {}}, "no dev pairs"), ({"budget": Budget(seconds=1e-9)}, "time ran out")]
)
def test_without_dev_or_time_the_weights_are_the_defaults(job, change, said, tmp_path, caplog):
    fitted = FAMILY.fit(Job(**job | change))
    fitted.save(tmp_path / "model")
    assert fitted.record["steps"] == 0
    assert FAMILY.open(tmp_path / "model", "cpu").weights == {
        name: weight for name, weight in DEFAULT_WEIGHTS.items() if not name.startswith("own")
    }
    assert said in caplog.text


@pytest.mark.parametrize(
    ("seconds", "max_pairs", "pairs", "advice"),
    [(1e-9, None, 100, "--minutes"), (1e6, 200, 200, "max_pairs"), (None, 50, 50, "max_pairs")],
)
def test_it_learns_from_no_more_pairs_than_time_and_memory_allow(
    job, seconds, max_pairs, pairs, advice, monkeypatch, caplog
):
    monkeypatch.setattr(fitting, "TIMED_PAIRS", 20)
    monkeypatch.setattr(fitting, "FEWEST_PAIRS", 100)
    change = {"budget": Budget(seconds=seconds), "settings": FAMILY.settings(max_pairs=max_pairs), "dev": {}}
    record = FAMILY.fit(Job(**job | change)).record
    assert (record["pairs"], record["pairs_left_out"]) == (pairs, 300 - pairs)
    assert f"{pairs} of 300 pairs. Raise {advice}" in caplog.text


def test_with_time_to_spare_it_learns_from_every_pair(job, monkeypatch):
    monkeypatch.setattr(fitting, "TIMED_PAIRS", 20)
    monkeypatch.setattr(fitting, "FEWEST_PAIRS", 100)
    record = FAMILY.fit(Job(**job | {"budget": Budget(seconds=1e6), "dev": {}})).record
    assert (record["pairs"], record["pairs_left_out"]) == (300, 0)


def test_the_card_says_how_many_pairs_were_left_out(tmp_path):
    results = hf_bantu.train("statistical", output=tmp_path, settings={"max_pairs": 50, "tuning_rounds": 0})
    left_out = results["stages"][0]["pairs_left_out"]
    assert left_out > 0
    assert f"en-zu left out {left_out} pairs" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_a_pair_too_long_to_align_is_counted(job, caplog):
    rows = job["train"][EN_ZU].add_item(rows_of([("red " * 1100, "za " * 1100)])[0])
    record = FAMILY.fit(Job(**job | {"train": {EN_ZU: rows}, "dev": {}})).record
    assert (record["pairs"], record["too_long"]) == (300, 1)
    assert "give no phrases" in caplog.text


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"train": {EN_ZU: [], Direction("en", "xh"): []}}, "several directions"),
        ({"base": "pretrained"}, "another model"),
        ({"synthetic": {EN_ZU: []}}, "synthetic"),
        ({"monolingual": {"zu": ["za"]}}, "embeddings"),
    ],
)
def test_jobs_that_it_cannot_honour_are_refused(job, change, said):
    with pytest.raises(SettingsError, match=said):
        FAMILY.fit(Job(**job | change))


@pytest.mark.parametrize(
    ("file", "content", "cure"),
    [*((file, "[]", "Restore it") for file in FILES), (FILES[0], '{"format_version": 4}', "Upgrade")],
)
def test_damaged_or_newer_files_are_refused(run, tmp_path, file, content, cure):
    copy = made_up.without_hashes(shutil.copytree(run, tmp_path / "copy"))
    (copy / file).write_text(content)
    with pytest.raises(RunError, match=cure):
        hf_bantu.load(copy)


@pytest.mark.parametrize("file", FILES[1:3])
def test_a_file_of_another_model_is_refused_without_hashes(run, tmp_path, file):
    copy = made_up.without_hashes(shutil.copytree(run, tmp_path / "copy"))
    words = [" ".join(f"{one}{two}{one}" for two in "bcdfghjklm") for one in "aeiouy"]
    save_engine(build(words, words, FAMILY.settings(), seed=1)[0], tmp_path)
    shutil.copy(tmp_path / file, copy)
    with pytest.raises(RunError, match="different models"):
        hf_bantu.load(copy)


def test_a_number_s_prefix_is_learnt_for_every_number(tmp_path):
    verbs = {"come": "woza", "go": "hamba", "stay": "hlala"}
    pairs = [
        (f"{en} in {year}", f"{zu} ngo-{year}") for en, zu in verbs.items() for year in range(1990, 2010)
    ]
    sources, targets = map(list, zip(*pairs, *verbs.items(), strict=True))
    save_engine(build(sources, targets, FAMILY.settings(learn_numbers=True), seed=1)[0], tmp_path)
    translator = Translator({EN_ZU: [Hop(FAMILY.open(tmp_path, "cpu"), EN_ZU)]})
    assert translator.translate(["go in 2027", "stay in {year}", "go"], to="zu") == [
        "hamba ngo-2027",
        "hlala ngo-{year}",
        "hamba",
    ]


def test_related_pairs_lend_pairs_through_a_shared_sentence_and_their_target_text(job, tmp_path):
    def rows(*pairs):
        return Dataset.from_list([{"source": source, "target": target} for source, target in pairs])

    known = job["train"][EN_ZU][0]
    related = {
        Direction("en", "xh"): rows(
            ("goat", "le yi bhokhwe"), ("well", "kakuhle"), (known["source"], "a b c")
        ),
        Direction("zu", "xh"): rows(("imbuzi", "Le yi bhokhwe."), ("kahle", "kakuhle"), ("okunye", "a b c")),
    }
    fitted = FAMILY.fit(Job(**job | {"related": related, "dev": {}}))
    assert (fitted.record["joined_pairs"], fitted.record["borrowed_sentences"]) == (1, 2)
    fitted.save(tmp_path)
    assert FAMILY.open(tmp_path, "cpu").translate(["goat"], EN_ZU, None)[0].text == "imbuzi"


def test_the_users_own_word_wins_over_the_backgrounds_commoner_one(job, tmp_path):
    verbs = {"see": "bona", "want": "funa", "take": "thatha", "wash": "geza"}

    def pairs(word):
        return [*((f"{en} cell", f"{zu} {word}") for en, zu in verbs.items()), *verbs.items()]

    def translation(role):
        rows = concatenate_datasets([rows_of(pairs("iseli") * 3), rows_of(pairs("isitokisi") * 9, role)])
        FAMILY.fit(Job(**job | {"train": {EN_ZU: rows}, "dev": {}})).save(tmp_path)
        return FAMILY.open(tmp_path, "cpu").translate(["see cell"], EN_ZU, None)[0].text

    assert (translation("data"), translation("background")) == ("bona isitokisi", "bona iseli")


def test_short_of_room_it_keeps_every_own_pair_and_the_background_most_like_them(job, tmp_path):
    own, terms = rows_of([(f"fever day {n}", f"imfiva {n}") for n in range(30)]), [("pill", "iphilisi")]
    background = [*(("king said", "inkosi yathi") for _ in range(200)), ("fever cough", "imfiva khwehlela")]
    rows = concatenate_datasets([rows_of(background, "background"), own, rows_of(terms, "whole")])
    for most, pairs, words in ((5, 31, set()), (32, 32, {" cough"})):
        change = {"train": {EN_ZU: rows}, "dev": {}, "settings": FAMILY.settings(max_pairs=most)}
        fitted = FAMILY.fit(Job(**job | change))
        fitted.save(tmp_path)
        assert fitted.record["pairs"] == pairs
        assert FAMILY.open(tmp_path, "cpu").source_subwords.words == {" fever", " day", " 0", " pill", *words}


def test_monolingual_text_reaches_the_language_model(made_up_corpus, tmp_path):
    (tmp_path / "more.zu").write_text("za ze zi zo zu zu za ze zi zo\n")
    results = hf_bantu.train(
        "statistical", mono=tmp_path / "more.zu", **options(made_up_corpus, tmp_path / "run")
    )
    manifest = json.loads((tmp_path / "run" / "manifest.json").read_text())
    assert manifest["data"]["monolingual"]["zu"]["lines"] == 1
    without = hf_bantu.train("statistical", **options(made_up_corpus, tmp_path / "without"))
    assert results["stages"][0]["borrowed_sentences"] == without["stages"][0]["borrowed_sentences"] + 1


def test_a_drug_that_only_a_relatives_pairs_name_is_copied(made_up_corpus, tmp_path):
    (tmp_path / "more.csv").write_text("English,isiXhosa\nmetformin,imetformin\n")
    hf_bantu.train("statistical", train=tmp_path / "more.csv", **options(made_up_corpus, tmp_path / "run"))
    translator = hf_bantu.load(tmp_path / "run")
    assert translator._evidence.known_words["en"].unknown(["dog", "metformin"]) == ["metformin"]
    assert "metformin" in translator.translate("red dog metformin", to="zu")
