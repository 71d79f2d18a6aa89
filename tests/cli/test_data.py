import argparse
import json

import pytest

from hf_bantu.cli import data
from hf_bantu.corpus import DataOptions, prepare, read_lines
from hf_bantu.corpus.sources.reading import PHRASEBOOK
from hf_bantu.errors import DataError, LanguageError
from hf_bantu.languages import Direction


@pytest.fixture
def run(capsys):
    def run(*words):
        parser = argparse.ArgumentParser()
        data.add_commands(parser.add_subparsers())
        arguments = parser.parse_args(["data", *map(str, words)])
        arguments.run(arguments)
        return capsys.readouterr().out

    return run


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "talk.csv"
    path.write_text(
        'English,zu,xh\n"Go\u2028 well",Hamba kahle,Hamba kakuhle\nGo,Hamba,Hamba\n', encoding="utf-8"
    )
    return path


def test_cat_prints_one_pair_as_read(run, table):
    lines = run("cat", table, "--pair", "zu-en").splitlines()
    assert [list(json.loads(line)["translation"].items()) for line in lines] == [
        [("zu", "Hamba kahle"), ("en", "Go\u2028 well")],
        [("zu", "Hamba"), ("en", "Go")],
    ]
    with pytest.raises(DataError, match="en-xh, en-zu, xh-zu"):
        run("cat", table, "--pair", "en-ss")


def test_stats(run, table):
    figures = json.loads(run("stats", table, "--json"))
    assert figures["pairs"]["en-zu"]["unsplit"]["sentences"] == 2
    assert figures["pairs"]["en-zu"]["unsplit"]["zu"] == {
        "words": 3,
        "distinct_words": 2,
        "median_characters": 8,
        "max_characters": 11,
    }
    assert list(figures["shared_vocabulary"]["xh"].values()) == [1, 0.5, 0.6667]
    assert "MIT" in run("stats", PHRASEBOOK)
    with pytest.raises(LanguageError, match="en, xh, zu"):
        run("stats", table, "--pair", "en-ss")


def test_a_prepared_folder_reads_back_as_the_same_corpus(run, tmp_path):
    corpus, out, en_zu = prepare(DataOptions()), tmp_path / "out", Direction("en", "zu")
    leaked = corpus.pairs("test", en_zu)[0]["target"].upper()
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/web.zu").write_text(f"{leaked}\nizindaba zanamuhla\n")
    assert "copy" in run("prepare", PHRASEBOOK, "--output", out, "--mono", tmp_path / "texts")
    before, after = corpus.describe([en_zu]), prepare(DataOptions(data=[out])).describe([en_zu])
    assert before["pairs"] == after["pairs"]
    assert [{**source, "files": []} for source in before["sources"]] == [
        {**source, "files": []} for source in after["sources"]
    ]
    assert len(read_lines(out / "train/phrasebook.en-zu.zu")) == corpus.sizes("train")[en_zu]
    assert read_lines(out / "mono/web.zu") == ["izindaba zanamuhla"]
    assert len(read_lines(out / "removed.jsonl")) == sum(len(each.bitext.pairs) for each in corpus.removed)
    with pytest.raises(DataError, match="nothing is overwritten"):
        run("prepare", PHRASEBOOK, "--output", out)


def test_a_given_test_set_keeps_its_lines_and_flores_may_be_one(run, tmp_path):
    (tmp_path / "flores.csv").write_text('en,zu\n"One\nline",Umugqa\n')
    run("prepare", PHRASEBOOK, "--test", tmp_path / "flores.csv", "--output", tmp_path / "out")
    test = prepare(DataOptions(data=[tmp_path / "out"])).pairs("test", Direction("en", "zu"))
    assert test.to_list() == [{"source": "One line", "target": "Umugqa", "origin": "flores", "role": "data"}]


def test_options_for_other_commands():
    training, evaluating = argparse.ArgumentParser(), argparse.ArgumentParser()
    data.add_data_options(training)
    data.add_reading_options(evaluating)
    words = ["--data", "a", "--data", "b", "--dev", "c", "--split", "5/5", "--no-filter", "copy,language"]
    assert data.data_options(
        training.parse_args(words, argparse.Namespace(pair="English-zul"))
    ) == DataOptions(
        data=["a", "b"], dev=["c"], split="5/5", no_filter=["copy", "language"], pair=Direction("en", "zu")
    )
    assert data.data_options(evaluating.parse_args([])) == DataOptions()
