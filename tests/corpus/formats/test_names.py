"""What the names of files, folders and keys say."""

import json

import pytest

from hf_bantu.corpus import DataOptions
from hf_bantu.corpus.sources.reading import read
from hf_bantu.errors import DataError

TABLE = "en,zu\nYes,Yebo\n"


def bitexts(folder, name, text=TABLE, **options):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    return read([folder], DataOptions(**options))


@pytest.mark.parametrize(
    ("name", "is_covered"),
    [
        *((name, True) for name in ("news.csv", "news.en-zu.train.csv", "train/news.csv", "news/dev.csv")),
        *((name, True) for name in ("en-zu/news.csv", "news.eng_Latn-zul_Latn.CSV")),
        *((name, False) for name in ("news.confidential.csv", "news.en-zu.private.csv", "news.v2.csv")),
        *((name, False) for name in ("confidential/news.csv", "news.old/train.csv", "news/train.secret.csv")),
    ],
)
def test_a_licence_covers_only_files_that_are_plainly_its_source(tmp_path, name, is_covered):
    (tmp_path / "sources.toml").write_text('[news]\nlicence = "CC0-1.0"\n')
    [bitext] = bitexts(tmp_path, name)
    [alone] = read([tmp_path / name], DataOptions())
    assert bool(bitext.origin.licence) == bool(alone.origin.licence) == is_covered


@pytest.mark.parametrize(
    ("name", "split"),
    [
        *(
            (name, "dev")
            for name in ("eval.csv", "news_eval.csv", "eval/a.csv", "a.tune.csv", "evaluation.csv")
        ),
        *((name, "test") for name in ("tst2013.csv", "newstest2019-a.csv", "held-out/a.csv", "testing.csv")),
        *((name, None) for name in ("HIV testing.csv", "child development.csv", "medieval.csv")),
    ],
)
def test_the_names_of_held_out_sets(tmp_path, name, split):
    assert [bitext.split for bitext in bitexts(tmp_path / "corpus", name)] == [split]


def test_a_split_column_may_have_such_names(tmp_path):
    found = bitexts(tmp_path, "a.csv", "en,zu,split\na,b,eval\nc,d,test_2\n")
    assert [bitext.split for bitext in found] == ["dev", "test"]


@pytest.mark.parametrize(
    ("texts", "pairs"),
    [
        ({"src": "Yes", "trg": "Yebo"}, [("Yes", "Yebo")]),
        ({"srcs": ["Yes", "No"], "trgs": ["Yebo", "Cha"]}, [("Yes", "Yebo"), ("No", "Cha")]),
        ({"src": "Yes", "trgs": ["Yebo", "Ehe"]}, [("Yes", "Yebo"), ("Yes", "Ehe")]),
    ],
)
def test_smol_s_layouts(tmp_path, texts, pairs):
    [bitext] = bitexts(
        tmp_path, "a.jsonl", json.dumps({"id": 1, "sl": "en", "tl": "zu", **texts, "is_src_orig": True})
    )
    assert (str(bitext.languages), [(pair.source, pair.target) for pair in bitext.pairs]) == ("en-zu", pairs)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"srcs": ["Yes", "No"], "trgs": ["Yebo"]}, "different numbers"),
        ({"a1": "Yes", "b1": "Yebo"}, "--columns"),
    ],
)
def test_language_codes_are_never_read_as_text(tmp_path, texts, message):
    with pytest.raises(DataError, match=message):
        bitexts(tmp_path, "a.jsonl", json.dumps({"sl": "en", "tl": "zu", **texts}))


@pytest.mark.parametrize(
    "files",
    [
        {"zu-en/train.csv": "source,target\nYebo,Yes\n"},
        {"zu-en/train/0000.csv": "source,target\nYebo,Yes\n"},
        {"zu-en/train.src": "Yebo\n", "zu-en/train.tgt": "Yes\n"},
    ],
)
def test_a_folder_gives_the_direction_of_source_and_target(tmp_path, pairs_in, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert pairs_in(tmp_path, pair="en-zu") == [("Yes", "Yebo")]
