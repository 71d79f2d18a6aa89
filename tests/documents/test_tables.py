import io
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from hf_bantu.errors import DataError
from tests.documents.stand_ins import run, says


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ('id,English\n007,"a, b"\n8,\n', None, 'id,English,Draft (zu)\n007,"a, b","A, B"\n8,,\n'),
        ("\ufeffEN;n\r\na, b;1,5\r\n\r\nc", None, '\ufeffEN;n;Draft (zu)\r\na, b;1,5;"A, B"\r\n\r\nc;;C'),
        ("Leaflet\n\nid\ten\n1\ta\n", None, "Leaflet\n\nid\ten\tDraft (zu)\n1\ta\tA\n"),
        ('id\ten\n1\t"a" b\n', None, 'id\ten\tDraft (zu)\n1\t"a" b\t"""A"" B"\n'),
        ('Text,n\r\n"a\nb",1\r\n', "text", 'Text,n,Draft (zu)\r\n"a\nb",1,"A\nB"\r\n'),
        ("1,a\n2,b\n", "2", "1,a,A\n2,b,B\n"),
        ("English\na\n", None, "English,Draft (zu)\na,A\n"),
    ],
)
def test_a_column_is_added_and_the_rest_stays(text, column, expected):
    assert run("a.csv", text, column=column) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text\n1,a\n", "no column named for English. It starts with: 'id', 'text'. Give --column"),
        ("en,English\na,b\n", "the columns 'en' and 'English'"),
        ("id,en\n1,a, b\n2,c\n", "line 2: 3 cells where the first row has 2"),
        ('id,en\n0,"x, y"\n1,"a\n2,b\n', "line 3"),
        ("", "It starts with: nothing"),
    ],
)
def test_an_unclear_table_is_refused(text, message):
    with pytest.raises(DataError, match=message):
        run("a.csv", text)


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(A1)"])
def test_a_translation_is_no_formula_in_csv(formula):
    assert run("a.csv", "en\nhello\n", says(formula)).endswith(f"hello,'{formula}\n")


def test_a_workbook_gains_a_column_of_text_and_loses_nothing():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in (["Leaflet"], [], ["n", "English", "sum"], [1, "one\nline", "=A4+1"], [2, 5], [3, "two"]):
        sheet.append(row)
    sheet["B4"].font = sheet["D4"].font = sheet["XFD6"].font = Font(bold=True)
    sheet.column_dimensions["B"].width = 60
    (chart := BarChart()).add_data(Reference(sheet, 1, 4, 1, 6))
    sheet.add_chart(chart)
    workbook.create_sheet("Other").append(["left alone"])
    workbook.save(saved := io.BytesIO())

    result = io.BytesIO(run("a.xlsx", saved.getvalue(), lambda parts: [f"={parts[0]}"]))

    old, new = zipfile.ZipFile(saved), zipfile.ZipFile(result)
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
        "xl/worksheets/sheet1.xml"
    ]
    sheet = openpyxl.load_workbook(result).active
    assert list(sheet.iter_rows(min_row=3, max_col=4, values_only=True)) == [
        ("n", "English", "sum", "Draft (zu)"),
        (1, "one\nline", "=A4+1", "=one\nline"),
        (2, 5, None, None),
        (3, "two", None, "=two"),
    ]
    assert (sheet["D4"].data_type, sheet["D4"].font.bold, sheet.column_dimensions["D"].width) == (
        "s",
        True,
        60,
    )


def test_a_formula_without_a_value_is_not_passed_over():
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A2"] = "English", '="a"'
    workbook.save(saved := io.BytesIO())
    with pytest.raises(DataError, match="row 2: a formula has no stored value"):
        run("a.xlsx", saved.getvalue())


@pytest.mark.parametrize(
    "text",
    [
        "pupil,subject,remark\n1,English,The child wants water.\n2,Maths,Good\n",
        "pupil,subject,remark\nThandi,English,Good\nSipho,Maths,Good\n",
        "Term 1\n\npupil,subject,remark\n\nThandi,en,\nSipho,Maths,Good\n",
        ",subject,remark\nThandi,English,Good\nSipho,Maths,Good\n",
        "1,English,The child wants water.\n2,Maths,Good\n",
        "subject\nEnglish\nMaths\n",
        "English leaflet\nid,text\n1,Water\n2,Food\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_cell_of_data_or_a_title_is_not_taken_for_the_header(text, name):
    workbook = openpyxl.Workbook()
    for line in text.splitlines():
        workbook.active.append(line.split(","))
    workbook.save(saved := io.BytesIO())
    with pytest.raises(DataError, match=r"no column named for English.*Give --column"):
        run(name, text if name == "a.csv" else saved.getvalue())
