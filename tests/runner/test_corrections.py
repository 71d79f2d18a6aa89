"""A run's own memory."""

import json
from pathlib import Path

import pytest

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.errors import DataError, RunError
from tests import made_up

QUICKLY = {"steps": 1, "settings": {"threads": 1}}
STORED = Path(__file__).parents[1] / "stored"


def sheet(path, pairs):
    path.write_text("English,Zulu\n" + "".join(f"{source},{target}\n" for source, target in pairs.items()))
    return path


def answers(model, pairs):
    return dict(zip(pairs, hf_bantu.load(model).translate(pairs, to="zu"), strict=True))


def test_every_correction_comes_back_through_correct_extend_and_export(learnt_run, tmp_path):
    first, second = (
        {"The owl hoots.": "Isikhova siyakhala.", "Go.": "Hambani."},
        {"Go.": "Hamba.", "Sit.": "Hlala."},
    )
    hf_bantu.correct(learnt_run, sheet(tmp_path / "a.csv", first), output=tmp_path / "1", **QUICKLY)
    hf_bantu.correct(tmp_path / "1", sheet(tmp_path / "a.csv", second), output=tmp_path / "2", **QUICKLY)
    hf_bantu.extend(tmp_path / "2", output=tmp_path / "3", **QUICKLY)
    hf_bantu.export(tmp_path / "3", tmp_path / "4")
    for model in "234":
        assert answers(tmp_path / model, first | second) == first | second
    given = hf_bantu.load(tmp_path / "4", memory=sheet(tmp_path / "b.csv", {"Go.": "Suka."}))
    assert given.translate(["Go.", "Sit."], to="zu") == ["Suka.", "Hlala."]
    (tmp_path / "4" / "corrections.json").unlink()
    with pytest.raises(RunError, match=r"lacks corrections\.json"):
        hf_bantu.load(tmp_path / "4")


@pytest.mark.parametrize(("recipe", "steps"), [("multilingual_a", 400), ("pivot", 600), ("recommended", 4)])
def test_a_correction_of_a_test_sentence_is_returned_but_never_scored(
    trained, made_up_corpus, tmp_path, recipe, steps
):
    run = trained(recipe, steps)
    tested = dict.fromkeys(made_up.lines(made_up_corpus, "test", "en-zu", "en"), "Cha.")
    results = hf_bantu.correct(
        run, sheet(tmp_path / "a.csv", tested), output=tmp_path / "run", settings={"threads": 1}
    )
    assert answers(tmp_path / "run", tested) == tested
    before = json.loads((run / "results.json").read_bytes())["scores"]["en-zu"]["chrf"]
    scored = hf_bantu.evaluate(tmp_path / "run", data=made_up_corpus, pair="en-zu")
    assert results["scores"]["en-zu"]["chrf"] == scored["en-zu"]["chrf"] == before
    assert {path.name for path in (tmp_path / "run/kept").iterdir()} == {
        path.name for path in (run / "kept").iterdir()
    }


def test_the_corrections_of_a_run_of_release_0_2_are_its_memory(tmp_path):
    earlier = {"owl owl": "zu zu za", "old owl": "zwi zwo"}
    assert answers(STORED / "corrected-2", earlier) == earlier
    hf_bantu.correct(
        STORED / "corrected-2",
        sheet(tmp_path / "a.csv", {"Go.": "Hamba."}),
        output=tmp_path / "run",
        **QUICKLY,
    )
    assert answers(tmp_path / "run", earlier) == earlier


def test_correct_stops_at_another_number_unless_told_to_go_on(learnt_run, tmp_path):
    slip = sheet(tmp_path / "a.csv", {"Rest 2 days.": "Phumula ezimbili.", "Take 15 mg.": "Thatha u-150 mg."})
    with pytest.raises(
        DataError, match=r"sources:\s+\S*a\.csv, row 3: 15, 150\s+Mend.*--allow-other-numbers"
    ):
        hf_bantu.correct(learnt_run, slip, output=tmp_path / "run")
    assert not (tmp_path / "run").exists()
    options = [
        "--output",
        str(tmp_path / "run"),
        "--steps",
        "1",
        "--set",
        "threads=1",
        "--allow-other-numbers",
    ]
    assert main(["correct", str(learnt_run), str(slip), *options]) == 0
    [draft] = hf_bantu.load(tmp_path / "run").draft(["Take 15 mg."], to="zu")
    assert list(dict(draft.doubts)) == ["number"]
