"""A table is read alike as a corpus and as a document to translate."""

import pytest

from hf_bantu.corpus import read_pairs
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from tests.documents.stand_ins import read, run

EN_ZU = Direction("en", "zu")
BODY = "It’s a café,Ikhefi\nNo,Cha\n"


def both_readings(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    return [source for source, _ in read_pairs(tmp_path / "a.csv", EN_ZU)], read("a.csv", content)


@pytest.mark.parametrize(
    "content",
    [
        f"English text,Zulu text\n{BODY}".encode(),
        f"What the nurse says in English,isiZulu as approved 2024\n{BODY}".encode(),
        f"leafletEnglish,zu_final\n{BODY}".encode(),
        f"English example,Zulu example\n{BODY}".encode(),
        f"English,Zulu\n{BODY}".encode("cp1252"),
        f"English,Zulu\n{BODY}".replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("A title\n" * 29 + f"English,Zulu\n{BODY}").encode(),
        f"English, for the clinic\n\nEnglish;Zulu\n{BODY.replace(',', ';')}".encode(),
        'English,Zulu,English notes\nIt’s a café, "Ikhefi, yebo",\nNo,Cha,short\n'.encode(),
    ],
    ids=range(9),
)
def test_headers_encodings_and_titles(tmp_path, content):
    assert both_readings(tmp_path, content) == (["It’s a café", "No"],) * 2


def test_a_bare_quotation_mark_is_text(tmp_path):
    assert both_readings(tmp_path, b'en,zu\n"Go,Hamba\nA 5" nail,Isipikili\n') == (['"Go', 'A 5" nail'],) * 2


def test_two_headers_that_name_one_language_are_refused(tmp_path):
    content = b"Old English wording,New English wording,Zulu\na,b,c\n"
    (tmp_path / "a.csv").write_bytes(content)
    for use in (lambda: read_pairs(tmp_path / "a.csv", EN_ZU), lambda: read("a.csv", content)):
        with pytest.raises(DataError, match=r"'Old English wording'.*'New English wording'"):
            use()


@pytest.mark.parametrize("other", ["Xhosa speaker", "St Mary ward", "2nd opinion"])
def test_a_further_column_is_no_language_by_a_passing_word(tmp_path, other):
    (tmp_path / "a.csv").write_text(f"English,Zulu,{other}\nYes,Yebo,Thandi\n")
    with pytest.raises(DataError, match=r"It has en-zu\.$"):
        read_pairs(tmp_path / "a.csv", Direction("en", "xh"))


def test_a_table_in_windows_1252_comes_back_as_excel_can_open_it():
    assert run("a.csv", "en\r\ncafé\r\n".encode("cp1252")) == "en,Draft (zu)\r\ncafé,CAFÉ\r\n".encode(
        "utf-8-sig"
    )
