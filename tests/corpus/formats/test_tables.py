import csv
import json
from xml.sax.saxutils import escape

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_bantu.corpus import DataOptions
from hf_bantu.corpus.sources.reading import read
from hf_bantu.errors import DataError, SettingsError

PAIRS = [("Hello, mother.", "Sawubona, mama."), ("NA", "null"), ("007", "ṱ\u2028eGoli")]
TSV = "en\tzu\n" + "".join(f"{en}\t{zu}\n" for en, zu in PAIRS)


def write(path, pairs):
    records = [{"en": en, "zu": zu} for en, zu in pairs]
    if path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, dialect="excel" if path.suffix == ".csv" else "excel-tab").writerows(
                [("en", "zu"), *pairs]
            )
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in [("en", "zu"), *pairs]:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist([{"translation": r} for r in records]), path)
    elif path.suffix == ".tmx":
        units = (
            "".join(f'<tuv xml:lang="{k}"><seg>{escape(v)}</seg></tuv>' for k, v in r.items())
            for r in records
        )
        path.write_text(f"<tmx><body><tu>{'</tu><tu>'.join(units)}</tu></body></tmx>", encoding="utf-8")
    elif path.suffix == ".json":
        path.write_text(json.dumps(records, indent=1))
    else:
        path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), encoding="utf-8")
    return path


texts = st.text("ab07 ,;|\"'\\<&ṱš\u2028\n", min_size=1, max_size=8).filter(str.strip)


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet", "tmx", "json", "jsonl"])
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(pairs=st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
def test_written_then_read_gives_the_same_pairs(tmp_path_factory, pairs_in, ending, pairs):
    assert pairs_in(write(tmp_path_factory.getbasetemp() / f"round.{ending}", pairs)) == pairs


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", TSV.replace("\t", ";").encode("utf-8-sig")),
        ("a.csv", ("sep=;\n" + TSV.replace("\t", ";")).encode()),
        ("a.txt", TSV.replace("\n", "\r\n").encode("utf-16")),
        ("A.TSV", TSV.replace("en\tzu", " ENGLISH \tisiZulu (zu)").encode()),
        ("a.tsv", TSV.replace("en\tzu", "text_eng_Latn\tZulu translation").encode()),
        ("a.tsv", ("English, Zulu\n\t\n" + TSV.replace("\n", "\n\n\t\n")).encode()),
        ("a.tsv", TSV.replace("NA\t", "en\tzu\nNA\t").encode()),
        ("a.json", json.dumps({"data": [{"id": 1, "en": en, "zu-ZA": zu} for en, zu in PAIRS]}).encode()),
        ("a.json", json.dumps({"en": [en for en, _ in PAIRS], "zu": [zu for _, zu in PAIRS]}).encode()),
    ],
    ids=range(9),
)
def test_files_as_people_save_them(tmp_path, pairs_in, name, data):
    (tmp_path / name).write_bytes(data)
    assert pairs_in(tmp_path / name) == PAIRS


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    "pairs",
    [
        [('"Go', "Hamba"), ("Stay", "Sala")],
        [('"Go" he said', '"Hamba" kusho yena'), ("Stay", "Sala")],
        [('A 5" nail', "Isipikili"), ('"Stay', 'Sala" manje')],
        [('"Go', '"Hamba'), ('now"', 'manje"')],
    ],
)
def test_bare_quotation_marks_are_text(tmp_path, pairs_in, separator, pairs):
    (tmp_path / "a.csv").write_text("".join(separator.join(row) + "\n" for row in [("en", "zu"), *pairs]))
    assert pairs_in(tmp_path / "a.csv") == pairs


def test_a_quotation_over_two_rows_does_not_join_them_silently(tmp_path, pairs_in, caplog):
    (tmp_path / "a.tsv").write_text('en\tzu\n"Go\tHamba\nnow"\tmanje\n')
    assert pairs_in(tmp_path / "a.tsv") == [('"Go', "Hamba"), ('now"', "manje")]
    (tmp_path / "a.csv").write_text('en,zu\n"Go,Hamba\nnow",manje\n')
    assert pairs_in(tmp_path / "a.csv") == [("Go,Hamba\nnow", "manje")]
    assert "line 2: a quoted cell runs over several lines" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "en,zu\nYes, mother,Yebo\n", "line 2: 3 cells"),
        ("a.csv", 'en,zu\n"a, b",c\n"Go,Hamba\nd,e\n', "line 3: a quotation mark"),
        ("a.csv", "id,text,umbhalo\n1,a,b\n", "'id', 'text', 'umbhalo'.*--columns"),
        ("a.csv", "text,umbhalo\nYes,Ewe\nNo,Hayi\n", "'text', 'umbhalo'"),
        ("a.csv", "en,zu,Zulu\na,b,c\n", "'en', 'zu', 'Zulu'"),
        ("a.csv", "en,zu,Ndebele\na,b,c\n", "nr or nd"),
        ("a.csv", "", "no sentence pairs"),
        ("a.jsonl", '{"en": "a", "zu": "b"}\n{"en": \n', "not valid JSON"),
        ("a.jsonl", '{"en": ["a"], "zu": "b"}\n', "not text"),
        ("a.jsonl", '{"en": "\\ud800", "zu": "b"}\n', "half of a character"),
        ("a.jsonl", '{"a1": "a", "b1": "b"}\n', "'a1', 'b1'"),
        pytest.param("a.json", "[" * 100_000, "nested too deeply", id="deep JSON"),
        pytest.param("a.tmx", "<a>" * 1000, "not readable TMX", id="deep XML"),
        ("a.xlsx", "text", "not a readable workbook"),
        ("a.xls", "text", "Save it as .xlsx"),
        ("a.parquet", "text", "not a readable Parquet"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, pairs_in, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=message):
        pairs_in(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("A1,B1\nYebo,Yes\n", {"columns": "b1=English,a1=zu"}),
        ("A1,B1\nYebo,Yes\n", {"columns": "en=B1,zu=A1"}),
        ("A1,B1\nYebo,Yes\n", {"columns": "B1,A1", "pair": "en-zu"}),
        ("Yebo,Yes\n", {"columns": "2=en,1=zu"}),
        ("source,target\nYebo,Yes\n", {"pair": "zu-en"}),
        ("en,zu,Zulu\nYes,Cha,Yebo\n", {"columns": "en,Zulu"}),
        ("zu,en\nYebo,Yes\n", {"pair": "en-xh"}),
    ],
)
def test_columns_and_pair_settle_the_languages(tmp_path, pairs_in, text, options):
    (tmp_path / "a.csv").write_text(text)
    assert pairs_in(tmp_path / "a.csv", **options) == [("Yes", "Yebo")]


def test_columns_need_languages(tmp_path, pairs_in):
    (tmp_path / "a.csv").write_text("A1,B1\nYebo,Yes\n")
    with pytest.raises(SettingsError, match="a1=LANGUAGE"):
        pairs_in(tmp_path / "a.csv", columns="A1,B1")


def test_a_wide_table_gives_all_its_pairs_and_no_others(tmp_path):
    (tmp_path / "a.csv").write_text("No,id,cat,zu,English,lgm\n1,1,4,a,b,c\n2,2,5,d,e,\n3,3,6,,f,\n")
    counts = {str(b.languages): len(b.pairs) for b in read([tmp_path / "a.csv"], DataOptions())}
    assert counts == {"en-zu": 2, "en-lgm": 2, "lgm-zu": 1}


def test_a_split_column_is_kept(tmp_path):
    (tmp_path / "a.csv").write_text("en,zu,Split\na,b,train\nc,d,Validation\n")
    assert [bitext.split for bitext in read([tmp_path / "a.csv"], DataOptions())] == ["train", "dev"]


def test_a_workbook_with_a_title_numbers_and_notes(tmp_path, pairs_in, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Text")
    for row in (["My corpus"], [], [None, "English", "isiZulu"], [None, 7, 2020], [None, "#N/A", "NA"]):
        sheet.append(row)
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert pairs_in(tmp_path / "a.xlsx") == [("007", "2020"), ("", "NA")]
    assert "Skipping a sheet" in caplog.text
    assert "#N/A" in caplog.text


def test_tmx_markup_is_dropped_and_its_text_kept(tmp_path, pairs_in):
    (tmp_path / "a.tmx").write_text(
        '<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body><tu><tuv xml:lang="ZU-za"><seg>Hamba</seg></tuv>'
        '<tuv lang="en-US"><seg><bpt>&lt;b></bpt>Go<ept>&lt;/b></ept> <hi>now</hi>!</seg></tuv></tu>'
        '<tu><tuv xml:lang="en"><seg>Alone</seg></tuv></tu></body></tmx>'
    )
    assert pairs_in(tmp_path / "a.tmx") == [("Go now!", "Hamba"), ("Alone", "")]


def test_xml_entities_fetch_nothing(tmp_path, pairs_in):
    (tmp_path / "private").write_text("unread words")
    (tmp_path / "a.tmx").write_text(
        f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]><tmx><body><tu>'
        '<tuv xml:lang="en"><seg>&e;</seg></tuv><tuv xml:lang="zu"><seg>a</seg></tuv></tu></body></tmx>'
    )
    with pytest.raises(DataError, match="entity") as refusal:
        pairs_in(tmp_path / "a.tmx")
    assert "unread" not in str(refusal.value)


def test_datasets(pairs_in):
    from datasets import Dataset, DatasetDict

    dataset = Dataset.from_list([{"translation": {"en": en, "zul": zu}} for en, zu in PAIRS])
    assert pairs_in(dataset.with_format("numpy")) == PAIRS
    options = DataOptions(data=DatasetDict(train=dataset, validation=dataset))
    assert [bitext.split for bitext in read(options.data, options)] == ["train", "dev"]


@pytest.mark.parametrize(
    ("name", "languages", "count"),
    [
        ("enzu_parallel.dev.zu", ("en", "zu"), 3000),
        ("mafand-dev.tsv", ("en", "zu"), 1239),
        ("examples.csv", ("en", "xh"), 1660),
        ("aligned-xho-zul.jsonl", ("xh", "zu"), 3603),
        ("all.en-sw.tmx.zip", ("en", "sw"), 3071),
    ],
)
def test_real_files(shared, pairs_in, name, languages, count):
    assert len(pairs_in(shared / "formats" / name, languages)) == count


def test_one_real_text_in_two_formats(shared, pairs_in):
    assert pairs_in(shared / "formats/mafand-dev.json") == pairs_in(shared / "formats/mafand-dev.tsv")
