"""Tables and folders as their publishers lay them out."""

import io
import tarfile
import time
from itertools import islice

import openpyxl
import pytest

from hf_bantu.corpus import DataOptions, prepare, read_pairs, read_test_set
from hf_bantu.corpus.sources.reading import read
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.languages.table import LANGUAGES

PAIRS = [("Yes", "Yebo"), ("No", "Cha")]
REVIEW = "Source (en),Draft (zu),Correction (zu),Why it may be wrong,No.\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.csv",
            "id,sourceLang,targetLang,sourceString,targetString\n1,en,zu_ZA,Yes,Yebo\n2,zu,en,Cha,No\n",
        ),
        (
            "a.jsonl",
            '{"sl":"en","tl":"zu","src":"Yes","trg":"Yebo"}\n{"sl":"en","tl":"zu","src":"No","trg":"Cha"}',
        ),
        ("aligned_zul_eng.csv", "src_text,tgt_text,score\nYebo,Yes,1\nCha,No,1\n"),
        ("a.csv", "source,src_text,tgt_text\nweb,Yes,Yebo\nweb,No,Cha\n"),
        ("a.jsonl", '{"id":1,"all":{"eng":"Yes","zul":"Yebo"}}\n{"id":2,"all":{"eng":"No","zul":"Cha"}}'),
        ("a.csv", ",english,zulu\n1,Yes,Yebo,\n2,No,Cha,check this\n"),
        ("a.csv", "Text in English,Corrected Zulu\nYes,Yebo\nNo,Cha\n"),
        ("a.csv", "English,Zulu,Source,Zulu notes,Corrected\nYes,Yebo,web,formal,yes\nNo,Cha,web,,\n"),
        ("a.csv", "English,Zulu\nYes,Yebo\n\ufeffENGLISH ,zulu\nNo,Cha\n"),
        ("a.csv", "English,Zulu\nYes,Yebo\nisiZulu text,English text\nCha,No\nen,xh\nNo,Hayi\n"),
        ("a.csv", REVIEW + "Yes,Yabo,Yebo,odd,1\nGo,Hlala,,,2\nNo,Cha,Cha,,3\n"),
    ],
    ids=range(11),
)
def test_tables(tmp_path, pairs_in, name, text):
    assert pairs_in(write(tmp_path, {name: text}) / name, pair="en-zu") == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("English,Zulu,Corrected Zulu\nYes,Yabo,Yebo\n", "'Zulu', 'Corrected Zulu'"),
        ("English,Translation,Zulu (Google Translate)\nYes,Yebo,Yabo\n", "'Translation', 'Zulu \\(Google"),
        ("English,Zulu,Revised\n" + "No,Cha,\n" * 300 + "Yes,Yabo,Yebo\n", "'Zulu', 'Revised'"),
        ("id,from,into,a,b\n1,en,zu,Yes,Yebo\n2,en,zu,No,Cha\n3,en,xh,No,Hayi\n", "'id', 'from'"),
        ('zu,en,src_text,trg_text\n"[ 1.02 0.05 -0.3]","[0.1, 0.2, 0.3]",Yebo,Yes\n', "not text.*'src_text'"),
        (REVIEW + "Yes,Yabo,,,1\n", "no row has a correction"),
        ("Source (en),Draft (zu)\nYes,Yabo\n", "drafts, which are never read"),
    ],
    ids=range(7),
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, pairs_in, text, message):
    with pytest.raises(DataError, match=message):
        pairs_in(write(tmp_path, {"a.csv": text}) / "a.csv", pair="en-zu")


def test_a_csv_from_excel_on_windows(tmp_path, pairs_in):
    (tmp_path / "a.csv").write_bytes("English;Zulu\r\n“It’s a café”;Ikhefi\r\n".encode("cp1252"))
    assert pairs_in(tmp_path / "a.csv") == [("“It’s a café”", "Ikhefi")]
    (tmp_path / "a.csv").write_bytes("en,zu\nIt’s,Yi\n".encode() + b"caf\xe9,ikhefi\n")
    with pytest.raises(DataError, match="mixes UTF-8"):
        pairs_in(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "files",
    [
        {"English/a.txt": "Yes\nNo\n", "isiZulu/a.txt": "Yebo\nCha\n"},
        {"en/news/a.en": "Yes\nNo\n", "zu/news/a.zu": "Yebo\nCha\n"},
        {"zu/a.en": "Yes\nNo\n", "zu/a.zu": "Yebo\nCha\n", "xh/a.en": "Go\n", "xh/a.xh": "Hamba\n"},
        {"n-src.eng.txt": "Yes\nNo\n", "n-ref.eng-GB.txt": "Aye\nNay\n", "n-ref.zul.txt": "Yebo\nCha\n"},
        {
            "eng_Latn.dev": "Yes\nNo\n",
            "zul_Latn.dev": "Yebo\nCha\n",
            "ace_Arab.dev": "a\nb\n",
            "ace_Latn.dev": "c\nd\n",
        },
        {
            "dev/eng_Latn.jsonl": '{"id": 0, "text": "Yes"}\n{"id": 1, "text": "No"}\n',
            "dev/zul_Latn.jsonl": '{"id": 1, "text": "Cha"}\n{"id": 0, "text": "Yebo"}\n',
        },
    ],
    ids=["folders", "folders and endings", "a folder for each pair", "NTREX", "two scripts", "FLORES+"],
)
def test_folders(tmp_path, pairs_in, files):
    assert pairs_in(write(tmp_path, files)) == PAIRS


def test_two_files_for_one_side_are_refused_unless_one_is_given(tmp_path, pairs_in):
    write(tmp_path, {"a.en-GB.txt": "Yes\nNo\n", "a.en-US.txt": "Yeah\nNope\n", "a.zu.txt": "Yebo\nCha\n"})
    with pytest.raises(DataError, match="both the en side"):
        pairs_in(tmp_path)
    assert pairs_in(tmp_path / "a.en-GB.txt") == PAIRS


def test_flores_as_it_is_downloaded_gives_the_languages_wanted(tmp_path, write_sides, sentences, caplog):
    codes = [f"{each.aliases[0]}_Latn" for each in islice(LANGUAGES.values(), 18)]
    codes += ["ace_Arab", "ace_Latn", "ben_Beng", "asm_Beng", "kor_Hang", "zho_Hans", "zho_Hant"]
    codes = [code for code in codes if code[3] == "_" and code[:3].islower()] + ["sna_Latn", "yor_Latn"]
    files = {f"{split}/{code}.{split}": f"{code} {split}\n" for code in codes for split in ("dev", "devtest")}
    files |= {"README": "About", "metadata_dev.tsv": "URL\tdomain\ttopic\nhttp://a\twikinews\thealth\n"}
    archive = tmp_path / "flores200_dataset.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"./flores200_dataset/{name}")
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    data = write_sides(tmp_path / "a", **{x: sentences(x, range(9)) for x in ("en", "yo", "zu")})
    corpus = prepare(DataOptions(data=[data], dev=[archive], test=[archive]))
    assert {str(bitext.languages) for bitext in corpus.bitexts} == {"en-yo", "en-zu", "yo-zu"}
    assert corpus.pairs("test", Direction("en", "zu"))[0]["target"] == "zul_Latn devtest"
    assert [each for each in caplog.messages if "Skipping" in each and "metadata_dev" not in each] == []
    sizes = read_test_set(DataOptions(data=[archive], pair="en-zu")).sizes("test")
    assert Direction("xh", "zu") in sizes
    assert Direction("en", "fr") not in sizes


@pytest.mark.parametrize(("name", "kind"), [("../out.csv", tarfile.REGTYPE), ("a.csv", tarfile.SYMTYPE)])
def test_a_tar_reaches_nothing_outside_itself(tmp_path, pairs_in, name, kind):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname = kind, str(write(tmp_path, {"b.csv": "en,zu\na,b\n"}) / "b.csv")
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        tar.addfile(entry)
    with pytest.raises(DataError, match=r"outside the archive|is a link"):
        pairs_in(tmp_path / "a.tgz")


def test_messages_name_the_true_cause(tmp_path, pairs_in):
    (tmp_path / "leaflet.docx").write_bytes(b"PK\3\4\0\0\xff")
    with pytest.raises(DataError, match=r"is a document.*data align"):
        pairs_in(tmp_path / "leaflet.docx")
    with pytest.raises(DataError, match="FLORES is not bundled: download"):
        pairs_in(tmp_path / "flores")


def test_a_styled_last_column_costs_little(tmp_path, pairs_in):
    book = openpyxl.Workbook()
    for number, row in enumerate([("en", "zu"), *PAIRS * 200], 1):
        book.active.append(row)
        book.active.cell(number, 16384).number_format = "0"
    book.save(tmp_path / "a.xlsx")
    started = time.process_time()
    assert pairs_in(tmp_path / "a.xlsx") == PAIRS * 200
    assert time.process_time() - started < 2


def test_a_formula_with_no_stored_value_is_reported(tmp_path, pairs_in, caplog):
    book = openpyxl.Workbook()
    for row in [("en", "zu"), ("Go", None), ("Yes", '="Ye"&"bo"')]:
        book.active.append(row)
    book.active["B2"].number_format = "0"
    book.save(tmp_path / "a.xlsx")
    assert pairs_in(tmp_path / "a.xlsx") == [("Go", ""), ("Yes", "")]
    assert "no stored value, which are read as empty: 1, first in B3" in caplog.text


@pytest.mark.parametrize(
    ("name", "pair", "count", "first"),
    [
        ("f_en-zu_ZA.csv", "en-zu", 40, "1918 flu"),
        ("aligned_eng_zul.csv", "zu-en", 2, "UMhla"),
        ("salt-dev-v1.2.jsonl", "en-lg", 40, "It's the"),
        ("NTREX-128", "en-zu", 40, "Welsh AMs"),
        ("NTREX-128", "xh-zu", 40, "Amalungu"),
        ("global_voices.csv", "en-yo", 40, "It’s the"),
        ("zu.po", "en-zu", 16, "Name"),
    ],
)
def test_public_samples(shared, name, pair, count, first):
    pairs = read_pairs(shared / "formats/samples" / name, Direction.parse(pair))
    assert (len(pairs), pairs[0][0][: len(first)]) == (count, first)


def test_vectors_are_not_sentences(shared):
    sample = shared / "formats/samples/2013_05_02_nso_en.csv"
    with pytest.raises(DataError, match="'src_text', 'trg_text'"):
        read([sample], DataOptions())
    pairs = read_pairs(sample, Direction("en", "nso"), columns="src_text=nso,trg_text=en")
    assert [english[:7] for english, _ in pairs] == ["Cabinet", "Tourist", "South A"]
