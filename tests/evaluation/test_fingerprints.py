"""No score counts a sentence that the model was trained on."""

import json
import shutil

import pytest

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.evaluation.fingerprints import FINGERPRINTS, Fingerprints
from tests import made_up


def rows(corpus, split):
    return list(zip(*(made_up.lines(corpus, split, "en-zu", side) for side in ("en", "zu")), strict=True))


def write_table(path, pairs):
    path.write_text("".join(f"{left},{right}\n" for left, right in [("en", "zu"), *pairs]), encoding="utf-8")
    return path


@pytest.fixture
def leaky(made_up_corpus, tmp_path):
    """Six unseen pairs, and four training pairs that were retyped and given a wrong reference."""
    retyped = [(f"{source.upper()}!", "not so") for source, _ in rows(made_up_corpus, "train")[:4]]
    return write_table(tmp_path / "leaky.csv", rows(made_up_corpus, "dev")[:6] + retyped)


def test_fingerprints_match_either_side_whatever_the_case_and_hold_no_text(tmp_path):
    Fingerprints.of(["Sawubona, mama!", "Good morning", "..."]).write(tmp_path)
    read = Fingerprints.read(tmp_path)
    seen = read.seen(["good  morning.", "Hello", "Bye", "?"], ["Ekuseni", "sawubona mama", "Sala", "!"])
    assert seen.tolist() == [True, True, False, False] and read.is_complete
    assert not (read | Fingerprints.unknown()).is_complete
    assert b"awubona" not in (tmp_path / FINGERPRINTS).read_bytes()
    (tmp_path / FINGERPRINTS).write_bytes(b"cut")
    with pytest.raises(hf_bantu.HfBantuError, match="Restore it"):
        Fingerprints.read(tmp_path)


def test_seen_rows_are_left_out_and_the_whole_set_stands_beside(learnt_run, leaky, made_up_corpus, capsys):
    found = hf_bantu.evaluate(learnt_run, data=leaky)["en-zu"]
    unseen = write_table(leaky.with_name("unseen.csv"), rows(made_up_corpus, "dev")[:6])
    alone = hf_bantu.evaluate(learnt_run, data=unseen)["en-zu"]
    assert (found["seen_in_training"], found["sentences"], found["whole_set"]["sentences"]) == (4, 6, 10)
    assert (alone["seen_in_training"], alone["whole_set"]) == (0, None)
    assert (found["chrf"], found["loss"]) == (alone["chrf"], alone["loss"])
    assert found["whole_set"]["chrf"] < found["chrf"]
    assert main(["evaluate", str(learnt_run), "--data", str(leaky)]) == 0
    assert "en-zu, whole set" in capsys.readouterr().out


def test_on_its_own_table_a_run_is_scored_on_the_rows_it_held_out(made_up_corpus, tmp_path):
    table = write_table(tmp_path / "pairs.csv", rows(made_up_corpus, "train"))
    trained = hf_bantu.train("statistical", **made_up.options(table, tmp_path / "run"))["scores"]["en-zu"]
    again = hf_bantu.evaluate(tmp_path / "run", data=table, output=tmp_path / "out")["en-zu"]
    assert (again["bleu"], again["sentences"]) == (trained["bleu"], trained["sentences"])
    manifest = json.loads((tmp_path / "run/manifest.json").read_text())
    assert again["seen_in_training"] == manifest["data"]["pairs"]["en-zu"]["train"]["pairs"] > 150
    for name in ("test/en-zu.en", "test/en-zu.zu", "translations/test.en-zu.zu"):
        assert (tmp_path / "out" / name).read_text() == (tmp_path / "run" / name).read_text()
    with pytest.raises(hf_bantu.HfBantuError, match="holds other files"):
        hf_bantu.evaluate(tmp_path / "run", data=table, output=tmp_path / "run")


def test_training_text_alone_gets_no_main_figure(learnt_run, made_up_corpus, tmp_path, capsys):
    table = write_table(tmp_path / "pairs.csv", rows(made_up_corpus, "train")[:5])
    found = hf_bantu.evaluate(learnt_run, data=table)["en-zu"]
    assert (found["bleu"], found["seen_in_training"]) == (None, 5) and found["whole_set"]["chrf"] > 50
    assert main(["evaluate", str(learnt_run), "--data", str(table)]) == 0
    assert "none can test it" in capsys.readouterr().out


def test_a_model_without_fingerprints_says_so(learnt_run, leaky, tmp_path):
    older = shutil.copytree(learnt_run, tmp_path / "older", ignore=shutil.ignore_patterns(FINGERPRINTS))
    found = hf_bantu.evaluate(older, data=leaky)["en-zu"]
    assert (found["seen_in_training"], found["sentences"]) == (None, 10)
    assert found["notes"]["seen_in_training"].startswith("Not known")


def test_a_base_is_checked_against_the_new_dev_and_test_sets(
    learnt_run, made_up_corpus, leaky, tmp_path, caplog
):
    new = write_table(tmp_path / "new.csv", rows(made_up_corpus, "test"))
    dev = write_table(
        tmp_path / "held.csv", [*rows(made_up_corpus, "train")[10:13], ("old old cat", "zwi zwi zo")]
    )
    options = {**made_up.options(new, tmp_path / "child"), "dev": dev, "test": leaky, "init": learnt_run}
    scores = hf_bantu.train("baseline", **options)["scores"]["en-zu"]
    assert "3 of the 4 dev pairs" in caplog.text and "4 of the 10 test pairs" in caplog.text
    assert (scores["seen_in_training"], scores["sentences"]) == (4, 6)
    assert hf_bantu.evaluate(tmp_path / "child", data=dev)["en-zu"]["seen_in_training"] == 3


def test_evaluate_takes_several_references(learnt_run, made_up_corpus, tmp_path):
    sources, right = (made_up_corpus / f"test/words.en-zu.{side}" for side in ("en", "zu"))
    other = made_up_corpus / "dev/words.en-zu.zu"
    found = hf_bantu.evaluate(learnt_run, src=sources, ref=[other, right], pair="en-zu", output=tmp_path)
    translations = (tmp_path / "translations/test.en-zu.zu").read_text().splitlines()
    references = [each.read_text().splitlines() for each in (other, right)]
    assert hf_bantu.score(translations, references).items() <= found["en-zu"].items()
    beside_data = hf_bantu.evaluate(learnt_run, data=made_up_corpus, ref=other, pair="en-zu")["en-zu"]
    assert beside_data["bleu"] == found["en-zu"]["bleu"] and "nrefs:2" in beside_data["signatures"]["bleu"]


def test_neither_fingerprints_nor_test_sentences_are_pushed(learnt_run):
    local = {FINGERPRINTS, "test/en-zu.en", "test/en-zu.zu"}
    assert all((learnt_run / name).is_file() for name in local)
    sent = hf_bantu.push(learnt_run, "owner/name", dry_run=True)
    assert "model.safetensors" in sent and not local & set(sent)
