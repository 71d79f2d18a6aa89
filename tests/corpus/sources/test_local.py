import gzip
import zipfile

import pytest

from hf_bantu.corpus import DataOptions
from hf_bantu.corpus.sources.reading import read
from hf_bantu.errors import DataError
from hf_bantu.system import unpacking

YES = [("Yes", "Yebo")]


def pack(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("english", "zulu"),
    [
        ("a.en-zu.en", "a.en-zu.zu"),
        ("a.ENG", "a.Zul"),
        ("English.txt", "isiZulu.txt"),
        ("my text_english.txt", "my text_zulu.txt"),
        ("a.en-GB.txt", "a.zu-ZA.txt"),
        ("eng_Latn.dev", "zul_Latn.dev"),
        ("en.train", "zu.train"),
        ("a.src", "a.tgt"),
    ],
)
def test_sides_are_found_from_the_folder_or_either_file(tmp_path, pairs_in, english, zulu):
    (tmp_path / english).write_text("Yes\n\n\n")
    (tmp_path / zulu).write_text("Yebo")
    (tmp_path / "README").write_text("About")
    for source in (tmp_path, tmp_path / english, tmp_path / zulu):
        assert pairs_in(source, pair="en-zu") == YES
    assert len(read([tmp_path / english, tmp_path / zulu, tmp_path], DataOptions(pair="en-zu"))) == 1


def test_tables_named_by_pair_are_not_two_sides(tmp_path, pairs_in):
    (tmp_path / "en-zu.txt").write_text("en\tzu\nYes\tYebo\n")
    (tmp_path / "en-xh.txt").write_text("en\txh\nYes\tEwe\n")
    assert pairs_in(tmp_path) == YES


def test_unequal_sides_are_refused_with_names_counts_and_the_place(
    tmp_path, pairs_in, write_sides, sentences
):
    write_sides(
        tmp_path / "a", en=sentences("en", range(200)), zu=sentences("zu", sorted({*range(200)} - {120}))
    )
    with pytest.raises(DataError, match=r"a\.en has 200 lines but .*a\.zu has 199.*line 12[01]"):
        pairs_in(tmp_path)


def test_a_missing_side_or_file_is_refused(tmp_path, pairs_in, write_sides):
    write_sides(tmp_path / "a.en-xh", en=["Yes"], xh=["Ewe"])
    write_sides(tmp_path / "a.en-zu", en=["Yes"])
    with pytest.raises(DataError, match=r"a\.en-zu\.en .* no other side"):
        pairs_in(tmp_path)
    with pytest.raises(DataError, match="does not exist"):
        pairs_in(tmp_path / "nowhere")


def test_an_unknown_file_is_not_skipped_silently(tmp_path, pairs_in, write_sides, caplog):
    write_sides(tmp_path / "a", en=["Yes"], zu=["Yebo"])
    (tmp_path / "more.docx").write_bytes(b"\xff")
    (tmp_path / "staff.csv").write_text("name,phone\nThandi,012\n")
    (tmp_path / "settings.json").write_text('{"colour": "red"}')
    assert pairs_in(tmp_path) == YES
    assert all(name in caplog.text for name in ("more.docx", "staff.csv", "settings.json"))
    (tmp_path / "more.csv").write_text("English,Translation\nNo,Cha\n")
    with pytest.raises(DataError, match=r"more\.csv.*--columns"):
        pairs_in(tmp_path)


def test_splits_and_sources_come_from_names_and_sources_toml(tmp_path, write_sides):
    write_sides(tmp_path / "validation/news.en-zu", en=["Yes"], zu=["Yebo"])
    write_sides(tmp_path / "web.test", en=["No"], zu=["Cha"])
    (tmp_path / "sources.toml").write_text('[news]\nlicense = "CC0"\n')
    found = [(b.split, b.origin.name, b.origin.licence) for b in read([tmp_path], DataOptions())]
    assert found == [("dev", "news", "CC0"), ("test", "web", None)]
    assert read([tmp_path / "validation/news.en-zu.zu"], DataOptions())[0].origin.licence == "CC0"
    (tmp_path / "sources.toml").write_text('[news]\nlisence = "CC0"\n')
    with pytest.raises(DataError, match="licence"):
        read([tmp_path], DataOptions())


def test_archives(tmp_path, pairs_in):
    (tmp_path / "a.en.gz").write_bytes(gzip.compress(b"Yes\n"))
    (tmp_path / "a.zu.gz").write_bytes(gzip.compress(b"Yebo\n"))
    assert pairs_in(tmp_path / "a.en.gz") == YES
    members = {
        "c/a.csv.gz": gzip.compress(b"en,zu\nYes,Yebo\n"),
        "__MACOSX/c/._a.csv": b"\xff",
        "LICENSE": "x",
    }
    assert pairs_in(pack(tmp_path / "b.zip", members)) == YES


def test_archives_write_nothing_outside_their_folder(tmp_path, pairs_in):
    with pytest.raises(DataError, match="outside the archive"):
        pairs_in(pack(tmp_path / "a.zip", {str(tmp_path / "out.csv"): "en,zu\n"}))
    assert not (tmp_path / "out.csv").exists()


def test_limits_on_archives(tmp_path, pairs_in, monkeypatch):
    monkeypatch.setattr(unpacking, "ALWAYS_ALLOWED", 1000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a" * 10**6))
    for path in (tmp_path / "a.csv.gz", pack(tmp_path / "a.zip", {"a.csv": "a" * 10**6})):
        with pytest.raises(DataError, match="more than the limit"):
            pairs_in(path)
    data = b"en,zu\n"
    for _ in range(4):
        data = gzip.compress(data)
    with pytest.raises(DataError, match="nested"):
        pairs_in(pack(tmp_path / "deep.zip", {"a.csv.gz.gz.gz.gz": data}))


@pytest.mark.parametrize("name", ["a.zip", "a.csv.gz"])
def test_a_cut_off_archive_is_refused(tmp_path, pairs_in, name):
    (tmp_path / name).write_bytes(gzip.compress(b"en,zu\nYes,Yebo\n")[:-9])
    with pytest.raises(DataError, match="Cannot unpack"):
        pairs_in(tmp_path / name)
