import csv
import json
import zipfile

import pytest
from openpyxl import Workbook, load_workbook

from hf_bantu.errors import RunError
from hf_bantu.evaluation.study.runs import read_study
from hf_bantu.reporting.ratings.reading import read_ratings
from hf_bantu.reporting.ratings.writing import write_sheet
from hf_bantu.reporting.study import report
from hf_bantu.reporting.study.comparisons import compare_rows
from tests.reporting.report_fixtures import MadeUpStudy, write

MARKS = {"good": 4, "poor": 2, "late": 3}


@pytest.fixture
def study(tmp_path):
    study = MadeUpStudy(tmp_path, count=8)
    for name in ("good", "poor"):
        add(study, name)
    assert offer(study) == "ratings/sheet.xlsx"
    return study


def add(study, name, seeds=(1,)):
    """Its outputs end in the mark that they deserve."""
    study.add(name, 1, seeds=seeds, change=lambda line: f"{line} é{MARKS[name]}")


def offer(study):
    return write_sheet(study.path, compare_rows(read_study(study.path, may_quote=True), "en-zu"))


def collect(study, sentences=True):
    found = read_ratings(study.path, may_quote=sentences).model_dump()
    return {rated["row"]: rated["meaning"]["mean"] for rated in found["rows"]}, found


def lines(study, name="sheet.xlsx"):
    return [list(row) for row in load_workbook(study.path / "ratings" / name)["Ratings"].values]


def rated(study, name="sheet.xlsx"):
    header, *rows = lines(study, name)
    return header, [[*row[:3], int(row[2][-1]) if row[2][-1].isdigit() else 5, 3, None] for row in rows]


def save(study, name, rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(study.path / "ratings" / name)


def test_the_sheet_is_blind_and_shuffled(study):
    with zipfile.ZipFile(study.path / "ratings/sheet.xlsx") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"good" not in content.replace(b"good language", b"") and b"poor" not in content
    order = [row[3] for row in rated(study)[1]]
    assert len(order) == 24 and len({tuple(order[at : at + 3]) for at in range(0, 24, 3)}) > 2


def test_sentences_stay_text(tmp_path):
    study, texts = MadeUpStudy(tmp_path), ["=1+1", "#N/A", "007", "+a\x07b", "@x", "TRUE"]
    study.tests["en-zu"] = {"source": texts, "target": texts}
    study.add("baseline", 1, seeds=[1])
    offer(study)
    workbook = load_workbook(tmp_path / "ratings/sheet.xlsx")
    cells = [cell for row in workbook["Ratings"]["B2:C7"] for cell in row]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {cell.value for cell in cells} == {text.replace("\x07", " ") for text in texts}
    for row in range(2, 8):
        workbook["Ratings"][f"D{row}"] = 4
    workbook.save(tmp_path / "ratings/sheet.xlsx")
    means, found = collect(study)
    assert means == {"baseline": 4, "the reference": 4} and found["rows"][0]["meaning"]["sentences"] == 6


def test_several_raters_who_sort_move_columns_and_save_as_csv(study):
    header, rows = rated(study)
    by_mark = sorted(rows, key=lambda row: row[3])
    save(study, "one.xlsx", [["My marks"], [], *(row[::-1] for row in [header, *by_mark])])
    with (study.path / "ratings/two.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *([*x[:3], f" {x[3] - 1},0", 3] for x in rows)])
    write(study.path / "ratings/~$one.xlsx", "Excel's lock")
    found = report(study.path, sentences=False)["ratings"]
    means = [
        (rated["row"], rated["meaning"]["mean"], rated["meaning"]["sentences"]) for rated in found["rows"]
    ]
    assert means == [("the reference", 4.5, 8), ("good", 3.5, 8), ("poor", 1.5, 8)]
    assert (found["files"], found["problems"]) == (2, [])
    assert "| good | 3.5 ± 0.0 | 8 | 3.0 ± 0.0 | 8 |" in (study.path / "report.md").read_text("utf-8")


def test_bad_marks_are_named_and_the_rest_counted(study):
    header, rows = rated(study)
    rows[0][3], rows[1][3], rows[2][4] = "kuhle", 7, None
    rows[3][0], rows[4][2], rows[5][3:5] = "R0", rows[6][2], [None, None]
    save(study, "one.xlsx", [header, *rows, [*rows[7][:3], 1, 1]])
    write(study.path / "ratings/two.xlsx", "not a workbook")
    write(study.path / "ratings/two.ods", "")
    means, found = collect(study)
    assert means == {"the reference": 5, "good": 4, "poor": 2}
    wanted = [
        "row 2: Meaning is “kuhle”",
        "row 3: Meaning is “7”",
        "row 4: Fluency is blank",
        "row 5: its ID",
    ]
    wanted += [
        "row 6: its text",
        "row 26: it repeats",
        "1 not rated (row 7)",
        "two.ods: it is not",
        "two.xlsx: it cannot",
    ]
    assert all(part in problem for part, problem in zip(wanted, found["problems"], strict=True))
    assert "kuhle" not in json.dumps(collect(study, sentences=False))


def test_a_rated_sheet_is_never_overwritten_and_later_runs_get_their_own(study):
    header, rows = rated(study)
    save(study, "sheet.xlsx", [header, *rows])
    before = (study.path / "ratings/sheet.xlsx").read_bytes()
    assert offer(study) is None
    add(study, "late")
    assert offer(study) == "ratings/sheet-2.xlsx"
    assert (study.path / "ratings/sheet.xlsx").read_bytes() == before
    header, rows = rated(study, "sheet-2.xlsx")
    assert [row[3] for row in rows] == [3] * 8
    save(study, "sheet-2.xlsx", [header, *rows])
    assert collect(study)[0] == {"the reference": 5, **MARKS}


def test_a_copy_sent_out_earlier_still_counts_when_the_blank_sheet_has_grown(study):
    header, rows = rated(study)
    add(study, "late")
    assert offer(study) == "ratings/sheet.xlsx" and len(lines(study)) == 33
    save(study, "returned.xlsx", [header, *rows])
    assert collect(study)[0] == {"the reference": 5, "good": 4, "poor": 2}


def test_a_damaged_key_is_explained_and_can_be_made_anew(study):
    header, rows = rated(study)
    save(study, "one.xlsx", [header, *rows])
    write(study.path / "rating-key.json", "{")
    with pytest.raises(RunError, match="Delete it"):
        offer(study)
    (study.path / "rating-key.json").unlink()
    offer(study)
    assert collect(study)[0]["good"] == 4
