import io

import docx
import pytest
from openpyxl import Workbook, load_workbook

from hf_bantu.serving.app import make_app
from hf_bantu.serving.messages import for_visitors
from tests.documents.pdfs import pdf, text
from tests.pretending import pretend

PO = 'msgid ""\nmsgstr "Language: xh\\n"\n\nmsgid "red"\nmsgstr ""\n'


@pytest.fixture
def client(translator):
    return make_app(translator).test_client()


def send(client, route, name, content, **fields):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content), name
    return client.post(route, data={"file": file, "source": "en", "target": "zu", **fields})


@pytest.mark.parametrize(
    ("table", "names", "default"),
    [
        ("id,English\n1,red\n", ["id", "English"], "English"),
        ("Leaflet;;\nid;words;2024\n1;red;5\n2;blue;6\n", ["id", "words"], None),
        (",words\n0,red\n1,blue\n", ["words"], None),
        ("English,en\nred,blue\n", ["English", "en"], None),
    ],
)
def test_every_column_that_is_offered_can_be_translated(client, table, names, default):
    offered = send(client, "/columns", "a.csv", table).json
    assert (offered["names"], offered["default"]) == (names, default)
    for column in [*names, *range(1, len(offered["first_row"]) + 1)]:
        assert send(client, "/translate_file", "a.csv", table, column=column).status_code == 200


def test_a_workbook_offers_the_columns_of_all_its_sheets(client):
    workbook = Workbook()  # its first sheet stays empty
    for header in (["id", "question"], ["id", "English"]):
        sheet = workbook.create_sheet()
        for row in (["A title"], [], header, [1, "red"]):
            sheet.append(row)
    workbook.save(content := io.BytesIO())
    assert send(client, "/columns", "a.xlsx", content.getvalue()).json == {
        "names": ["id", "question", "English"],
        "first_row": ["id", "question"],
        "default": "English",
    }


def test_text_stays_text_in_the_review_sheet(client):
    link = send(client, "/translate_file", "a.txt", "=SUM(red)").json["reviewSheetUrl"]
    source = load_workbook(io.BytesIO(client.get(link).data)).active["A2"]
    assert (source.value, source.data_type) == ("=SUM(red)", "s")


@pytest.mark.parametrize(
    ("route", "name", "content", "column", "message"),
    [
        ("/translate_file", "a.csv", "id,words\n1,red\n", "", "'words'. Choose the column to translate"),
        ("/translate_file", "a.csv", "English,en\nred,blue\n", "", "'en'. Choose one, or rename"),
        ("/translate_file", "a.txt", "red", "words", "no column. Send it without one."),
        ("/translate_file", "a.po", PO, "", "into isiXhosa, not isiZulu. Choose that language, or"),
        ("/columns", "a.txt", "red", "", "a.txt is no table"),
        ("/columns", "a.csv", "", "", "a.csv is empty"),
        ("/columns", "a.xlsx", "red", "", "not a readable workbook"),
    ],
)
def test_a_refusal_says_what_a_visitor_can_do_and_names_no_option(
    client, route, name, content, column, message
):
    answer = send(client, route, name, content, column=column)
    assert answer.status_code == 400
    assert message in answer.json["error"] and "--" not in answer.json["error"]


@pytest.mark.parametrize(
    "cure",
    ["Give fewer --beams.", "Teach it with `hf-bantu train`. Then wait.", "Run pip install '.[docx]'."],
)
def test_a_cure_that_needs_the_command_line_goes_to_the_log(cure, caplog):
    assert for_visitors(f"a --b.txt failed. {cure}") == "a --b.txt failed. Ask the server's owner for help."
    assert cure in caplog.text


def test_a_pdf_comes_back_as_a_word_file(client):
    assert ".pdf" in client.get("/frontend/settings").json["supportedFilesFormat"]
    content = pdf([text("Boil the water.")])
    answer = send(client, "/translate_file", "a.PDF", content, source="auto").json
    download = client.get(answer["translatedFileUrl"])
    assert "a_zu.docx" in download.headers["Content-Disposition"] and answer["untranslated"] == []
    assert docx.Document(io.BytesIO(download.data)).paragraphs[0].text == "Boil the water. en-zu"
    assert send(client, "/translate_file", "a.pdf", content[:40]).status_code == 400
    assert "no table" in send(client, "/columns", "a.pdf", content).json["error"]


def test_the_reverse_direction_s_command_goes_to_the_owner_and_its_cause_to_the_visitor(caplog):
    answer = make_app(pretend(str)).test_client().post("/translate", json={"text": "za", "to": "en"})
    assert answer.json["error"].startswith("Cannot translate into en. This model translates en-zu. Ask the")
    assert "hf-bantu train recommended --pair zu-en" in caplog.text
