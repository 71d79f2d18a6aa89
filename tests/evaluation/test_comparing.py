import json

import pytest
from openpyxl import load_workbook

import hf_bantu
from hf_bantu.cli import main
from hf_bantu.evaluation.outside import find_systems
from hf_bantu.translation.engines.engine import Translation
from hf_bantu.translation.engines.transformers_engine import TransformersEngine
from tests import made_up
from tests.reporting.report_fixtures import sentences, write


def files(folder, **texts):
    for name, lines in texts.items():
        write(folder / f"{name}.txt", "".join(f"{line}\n" for line in lines))
    return [folder / f"{name}.txt" for name in texts]


def test_published_outputs_get_their_known_scores_and_differ(shared, tmp_path, capsys):
    outputs = [str(shared / f"formats/{name}_en_zul_news.txt") for name in ("byt5", "m2m100")]
    test = shared / "corpora/mixed/test/mafand.en-zu"
    options = ["--src", f"{test}.en", "--ref", f"{test}.zu", "--pair", "en-zu", "--output", str(tmp_path)]
    assert main(["compare", *outputs, *options, "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["table"]["en-zu"]["rows"]
    scores = [[round(row[name]["mean"], 2) for name in ("bleu", "chrf", "chrf++")] for row in rows]
    assert scores == [[16.62, 51.17, 45.77], [10.19, 40.29, 35.63]]
    assert rows[0]["bleu_gain"]["significant"] and rows[0]["off_target"]["mean"] < 0.05
    assert "## Sentence length" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_the_report_shows_the_widest_gap_reads_ratings_and_can_do_without_sentences(tmp_path):
    sources, references = sentences("en", 12), sentences("zu", 12)
    src, first, second = files(tmp_path, src=sources, first=references, second=references[::-1])
    spoilt = [*references[:5], "Nothing like it at all", *references[6:]]
    output = tmp_path / "out"
    results = hf_bantu.compare(
        {"spoilt": spoilt, "whole": first}, src=src, ref=[first, second], output=output
    )
    table = results["table"]["en-zu"]
    assert table["baseline"] == "spoilt"
    assert table["rows"][1]["bleu"]["mean"] == pytest.approx(
        hf_bantu.score(spoilt, [references, references[::-1]])["bleu"]
    )
    page = (output / "report.md").read_text(encoding="utf-8")
    assert f"| Source, line 6 | {sources[5]} |" in page and page.count("Source, line") == 1

    workbook = load_workbook(output / "ratings/sheet.xlsx")
    for row in workbook["Ratings"].iter_rows(min_row=2):
        row[3].value = row[4].value = 1 if row[2].value == spoilt[5] else 5
    workbook.save(output / "ratings/mine.xlsx")
    rated = hf_bantu.report(output, sentences=False)["ratings"]["rows"]
    assert (rated[-1]["row"], rated[-1]["meaning"]["mean"]) == ("spoilt", pytest.approx(56 / 12))
    public = "".join((output / name).read_text("utf-8") for name in ("report.html", "results.json"))
    assert [text for text in (*sources, *references, str(tmp_path)) if text in public] == []
    with pytest.raises(hf_bantu.HfBantuError, match="on another test set"):
        hf_bantu.compare([first], src=src, ref=second, output=output)


def test_what_one_system_was_trained_on_is_left_out_for_all(learnt_run, made_up_corpus, tmp_path):
    sides = {
        side: made_up.lines(made_up_corpus, "train", "en-zu", side)[:4]
        + made_up.lines(made_up_corpus, "dev", "en-zu", side)
        for side in ("en", "zu")
    }
    src, ref, service = files(tmp_path, **sides, service=["no"] * 4 + sides["zu"][4:])
    results = hf_bantu.compare([learnt_run, service], src=src, ref=ref, output=tmp_path / "out")
    table = results["table"]["en-zu"]
    rows = {row["row"]: row for row in table["rows"]}
    assert (table["sentences"], table["left_out"], rows["run"]["seen_in_training"]) == (20, 4, 4)
    assert rows["service"]["chrf"]["mean"] == 100 > rows["service"]["whole_set"]["chrf"]
    assert "may be in the training text of service:" in " ".join(results["summary"])
    assert "BLEU, whole set" in (tmp_path / "out/report.md").read_text(encoding="utf-8")


def test_systems_get_the_shortest_names_that_differ(tmp_path):
    paths = [*files(tmp_path / "a", out=["x"], own=["x"]), *files(tmp_path / "b", out=["x"])]
    found = find_systems([*paths, "facebook/nllb-200", f"Last year={paths[0]}"])
    assert [system.name for system in found] == ["a-out.txt", "own", "b-out.txt", "nllb-200", "Last year"]


@pytest.mark.parametrize(
    ("systems", "options", "message"),
    [
        (["short.txt"], {}, "short.txt has 1 lines for 2 test sentences"),
        (["absent.txt"], {}, "no file or folder absent.txt"),
        (["ref.txt", "ref.txt"], {}, "Two systems are called"),
        (["../up=ref.txt"], {}, "cannot name a system"),
        (["ref.txt"], {"ref": "short.txt"}, "short.txt has 1 lines and src.txt has 2"),
        (["ref.txt"], {"ref": ()}, "--src and --ref"),
        (["ref.txt"], {"output": "."}, "not a comparison's"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(tmp_path, monkeypatch, systems, options, message):
    monkeypatch.chdir(tmp_path)
    given = files(tmp_path, src=["a", "b"], ref=["c", "d"], short=["c"])
    with pytest.raises(hf_bantu.HfBantuError, match=message):
        hf_bantu.compare(systems, **{"src": "src.txt", "ref": "ref.txt", **options})
    assert set(tmp_path.iterdir()) == set(given)


def test_a_model_that_writes_nothing_is_marked_and_not_ranked(
    learnt_run, made_up_corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        TransformersEngine, "translate", lambda _, texts, *__: [Translation("", 0)] * len(texts)
    )
    scores = hf_bantu.evaluate(learnt_run, data=made_up_corpus, pair="en-zu")["en-zu"]
    assert scores["fallback"] == 1 and "not ranked" in scores["notes"]["bleu"]
    results = hf_bantu.compare(
        {"silent": learnt_run, "poor": ["k"] * 20}, data=made_up_corpus, output=tmp_path
    )
    ranking = results["table"]["en-zu"]
    assert ([row["row"] for row in ranking["rows"]], ranking["unranked"]) == (["poor"], ["silent"])
    assert "| silent (not ranked) |" in (tmp_path / "report.md").read_text(encoding="utf-8")
