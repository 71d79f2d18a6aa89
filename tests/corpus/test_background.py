"""--background: text to learn from, which is never held out."""

import json

import pytest

import hf_bantu
from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.corpus.relevance import own_rows, with_less_background
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.publishing.command import training_command
from hf_bantu.records import read_manifest
from hf_bantu.runner.kept import kept_corpus
from tests import made_up

EN_ZU = Direction("en", "zu")
OWN = [(f"fever on day {number}", f"imfiva ngosuku {number}") for number in range(100)]
OTHER = [(f"the king spoke {number} times", f"inkosi yakhuluma ka-{number}") for number in range(300)]


def table(path, pairs):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{left}\t{right}\n" for left, right in [("en", "zu"), *pairs]))
    return path


def pairs_of(corpus, split, role=None):
    return [
        (row["source"], row["target"]) for row in corpus.pairs(split, EN_ZU) if role in (None, row["role"])
    ]


def test_it_changes_nothing_of_the_users_text_and_loses_leaks_repeats_and_its_own_test_set(tmp_path):
    own = table(tmp_path / "own.tsv", OWN)
    table(tmp_path / "public" / "train.tsv", [*OWN, *OTHER, ("same", "same")])
    table(tmp_path / "public" / "test.tsv", [("held out", "kubekwe eceleni")])
    alone, helped = (
        prepare(DataOptions(data=own)),
        prepare(DataOptions(data=own, background=tmp_path / "public")),
    )
    for split in ("train", "dev", "test"):
        assert pairs_of(helped, split, "data") == pairs_of(alone, split)
        assert pairs_of(helped, split, "background") == (OTHER if split == "train" else [])
    trained = len(pairs_of(alone, "train"))
    assert helped.removed_counts([EN_ZU]) == {"copy": 1, "duplicate": trained, "leak": 100 - trained}


def test_it_needs_text_of_ones_own_and_is_never_flores(tmp_path):
    with pytest.raises(SettingsError, match="--data"):
        DataOptions(background="public")
    own, flores = table(tmp_path / "own.tsv", OWN), table(tmp_path / "flores.tsv", OTHER)
    with pytest.raises(DataError, match="never be trained on"):
        prepare(DataOptions(data=own, background=flores))


def test_a_finishing_stage_gets_the_background_that_is_most_like_the_users_text(tmp_path):
    alike = [
        (f"no fever for {number} days", f"ayikho imfiva izinsuku {number}") for number in range(200, 300)
    ]
    public = table(tmp_path / "public.tsv", [*OTHER, *alike])
    corpus = prepare(DataOptions(data=table(tmp_path / "own.tsv", OWN), background=public))
    rows, own = with_less_background(corpus.pairs("train", EN_ZU), 1), pairs_of(corpus, "train", "data")
    assert rows["role"][:] == ["data"] * len(own) + ["background"] * len(own)
    assert all("fever" in source for source in rows["source"][:])


def test_of_several_sources_those_like_dev_count_as_the_users_own(tmp_path):
    data = [table(tmp_path / "clinic.tsv", OWN[:80]), table(tmp_path / "kings.tsv", OTHER)]
    corpus = prepare(DataOptions(data=data, dev=table(tmp_path / "dev.tsv", OWN[80:])))
    rows = corpus.pairs("train", EN_ZU)
    assert own_rows(rows, corpus.pairs("dev", EN_ZU)).tolist() == [
        name == "clinic" for name in rows["origin"][:]
    ]


def test_a_short_run_leaves_its_time_to_the_statistical_system_and_can_be_extended(
    made_up_corpus, tmp_path, caplog
):
    caplog.set_level("INFO", "hf_bantu")
    (tmp_path / "more.zu").write_text("za ze zi zo zu zu za ze zi zo\n")
    options = made_up.options(made_up_corpus, tmp_path / "run", steps=None, num_beams=1)
    public = table(tmp_path / "public.tsv", OTHER)
    results = hf_bantu.train(
        "recommended", **options, minutes=3, background=public, mono=tmp_path / "more.zu"
    )
    phrases, generated, everything, finishing, _ = results["stages"]
    assert (phrases["pairs_left_out"], generated["pairs"], everything["steps"], finishing["steps"]) == (
        0,
        0,
        10,
        10,
    )
    assert "Train again with --minutes 8" in caplog.text

    manifest = read_manifest(tmp_path / "run")
    assert "--background BACKGROUND" in " ".join(training_command(manifest))
    assert pairs_of(kept_corpus(tmp_path / "run"), "train", "background") == OTHER
    weights = json.loads((tmp_path / "run" / "statistical-en-zu" / "statistical.json").read_text())["weights"]
    assert "own_language_model" in weights
    longer = hf_bantu.extend(tmp_path / "run", steps=4, output=tmp_path / "longer", settings={"threads": 1})
    assert longer["training"]["steps"] == 24
