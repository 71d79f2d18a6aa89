import io
import shutil
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from openpyxl.comments import Comment

import hf_bantu.loading
from hf_bantu.cli import main
from hf_bantu.documents import read_paragraphs, translate_file
from tests.documents.test_markup_formats import NOTES, PAGE
from tests.documents.test_subtitles import SRT, VTT
from tests.documents.test_word import CASES, outline, text, with_paragraph
from tests.pretending import pretend


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def translate(monkeypatch):
    """The command, with a model that puts "zu" before a sentence, and says nothing for "silent"."""
    translator = pretend(lambda text: "" if "silent" in text else f"zu {text}")
    monkeypatch.setattr(hf_bantu.loading, "load", lambda *_, **__: translator)
    return lambda options: main(["translate", "model", "--to", "zu", *options.split()])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b"- Take 5 ml.\n\n\tThen rest. Drink water.\n"),
        ("a.html", PAGE.encode()),
        ("a.md", NOTES.encode()),
        ("a.srt", SRT.encode()),
        ("a.vtt", VTT.encode()),
        *(("a.docx", content) for content, _, _ in CASES.values()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_that_changes_nothing_gives_the_same_file(name, content):
    content = content if isinstance(content, bytes) else with_paragraph(*content)
    Path(name).write_bytes(content)
    translate_file(pretend(str), name, f"zu-{name}", to="zu")
    assert Path(f"zu-{name}").read_bytes() == content


@pytest.mark.parametrize("look", ["strike", "smallCaps"])
def test_formatting_inside_a_number_stays_on_its_digits(look):
    Path("a.docx").write_bytes(with_paragraph(text("take "), text("10", f"<w:{look}/>"), text("5 now")))
    translate_file(pretend(lambda text: " ".join(text.split()[::-1])), "a.docx", "b.docx", to="zu")
    assert outline(docx.Document("b.docx").paragraphs[0]._p) == f"now {look}(10)5 take"


def test_a_document_s_text_can_be_read():
    Path("a.md").write_text("# Water\n\nBoil **it**\nfirst.\n\n```\ncode\n```\n")
    assert read_paragraphs("a.md") == ["Water", "Boil it first."]


def sheet_rows():
    return list(openpyxl.load_workbook(io.BytesIO(Path("review.xlsx").read_bytes())).active.values)


def test_a_review_sheet_is_corrected_and_becomes_the_memory(translate, capsys):
    Path("a.md").write_text("Boil **the** water.\n\nBe silent now.\n\nBoil the water.\n\n=SUM of it\n")
    command = "--input a.md --output b.md --review review.xlsx"
    assert translate(command) == translate(command) == 0
    header, first, *others = sheet_rows()
    assert header == ("Source (en)", "Draft (zu)", "Correction (zu)", "Why it may be wrong", "No.")
    assert (first[0], first[2], first[4]) == ("Be silent now.", None, 2) and "nothing" in first[3]
    assert sorted(row[0] for row in others) == ["=SUM of it", "Boil the water."]
    assert ("Boil the water.", "zu Boil the water.") in [row[:2] for row in others]
    workbook = openpyxl.load_workbook("review.xlsx")
    assert not any(cell.data_type == "f" for row in workbook.active for cell in row)
    workbook.active["C2"] = "Thula manje."
    workbook.save("review.xlsx")

    assert translate(command) == 1
    assert "holds corrections" in capsys.readouterr().err and sheet_rows()[1][2] == "Thula manje."
    assert translate("--input a.md --output b.md --memory review.xlsx") == 0
    assert Path("b.md").read_text().split("\n\n")[1:3] == ["Thula manje.", "zu Boil the water."]


def test_a_review_row_is_tall_enough_for_its_sentence_and_can_still_grow(translate):
    Path("a.txt").write_text("Boil the water and " * 9 + "rest.\n")
    assert translate("--input a.txt --review review.xlsx") == 0
    assert openpyxl.load_workbook("review.xlsx").active.row_dimensions[2].height >= 4 * 15
    assert b"customHeight" not in zipfile.ZipFile("review.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_glossary_s_term_is_used(translate, capsys):
    Path("terms.csv").write_text("English,isiZulu\nclinic,umtholampilo\n")
    Path("a.txt").write_text("the clinic is open\n")
    assert translate("--input a.txt --glossary terms.csv") == 0
    assert "umtholampilo" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--input a.json --output b.json", "Save it as one of these: .txt .docx"),
        ("--input a.srt --output b.vtt", "give .srt files"),
        ("--input a.xlsx", "give .xlsx files"),
        ("--input a.srt --column 2", "is no table"),
        ("--input a.srt --review b.csv", "ending in .xlsx"),
        ("--input a.srt --review a.xlsx", "other work"),
        ("--input a.xlsx --output b.xlsx --review a.xlsx", "is the input"),
        ("--input a.xlsx --output b.xlsx --review b.xlsx", "Give two names"),
        ("--input a.csv --output b.csv --memory b.csv", "is approved text"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(translate, capsys, options, message):
    names = {"a.json", "a.srt", "a.xlsx", "a.csv"}
    for name in names:
        Path(name).write_text("mine")
    assert translate(options) == 1
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in Path().iterdir()} == dict.fromkeys(names, "mine")


def test_an_edited_draft_is_kept_and_an_unchanged_one_is_not(translate, capsys):
    Path("a.txt").write_text("Go.\n")
    command = "--input a.txt --output b.txt --review review.xlsx"
    assert translate(command) == translate(command) == 0
    assert not list(Path().glob("*.old-*"))
    for number in (1, 2):
        Path("b.txt").write_text(f"Edit {number}")
        assert translate(command) == 0
        assert f"kept as {Path(f'b.old-{number}.txt').resolve()}" in capsys.readouterr().err
    assert [Path(f"b{end}.txt").read_text() for end in (".old-1", ".old-2", "")] == [
        "Edit 1",
        "Edit 2",
        "zu Go.\n",
    ]


def test_a_reviewer_s_sheet_is_kept_if_it_has_only_comments_or_is_named_by_output(translate):
    Path("a.txt").write_text("Go.\n")
    assert translate("--input a.txt --review review.xlsx") == 0
    workbook = openpyxl.load_workbook("review.xlsx")
    workbook.active["B2"].comment = Comment("Too blunt.", "A reviewer")
    for number, command in enumerate(
        ("--input a.txt --review review.xlsx", "--input a.xlsx --output review.xlsx"), 1
    ):
        workbook.save("a.xlsx")
        shutil.copy("a.xlsx", "review.xlsx")
        assert translate(command) == 0
        assert Path(f"review.old-{number}.xlsx").read_bytes() == Path("a.xlsx").read_bytes()


def test_files_saved_while_the_translation_ran_are_kept():
    def model(text):
        for name in ("b.txt", "review.xlsx"):
            Path(name).write_text("saved meanwhile")
        return text

    Path("a.txt").write_text("Go.\n")
    translate_file(pretend(model), "a.txt", "b.txt", to="zu", review="review.xlsx")
    assert Path("b.old-1.txt").read_text() == Path("review.old-1.xlsx").read_text() == "saved meanwhile"
