import shutil
from itertools import permutations

import pytest
from huggingface_hub import ModelCard

import hf_bantu
from hf_bantu import HfBantuError
from hf_bantu.cli import main
from hf_bantu.records import read_manifest, read_results
from hf_bantu.system.files import read_json
from hf_bantu.translation.checks.evidence import read_evidence
from tests import made_up

ONE_THREAD = {"threads": 1}


def with_rows(corpus, split, source, target):
    for language, line in (("en", source), ("zu", target)):
        (file,) = (corpus / split).glob(f"*.en-zu.{language}")
        file.write_text(file.read_text() + f"{line}\n")


@pytest.fixture(scope="module")
def runs(made_up_corpus, tmp_path_factory):
    """A run whose test set alone has the owl, and that run refitted."""
    folder = tmp_path_factory.mktemp("refit")
    data = shutil.copytree(made_up_corpus, folder / "data")
    for source, target in (("owl", "zuzuzu"), ("red owl", "zuzuzu za"), ("owl runs", "zuzuzu zu")):
        with_rows(data, "test", source, target)
    for meaning in permutations(range(4), 2):  # so that dev is large enough to set thresholds on
        with_rows(data, "dev", *(made_up.sentence(meaning, language) for language in ("en", "zu")))
    hf_bantu.train("recommended", **made_up.options(data, folder / "run", steps=4))
    assert main(["refit", str(folder / "run"), "--steps", "3", "--output", str(folder / "all")]) == 0
    return folder / "run", folder / "all"


def test_it_learns_the_held_out_pairs_and_keeps_all_that_was_chosen_on_dev(runs):
    assert [hf_bantu.load(run).translate("owl", to="zu") for run in runs] == ["owl", "zuzuzu"]
    before, after = map(read_manifest, runs)
    assert after.routes == before.routes
    assert after.data.pairs["en-zu"]["train"].pairs == sum(
        split.pairs for split in before.data.pairs["en-zu"].values()
    )
    old, new = (read_json(run / "statistical-en-zu" / "statistical.json")["weights"] for run in runs)
    assert new == old
    old, new = map(read_evidence, runs)
    assert new.unknown_shares == old.unknown_shares != {}
    assert [evidence.known_words["en"].unknown(["owl"]) for evidence in (old, new)] == [["owl"], []]


def test_its_scores_are_those_of_the_run_before_and_say_so(runs):
    before, after = (read_results(run).scores["en-zu"] for run in runs)
    assert (after.bleu, after.chrf) == (before.bleu, before.chrf)
    assert after.chrf < 100
    assert "before `refit`" in after.notes["sentences"]
    old, new = (ModelCard.load(run / "README.md") for run in runs)
    assert "those of the run before it was refitted" in new.text
    assert "hf-bantu refit RUN --steps 3" in new.text
    assert "refitted" not in old.text
    assert old.data.eval_results
    assert not new.data.eval_results
    assert hf_bantu.evaluate(runs[1], data=runs[0].parent / "data", pair="en-zu")["en-zu"]["bleu"] is None


def test_it_can_be_corrected_but_not_extended_or_refitted(runs, tmp_path):
    (tmp_path / "fixed.csv").write_text("English,Zulu\nbat,zazaza\n")
    options = {"steps": 2, "output": tmp_path / "run", "settings": ONE_THREAD}
    with pytest.raises(HfBantuError, match="Extend the run that it was refitted from"):
        hf_bantu.extend(runs[1], **options)
    with pytest.raises(HfBantuError, match="refitted already"):
        hf_bantu.refit(runs[1], **options)
    scores = hf_bantu.correct(runs[1], tmp_path / "fixed.csv", **options)["scores"]["en-zu"]
    assert scores["chrf"] == read_results(runs[0]).scores["en-zu"].chrf
    assert "before `refit`" in scores["notes"]["sentences"]
    assert hf_bantu.load(tmp_path / "run").translate("bat owl", to="zu").split() == ["zazaza", "zuzuzu"]


def test_a_benchmark_is_never_trained_on(made_up_corpus, tmp_path):
    for split in ("dev", "test"):
        for language in ("en", "zu"):
            (file,) = (made_up_corpus / split).glob(f"*.en-zu.{language}")
            shutil.copy(file, tmp_path / f"benchmark-{split}.{language}")
    given = {split: tmp_path / f"benchmark-{split}.en" for split in ("dev", "test")}
    hf_bantu.train(
        "statistical",
        data=made_up_corpus / "train" / "words.en-zu.en",
        output=tmp_path / "run",
        steps=1,
        **given,
    )
    with pytest.raises(HfBantuError, match="may be a benchmark"):
        hf_bantu.refit(tmp_path / "run", output=tmp_path / "all")
    assert not (tmp_path / "all").exists()


@pytest.mark.parametrize(("split", "is_advised"), [("70/15/15", True), ("90/5/5", False)])
def test_it_is_the_next_step_where_much_is_held_out(made_up_corpus, tmp_path, caplog, split, is_advised):
    own, other = (made_up_corpus / "train" / f"words.{pair}.en" for pair in ("en-zu", "en-xh"))
    with caplog.at_level("INFO", "hf_bantu"):
        hf_bantu.train("statistical", data=own, background=other, split=split, output=tmp_path, steps=1)
    assert (f"hf-bantu refit {tmp_path} --output {tmp_path}-final" in caplog.text) == is_advised
