import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.corpus.cleaning.synthetic import filter_synthetic
from hf_bantu.corpus.text import key
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction

EN_ZU = Direction("en", "zu")


@pytest.fixture(scope="module")
def phrasebook():
    return prepare(DataOptions())


def read(folder, name, *lines):
    (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return prepare(DataOptions(mono=folder / name, pair=EN_ZU))


@pytest.mark.parametrize(
    ("name", "language"),
    [("news.xh", "xh"), ("bible.xh-zu.zu", "zu"), ("Xhosa text.TXT", "xh"), ("my_text.txt", "zu")],
)
def test_a_file_is_in_the_language_of_its_name_or_else_the_target(tmp_path, name, language):
    assert read(tmp_path, name, "Inja iyagijima.").text_in(language) == ["Inja iyagijima."]


def test_leaks_blanks_and_repeats_are_removed_and_counted(tmp_path, phrasebook, caplog):
    held_out = phrasebook.pairs("test", EN_ZU)["target"][0]
    with caplog.at_level("INFO", "hf_bantu"):
        corpus = read(tmp_path, "web.zu", "Inja  iyagijima.", "", held_out.upper(), "inja iyagijima")
    assert corpus.text_in("zu") == ["Inja iyagijima."]
    assert "1 duplicate, 1 empty, 1 leak" in caplog.text and "unlike" not in caplog.text


def test_text_without_capitals_or_punctuation_is_warned_of(tmp_path, caplog):
    read(tmp_path, "web.zu", "inja iyagijima", "ikati lilele phansi")
    assert "0% of its lines have capital letters" in caplog.text
    assert "0% of its lines have punctuation" in caplog.text


def test_another_language_and_the_benchmark_are_refused(tmp_path):
    with pytest.raises(DataError, match="not in isiZulu"):
        read(
            tmp_path, "text.txt", "The children walked to the river early in the morning and came back late."
        )
    with pytest.raises(DataError, match="FLORES"):
        read(tmp_path, "zul_Latn.devtest", "Inja iyagijima.")


def test_bad_synthetic_pairs_are_filtered_by_reason():
    pairs = [
        ("inja iyagijima", "the dog runs"),
        ("sawubona", "Sawubona!"),
        ("yebo", "yes " * 30),
        ("ikati lilele", "A test sentence."),
        *((f"umusho {number}", "and he said") for number in range(4)),
    ]
    sides, removed = filter_synthetic(
        *zip(*pairs, strict=True),
        EN_ZU.reversed(),
        filters=DataOptions().filters(),
        held_out={key("a test sentence")},
    )
    assert sides == {"zu": ["inja iyagijima"], "en": ["the dog runs"]}
    assert removed == {"copy": 1, "ratio": 1, "leak": 1, "duplicate": 4}


@settings(max_examples=15)
@given(sizes=st.lists(st.integers(1, 400), min_size=2, max_size=2).map(sorted))
def test_limited_sets_are_nested_and_touch_nothing_else(phrasebook, sizes):
    smaller, larger = (phrasebook.limited({"en-zu": size}) for size in sizes)
    whole = phrasebook.sizes("train")
    assert smaller.sizes("train") == {
        **whole,
        **dict.fromkeys([EN_ZU, EN_ZU.reversed()], min(sizes[0], whole[EN_ZU])),
    }
    assert smaller.sizes("test") == phrasebook.sizes("test")
    assert set(smaller.pairs("train", EN_ZU)["source"]) <= set(larger.pairs("train", EN_ZU)["source"])
