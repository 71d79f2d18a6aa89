"""Nothing public names the people in text that states no licence."""

import itertools
import shutil
from pathlib import Path

import pytest

import hf_bantu
from hf_bantu.corpus.private_names import PrivateNames
from hf_bantu.errors import SettingsError
from hf_bantu.publishing.contents import PushOptions
from tests import made_up

STORED = Path(__file__).parents[1] / "stored"


def sent(run, **options):
    files = PushOptions(**options).files(run, "owner/model")
    return {
        name: content if isinstance(content, bytes) else content.read_bytes()
        for name, content in files.items()
    }


def holding(files, text):
    return sorted(name for name, content in files.items() if text.lower().encode() in content.lower())


@pytest.fixture(scope="module")
def run(made_up_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    data = shutil.copytree(made_up_corpus, folder / "data")
    (data / "sources.toml").write_text('[words]\nlicence = "CC0-1.0"\n')
    rows = (
        f"Mkhabela {made_up.sentence(meaning, 'en')} 8001015009087,"
        f"uMkhabela {made_up.sentence(meaning, 'zu')} 8001015009087\n"
        for meaning in itertools.permutations(range(8), 2)
    )
    (notes := folder / "Mkhabela_case notes.csv").write_text("English,Mkhabela\n" + "".join(rows))
    (fixed := folder / "Mkhabela fixed.csv").write_text("English,Zulu\nGo Mkhabela.,Hamba Mkhabela.\n")
    (folder / "sources.toml").write_text('["Mkhabela fixed"]\ncredit = "The clinic"\n')
    options = made_up.options(data, folder / "first", num_beams=1, vocab_size=500)
    hf_bantu.train("baseline", train=notes, columns="English=en,Mkhabela=zu", **options)
    hf_bantu.correct(folder / "first", fixed, output=folder / "run", steps=1, settings={"threads": 1})
    return folder / "run"


def test_a_public_push_holds_no_name_and_keeps_a_credit(run, tmp_path, caplog):
    caplog.set_level("INFO", "hf_bantu")
    files = sent(run)
    assert holding(files, "khabela") == holding(files, "80010150") == []
    assert (
        holding(files, "private source 2") == holding(files, "The clinic") == ["README.md", "manifest.json"]
    )
    assert "CC0-1.0, as [words]: words.en-sn.en, words.en-sn.sn, words.en-xh.en" in caplog.text
    assert "memory of corrections stays behind" in caplog.text
    assert (run / "evidence.json").is_file() and "evidence.json" not in files
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert hf_bantu.load(tmp_path).translate("Go Mkhabela.", to="zu") != "Hamba Mkhabela."


def test_the_evidence_holds_nothing_of_pairs_that_the_run_did_not_read(made_up_corpus, tmp_path):
    (tmp_path / "secret.csv").write_text("English,chiShona\nMkhabela is ill,Mkhabela anorwara\n")
    options = made_up.options(made_up_corpus, tmp_path / "run", steps=1)
    hf_bantu.train("baseline", train=tmp_path / "secret.csv", **options)
    known = hf_bantu.load(tmp_path / "run")._evidence.known_words["en"]
    assert list(known.unknown(["dog", "mkhabela"])) == ["mkhabela"]


def test_a_private_push_holds_the_memory_and_only_a_public_one_warns_of_repeating(run, hub, caplog):
    assert "corrections.json" in hf_bantu.push(run, "owner/private", private=True)
    assert hf_bantu.load("owner/private").translate("Go Mkhabela.", to="zu") == "Hamba Mkhabela."
    hf_bantu.push(run, "owner/public")
    assert caplog.text.count("can repeat what it was trained on") == 1


def test_a_run_of_release_0_2_whose_vocabulary_spells_names_is_refused_with_the_ways_on(
    made_up_corpus, tmp_path
):
    run = STORED / "corrected-2"
    hf_bantu.train("baseline", init=run, **made_up.options(made_up_corpus, tmp_path, num_beams=1))
    for model in (run, tmp_path):
        with pytest.raises(
            SettingsError, match=r"spells Mkhabela.*Train it again.*--private.*--allow-training-text"
        ):
            sent(model)
    assert holding(sent(run, allow_training_text=True), "Thandiwe") == []
    assert holding(sent(run, private=True), "zu zu za") == ["corrections.json"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("The nurse saw Grace.", "The nurse saw ."),
        ("Grace has the grace.", "has the ."),
        ("MKHABELA and mkhabela and kuMkhabela", "and and"),
        ("we saw zanele at z@mail.org or 0821234567 on day 12", "we saw at or on day 12"),
    ],
)
def test_names_are_found_however_they_are_typed(text, left):
    texts = [text, "The nurse saw Grace and the doctor and the Mkhabela baby."]
    names = PrivateNames([*texts, "see the child"], [("i saw zanele", "ngibone uzanele")])
    assert names.removed_from(text) == left
