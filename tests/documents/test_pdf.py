import logging
import textwrap
from itertools import chain
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_bantu.documents import translate_file
from hf_bantu.documents.pdf import pages, read_pdf
from hf_bantu.errors import DataError, SettingsError
from tests.documents.pdfs import PICTURE, column, pdf, text
from tests.pretending import pretend

WATER = (
    "Boil all the water that you take from the river before you give it to a child, and keep it in a clean "
    "pot with a lid, away from the animals and out of the sun, for no more than two days after that."
)
HANDS = (
    "Wash your hands with soap before you cook and after you have cleaned the baby, and then dry them on a "
    "cloth that nobody else in the house has used since it was last washed in hot water."
)


def read(*drawn):
    return [paragraph.text for paragraph in read_pdf(pdf(*drawn), "a.pdf")]


@settings(max_examples=30)
@given(width=st.integers(24, 36), height=st.integers(4, 12), across=st.booleans())
def test_paragraphs_come_back_whatever_the_columns_and_pages(width, height, across):
    lines = [*textwrap.wrap(WATER, width), *textwrap.wrap(HANDS, width, initial_indent="  ")]
    columns = [
        column(*lines[start : start + height], x=60 + 250 * (number % 2))
        for number, start in enumerate(range(0, len(lines), height))
    ]
    drawn = []
    for number, start in enumerate(range(0, len(columns), 2), 1):
        left, right, *_ = [*columns[start : start + 2], []]
        # Some programs draw the first line of each column, then the second, and so on.
        body = chain(*zip(left, right, strict=True)) if across and len(left) == len(right) else left + right
        drawn.append([text(f"- {number} -", 290, 40), *body])
    assert read(*drawn) == [WATER, HANDS]


def test_running_heads_go_and_a_chapter_s_heading_stays(caplog):
    caplog.set_level(logging.INFO)
    drawn = [
        [
            text(head, y=810, size=8),
            text(f"Chapter {number}", y=760, size=18),
            *column(*textwrap.wrap(WATER, 70)),
            text(f"Health guide | Page {number}", y=40, size=8),
        ]
        for number, head in enumerate(["Clean water"] * 3 + ["Only here"], 1)
    ]
    assert read(*drawn) == [part for number in (1, 2, 3, 4) for part in (f"Chapter {number}", WATER)]
    assert "leaving out 8 running heads" in caplog.text


def test_lines_that_differ_only_in_a_number_may_be_text():
    lessons = [[text(f"Lesson {number}", y=780, bold=True), text("Rest.")] for number in (1, 2)]
    assert read(*lessons) == ["Lesson 1", "Rest.", "Lesson 2", "Rest."]
    assert read([text("Take 1 pill.", y=780)], [text("Take 2 pill.", y=780)]) == [
        "Take 1 pill.",
        "Take 2 pill.",
    ]


def test_a_title_comes_before_its_columns_and_wide_text_after_them():
    wide = column("Hands", y=560, bold=True) + column(*textwrap.wrap(HANDS, 78), y=545)
    lines = textwrap.wrap(WATER, 30)
    columns = column(*lines[4:], x=300) + column(*lines[:4])
    title = text("Safe water for every home", y=730, size=20)
    assert read([*wide, *columns, title]) == ["Safe water for every home", WATER, "Hands", HANDS]


def test_the_stretched_lines_of_a_narrow_column_are_no_table():
    stretched = [text("the", y=688), text("river", 150, 688), text("water", y=676), text("for", 162, 676)]
    drawn = [text("You should boil all", y=700, x=66), *stretched, text("one minute.", y=664)]
    assert read(drawn) == ["You should boil all the river water for one minute."]


def test_a_paragraph_goes_on_after_a_footnote():
    lines = textwrap.wrap(WATER, 60)
    note = text("1 Or use five drops of bleach.", y=200, size=7)
    assert read([*column(*lines[:2]), note], column(*lines[2:])) == ["1 Or use five drops of bleach.", WATER]


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("govern-", "ment", "government"),
        ("long-", "term", "long-term"),
        ("e-", "Afrika", "e-Afrika"),
        ("ngo-", "2027", "ngo-2027"),
        ("i-", "imeyili", "i-imeyili"),
    ],
)
def test_only_a_split_word_loses_its_hyphen(end, start, expected):
    first = "The long-term plan was made by the"
    assert read(column(f"{first} {end}", f"{start} today.")) == [f"{first} {expected} today."]


def test_items_cells_powers_and_a_large_first_letter():
    items = column("(a)", "", "(b)") + column(
        "boil the water for one minute, and", "cool it;", "cover it.", x=90
    )
    rows = [("Age", "Dose"), ("Baby", "half a cup"), ("Child", "one cup")]
    table = [
        text(cell, 60 + 90 * at, 600 - 14 * row)
        for row, cells in enumerate(rows)
        for at, cell in enumerate(cells)
    ]
    power = [text("About 10", y=500), text("3", 108, 504, 6), text(" germs.", 112, 500)]
    capital = [text("W", y=388, size=30), *column("ater from a river may carry", "germs.", x=80, y=400)]
    assert read(items + table + power + capital) == [
        "(a) boil the water for one minute, and cool it;",
        "(b) cover it.",
        *map("\t".join, rows),
        "About 10³ germs.",
        "Water from a river may carry germs.",
    ]


@pytest.fixture
def leaflet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    body = column(*textwrap.wrap(WATER, 70)) + column("• Use a *lid*", "1. Rest", y=600)
    Path("a.pdf").write_bytes(pdf([text("Water", y=740, size=20), text("At home", y=715, bold=True), *body]))
    return lambda output: translate_file(pretend(str.upper), "a.pdf", output, to="zu")


def test_a_draft_has_the_headings_and_paragraphs(leaflet):
    for name in ("b.docx", "b.md", "b.txt"):
        leaflet(name)
    assert [(paragraph.style.name, paragraph.text) for paragraph in docx.Document("b.docx").paragraphs] == [
        ("Heading 1", "WATER"),
        ("Heading 2", "AT HOME"),
        ("Normal", WATER.upper()),
        ("List Bullet", "USE A *LID*"),
        ("Normal", "1. REST"),
    ]
    assert (
        Path("b.md").read_text()
        == f"# WATER\n\n## AT HOME\n\n{WATER.upper()}\n\n- USE A \\*LID\\*\n\n1\\. REST\n"
    )
    assert (
        Path("b.txt").read_text("utf-8")
        == f"WATER\n\nAT HOME\n\n{WATER.upper()}\n\n• USE A *LID*\n\n1. REST\n"
    )


@pytest.mark.parametrize("output", ["b.pdf", "b.html"])
def test_other_outputs_are_refused(leaflet, output):
    with pytest.raises(SettingsError, match=r"\.docx \.md \.txt"):
        leaflet(output)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf([PICTURE, text("Scanned by an app", y=20)]), "no text, so it is probably a scan"),
        (pdf(column("Secret"), locked=True), "is locked"),
        (b"<html>Not found</html>", "is not a PDF, or is damaged"),
        (b"", "is not a PDF, or is damaged"),
        (pdf(*[[]] * (pages.MAX_PAGES + 1)), "1,001 pages, and the limit is 1,000"),
    ],
    ids=["scan", "locked", "another kind", "empty", "too long"],
)
def test_a_file_that_cannot_be_read_says_why(content, message):
    with pytest.raises(DataError, match=message):
        read_pdf(content, "a.pdf")


def test_a_scanned_page_among_others_is_named(caplog):
    assert read(column("Go."), [PICTURE], []) == ["Go."]
    assert "may be scans and are left out: 2." in caplog.text
