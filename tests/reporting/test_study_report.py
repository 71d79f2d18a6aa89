import csv
import json
import re
import shutil
import subprocess
from html import unescape
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hf_bantu.errors import RunError
from hf_bantu.evaluation.study.runs import Run, read_study, without_paths
from hf_bantu.records.results import StageResult
from hf_bantu.reporting.pages.document import Bullets, Paragraph, Table, as_markdown
from hf_bantu.reporting.plots import drawing
from hf_bantu.reporting.study import report
from hf_bantu.reporting.study.comparisons import work_out
from hf_bantu.reporting.study.curves import Curve, curves_of, draw_panels
from hf_bantu.reporting.words import signed
from hf_bantu.scoring.counts import count
from tests import made_up
from tests.browser import browser, page  # noqa: F401
from tests.reporting.report_fixtures import MadeUpStudy, write

HOSTILE = '=<b onclick="x">$\\oops{</b> 5% & *a* | [b](c)'
LONG_NAME = "zero_shot_with_a_name_that_goes_on_and_on_for_a_whole_line_or_more"
TEXT_FILES = ("report.md", "report.html", "results.json", "table.csv", "table.tex")


def figures(study):
    """results.json, without the seconds that drawing takes."""
    return work_out(read_study(study.path, may_quote=False))[0].model_dump(by_alias=True)


def read(study, name):
    return (study.path / name).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    skipped = [{"recipe": "multilingual_b", "reason": "The data lacks en-sn.", "needs": ["en-sn", "mono:zu"]}]
    study = MadeUpStudy(tmp_path_factory.mktemp("study"), skipped=skipped)
    study.plan["data"]["sources"][0]["note"] = HOSTILE
    study.plan["data"]["monolingual"] = {"zu": {"lines": 1234, "sha256": "0"}}
    study.add("baseline", 0.4)
    study.add("transfer_related", 0.85, directions=("en-zu", "en-xh"))
    study.add("transfer_distant", 0.4, change=str.lower)
    study.add(LONG_NAME, 0.2)
    study.add("baseline_en-xh", 0.99, directions=("en-xh",))
    study.add("transfer_related-100", 0.95, recipe="transfer_related", train_size=100, seeds=[1])
    study.add("=1+1 $^$ 5%", 0.3, seeds=[1], model="owner/model", description=HOSTILE)
    write(study.folder.failure(study.add("pivot"), 1), "The loss is not finite.\n\nTraceback")
    return study, report(study.path)


def test_the_summary_names_the_winner_its_lead_and_what_is_missing(full):
    study, results = full
    assert results == json.loads(read(study, "results.json"))
    first, what, second, *others = results["summary"]
    best = results["table"]["en-zu"]["rows"][0]
    assert f"transfer_related ranks first, with BLEU {best['bleu']['mean']:.1f}" in first
    assert what == "transfer_related: A row."
    assert (
        f"baseline by {best['bleu_gain']['value']:.1f} BLEU" in second and "unlikely to be chance" in second
    )
    assert any("17 of 20 runs finished (1 failed and 2 pending)" in line for line in others)
    assert not any("One seed" in line for line in others)  # an untouched model has no seeds to differ


def test_the_table_holds_the_runs_means_and_gains_over_each_directions_baseline(full):
    _, results = full
    rows = {(name, row["row"]): row for name, table in results["table"].items() for row in table["rows"]}
    for (direction, name), row in rows.items():
        scores = [run["scores"][direction]["bleu"] for run in results["runs"] if run["row"] == name]
        assert row["bleu"]["mean"] == pytest.approx(sum(scores) / len(scores))
        assert row["bleu"]["low"] < row["bleu"]["mean"] < row["bleu"]["high"]
    gain = rows["en-xh", "transfer_related"]["bleu_gain"]
    means = [rows["en-xh", name]["bleu"]["mean"] for name in ("transfer_related", "baseline_en-xh")]
    assert gain["low"] < gain["value"] == pytest.approx(means[0] - means[1]) and gain["high"] < 0
    assert not rows["en-zu", "transfer_distant"]["bleu_gain"]["significant"]
    lowered = rows["en-zu", "transfer_distant"]
    assert lowered["bleu_lower"]["mean"] > lowered["bleu"]["mean"]
    assert results["table"]["en-zu"]["copied_source"]["bleu"] == 0


def test_every_pair_is_compared_and_corrected_within_its_question(full):
    found = [x for x in full[1]["comparisons"] if (x["direction"], x["metric"]) == ("en-zu", "bleu")]
    assert len({frozenset((lead["row"], lead["against"])) for lead in found}) == len(found) == 10
    sizes = {(lead["question"], lead["corrected_for"]) for lead in found}
    assert sizes == {("baseline", 4), ("kinship", 1), ("ranking", 5)}
    lowest = min((lead for lead in found if lead["question"] == "ranking"), key=lambda lead: lead["p"])
    assert lowest["p_holm"] / lowest["p"] == pytest.approx(5)


def test_cut_rows_are_on_the_curve_and_not_in_the_table(full):
    _, results = full
    assert [(point["row"], point["pairs"]) for point in results["by_size"]] == [
        ("transfer_related-100", 100),
        ("transfer_related", 300),
    ]
    assert "transfer_related-100" not in [row["row"] for row in results["table"]["en-zu"]["rows"]]
    assert [(group["words"], group["sentences"]) for group in results["by_length"]] == [
        ([4, 7], 24),
        ([8, 10], 16),
    ]


def test_the_page_says_what_was_not_run_and_credits_the_data(full):
    study, _ = full
    text = read(study, "report.md")
    wanted = [
        "English–chiShona pairs (en-sn) and isiZulu text",
        "opus.nlpl.eu",
        "--mono",
        "CC0-1.0",
        "A generator",
    ]
    wanted += [
        "Seed 1: failed. The loss is not finite.",
        "Seeds 2 and 3: pending",
        "Every run takes 40 steps.",
        "1,234 lines of isiZulu",
        "The 40 test pairs of en-zu",
    ]
    assert [phrase for phrase in wanted if phrase not in text] == []
    pictures = re.findall(r"\]\((plots/.*?)\)", text)
    assert len(pictures) == 6 and all((study.path / path).read_bytes()[1:4] == b"PNG" for path in pictures)


def test_names_stay_text_in_csv_and_latex(full):
    study, results = full
    rows = list(csv.DictReader(read(study, "table.csv").splitlines()))
    assert "'=1+1 $^$ 5%" in [row["row"] for row in rows]
    assert float(rows[0]["bleu"]) == pytest.approx(
        results["table"]["en-zu"]["rows"][0]["bleu"]["mean"], rel=1e-5
    )
    latex = read(study, "table.tex")
    assert r"=1+1 \$\textasciicircum{}\$ 5\% &" in latex and r"transfer\_\allowbreak{}related &" in latex
    assert latex.isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize("options", ["10pt", "11pt,a4paper,twocolumn"])
def test_the_latex_table_fits_a_paper_unscaled(full, tmp_path, options):
    table = read(full[0], "table.tex")
    packages = table.splitlines()[0].removeprefix("% Needs ")
    paper = rf"\documentclass[{options}]{{article}}{packages}\begin{{document}}{table}\end{{document}}"
    write(tmp_path / "paper.tex", paper)
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "Overfull" not in log and "too large" not in log and "resizebox" not in table
    assert r"System & BLEU & Gain & chrF & Gain \\" in table


def test_the_page_scrolls_sideways_at_no_width(full, page):  # noqa: F811
    page.goto((full[0].path / "report.html").as_uri())
    too_narrow = []
    for width in (320, 740, 768, 820, 928, 929, 1024):
        page.set_viewport_size({"width": width, "height": 700})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            too_narrow.append(width)
    assert too_narrow == []


def test_a_phone_shows_every_figure_with_its_label_and_needs_no_other_file(full, page):  # noqa: F811
    address, requested = (full[0].path / "report.html").as_uri(), []
    page.set_viewport_size({"width": 390, "height": 700})
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    cells = page.eval_on_selector_all(
        "td",
        "all => all.map(x => [x.getBoundingClientRect().right, x.scrollWidth - x.clientWidth])",
    )
    assert len(cells) > 100 and all(0 < right <= 390 and hidden <= 0 for right, hidden in cells)
    labels = page.locator("table").first.locator("tbody tr").first.locator("td")
    shown = labels.evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::before').content)")
    assert shown[:2] == ['"BLEU"', '"BLEU gain"'] and shown[-1] == '"Length ratio"'
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 6
    assert page.inner_text("body").count(HOSTILE) == 2
    assert page.locator("[onclick], script").count() == 0
    assert [url for url in requested if not url.startswith("data:")] == [address]


@pytest.mark.skipif(not shutil.which("pdftohtml"), reason="poppler's pdftohtml is not on PATH")
def test_on_a4_no_text_is_below_eight_points_or_off_the_page(full, page, tmp_path):  # noqa: F811
    page.goto((full[0].path / "report.html").as_uri())
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    command = ["pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", tmp_path / "report.pdf"]
    layout = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert min(map(int, re.findall(r'<fontspec id="\d+" size="(\d+)"', layout))) / 3 >= 8
    spans = re.findall(r'<text top="\d+" left="(\d+)" width="(\d+)"', layout)
    assert max(int(left) + int(width) for left, width in spans) / 3 < 595 - 30 and "ratio" in layout


def test_intervals_are_shown_where_intervals_are_promised(full):
    study, results = full
    text = read(study, "report.md")
    section = text[text.index("## Amount of data") : text.index("## Sentence length")]
    bleu = results["by_size"][-1]["bleu"]
    assert f"{bleu['mean']:.1f} \\[{bleu['low']:.1f}, {bleu['high']:.1f}\\]" in section
    assert "±" not in text and "erplexity" not in text


@given(st.lists(st.sampled_from([*"<>&*_`[]()|#\\!~-+=1. a\n", "amp;", "---"]), min_size=1).map("".join))
def test_any_text_stays_text_in_markdown(text):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for block, tag in ((Paragraph(text), "p"), (Bullets([text]), "li"), (Table(["a"], [[text]]), "td")):
        if text.strip():
            [shown] = re.findall(f"<{tag}>([^<]*)</{tag}>", markdown.render(as_markdown("Title", [block])))
            assert unescape(shown) == " ".join(text.split())


def test_a_study_with_no_finished_run(tmp_path):
    study = MadeUpStudy(tmp_path)
    study.plan["data"]["phrasebook"] = True
    study.add("baseline")
    results = report(tmp_path)
    assert results["runs"] == [] and "only shows the machinery" in results["summary"][0]
    assert "No run on all the data has scores" in read(study, "report.html")


def test_a_folder_that_is_no_study_is_refused(tmp_path):
    with pytest.raises(RunError, match="hf-bantu study"):
        report(tmp_path)


def test_one_seed_and_no_baseline_are_said(tmp_path):
    study = MadeUpStudy(tmp_path, count=20)
    study.add("first", 0.9, seeds=[1])
    study.add("second", 0.3, seeds=[1])
    results = report(tmp_path, sentences=False)
    summary, best = " ".join(results["summary"]), results["table"]["en-zu"]["rows"][0]
    assert "no baseline in the ranking" in summary and "One seed gives no deviation" in summary
    assert "seeds are not counted" in summary and "unlikely" not in summary
    assert (best["bleu"]["deviation"], best["bleu_gain"]) == (None, None)
    scores, differences = read(study, "report.md").split("## Differences")
    assert "\\*† " in differences and "\\* Significant" in differences and "† From one seed" in differences
    assert "star" not in scores and "Significant" not in scores  # it has no gains to mark


def test_a_tie_is_no_win_and_has_no_negative_zero(tmp_path):
    study = MadeUpStudy(tmp_path, count=20)
    for name, right in ("first", 1), ("baseline", 1), ("worse", 0.5):
        study.add(name, right, seeds=[1])
    study.plan["rows"].reverse()
    write(tmp_path / "study.json", study.plan)
    summary = report(tmp_path, sentences=False)["summary"]
    assert "baseline and first tie, with BLEU 100.0 over 20 test sentences" in summary[0]
    everything = "".join(read(study, name) for name in TEXT_FILES)
    assert "ranks first" not in everything and not re.search(r"[-−+]\$?0\.0\b", everything)
    assert [signed(value) for value in (-0.04, 0.04, -0.06)] == ["0.0", "0.0", "−0.1"]


def test_a_sentence_whose_reference_is_its_source_is_never_a_sample(tmp_path):
    study = MadeUpStudy(tmp_path, count=20)
    test = study.test_set("en-zu")
    test["target"][2:] = [f"{source.upper()}." for source in test["source"][2:]]
    study.add("baseline", 0.2, seeds=[1])
    study.add("other", 1, seeds=[1])
    report(tmp_path)
    text = read(study, "report.md")
    assert [source for source in test["source"] if source in text] == test["source"][:2]


def test_equal_rows_could_be_chance(tmp_path):
    study = MadeUpStudy(tmp_path, count=20)
    study.add("baseline", 0.6)
    study.add("other", 0.6)
    assert "which could be chance" in " ".join(figures(study)["summary"])


def test_disagreeing_metrics_and_odd_lengths_are_said(tmp_path):
    study = MadeUpStudy(tmp_path, count=20)
    study.add("baseline", 0.7, seeds=[1])
    study.add("wordy", 1, seeds=[1], change=lambda line: f"{line} {line}")
    study.add("curt", 1, seeds=[1], change=lambda line: line[:3])
    summary = " ".join(figures(study)["summary"])
    assert "disagree on the winner: by chrF it is wordy" in summary
    assert re.search(r"far longer .* wordy \(2.00 times\)", summary) and re.search(
        r"far shorter .* curt", summary
    )


def test_a_damaged_run_is_named_and_never_scored_out_of_line(tmp_path):
    study = MadeUpStudy(tmp_path, count=20)
    row = study.add("baseline", 0.7, change=lambda line: f"{line}\u2028\x85")
    write(study.folder.run(row, 1) / "translations/test.en-zu.zu", "one line\n")
    write(study.folder.run(row, 2) / "results.json", "{")
    results = figures(study)
    assert [run["seed"] for run in results["runs"]] == [3]
    assert [run["state"] for run in results["unfinished"]] == ["unreadable"] * 2
    assert "1 lines for 20 test sentences" in results["unfinished"][0]["reason"]


def test_only_new_translations_are_counted_again(tmp_path, monkeypatch):
    study, counted = MadeUpStudy(tmp_path, count=20), []
    study.add("baseline", 0.5, seeds=[1])
    before = figures(study)
    monkeypatch.setattr(
        "hf_bantu.evaluation.comparison.ranking.count", lambda *a, **k: counted.append(1) or count(*a, **k)
    )
    assert (figures(study), counted) == (before, [])
    study.plan["rows"].clear()
    study.add("baseline", 1, seeds=[1])
    assert figures(study)["table"]["en-zu"]["rows"][0]["bleu_lower"]["mean"] == pytest.approx(100)
    assert counted == [1]


def test_a_row_that_was_still_improving_is_marked_and_gets_no_verdict(tmp_path):
    study = MadeUpStudy(tmp_path, count=20)
    study.add("baseline", 0.3, stages=[{"kind": "train", "still_improving": True}, {"kind": "train"}])
    study.add("transfer_related", 0.95)
    study.add("pivot", 0.4)
    results = report(tmp_path, sentences=False)
    _, _, over_baseline, over_second, improving, *_ = results["summary"]
    assert "no verdict: baseline had not stopped improving" in over_baseline
    assert "unlikely to be chance" in over_second and "stopped: baseline." in improving
    text = read(study, "report.md")
    scores = text[: text.index("In brackets")]
    assert "| baseline ‡ |" in scores and "transfer_related ‡" not in scores and "\\*" not in scores
    rows = csv.DictReader(read(study, "table.csv").splitlines())
    assert [row["row"] for row in rows if row["still_improving"] == "True"] == ["baseline"]


def test_a_childs_curve_goes_on_from_its_parents():
    def stage(direction, steps):
        curve = [{"step": x, "dev": {direction: {"bits_per_character": 1 / x}}} for x in (10, steps)]
        return StageResult(kind="train", steps=steps, curve=curve)

    results = SimpleNamespace(stages=[stage("en-xh", 40), StageResult(kind="generate"), stage("en-zu", 20)])
    planned = [SimpleNamespace(start_from=parent) for parent in (None, None, 1)]
    manifest = SimpleNamespace(request=SimpleNamespace(stages=planned))
    assert list(curves_of(Run(1, None, results, manifest, {}), "en-zu", False)) == [
        ("en-xh", [10, 40], [0.1, 0.025], None),
        ("en-zu", [50, 60], [0.1, 0.05], 40),
    ]


def test_panels_show_a_single_evaluation_one_colour_a_direction_and_whole_names():
    by_row = {
        "transfer_distant": [Curve("en-sn", [5, 10], [3, 2], None), Curve("en-zu", [12], [2.5], 10)],
        LONG_NAME: [Curve("en-xh", [5, 10], [3, 2], None), Curve("xh-zu", [5, 10], [2, 1], None)],
        "later": [Curve("xh-zu", [5, 10], [2, 1], None)],
    }
    with drawing():
        pictures = [
            draw_panels(by_row, x, "en-zu", None) for x in (["transfer_distant", LONG_NAME], ["later"])
        ]
        pictures[0].draw_without_rendering()
    lines = [line for figure in pictures for axes in figure.axes for line in axes.lines]
    colours = {(line.get_label(), line.get_color()) for line in lines if len(line.get_label()) == 5}
    assert len(colours) == len({colour for _, colour in colours}) == 4
    [single] = [line for line in lines if len(line.get_xdata()) == 1]
    assert single.get_marker() == "o"
    title = pictures[0].axes[1]._left_title
    assert title.get_text().replace("\n", "") == LONG_NAME
    assert title.get_window_extent().x1 <= pictures[0].bbox.x1


def test_a_real_run_with_sentences_then_without_then_without_weights(tmp_path, learnt_run, made_up_corpus):
    study = MadeUpStudy(tmp_path, set={"embeddings": f"{tmp_path}/my files/vectors.txt"})
    test = {
        side: made_up.lines(made_up_corpus, "test", "en-zu", x)
        for side, x in (("source", "en"), ("target", "zu"))
    }
    run = shutil.copytree(learnt_run, study.folder.run(study.add("multilingual_a", seeds=[1]), 1))
    results = json.loads((run / "results.json").read_text())
    write(run / "results.json", {**results, "scores": {"en-zu": results["scores"]["en-zu"]}})
    write(tmp_path / "test/en-zu.json", test)
    write(study.folder.failure(study.add("pivot"), 1), f"Cannot read {test['source'][0]} in {tmp_path}")
    aligned = tmp_path / "plots/alignment-1.png"

    report(tmp_path)
    assert any(line in read(study, "report.html") for line in test["target"])
    assert (tmp_path / "plots/curves-1.png").exists()
    of_the_corpus = aligned.read_bytes()

    report(tmp_path, sentences=False)
    everything = "".join(read(study, name) for name in TEXT_FILES)
    assert [text for text in (*test["source"], str(tmp_path), "my files") if text in everything] == []
    assert "model-written" in everything and aligned.read_bytes() != of_the_corpus

    shutil.rmtree(tmp_path / "cache")
    (run / "model.safetensors").unlink()
    report(tmp_path, sentences=False)
    assert "could not be opened" in read(study, "report.md") and not aligned.exists()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("/home/a b/model", "model"),
        ("No file ~/data/zu.txt, nor 'C:\\Users\\a\\zu.txt'.", "No file zu.txt, nor 'zu.txt'."),
        ("https://example.org/a/b, owner/model, 70/15/15, a / b",) * 2,
    ],
)
def test_local_paths_are_cut_to_their_last_name(text, kept):
    assert without_paths({"a": [text, 1]}) == {"a": [kept, 1]}


def test_a_row_of_release_0_2_that_mostly_copied_its_source_is_not_ranked(tmp_path):
    study = MadeUpStudy(tmp_path)
    study.add("baseline", 0.5)
    row = study.add("silent", 0.9, seeds=[1])
    results = json.loads((path := study.folder.run(row, 1) / "results.json").read_bytes())
    results["scores"]["en-zu"] |= {"sentences": 40, "edits": {"empty_replaced": 30}}
    write(path, {**results, "format_version": 2})
    found = report(tmp_path, sentences=False)
    assert [standing["row"] for standing in found["table"]["en-zu"]["rows"]] == ["baseline"]
    assert any(line.startswith("Not ranked: silent") for line in found["summary"])
