import json
import unicodedata

import pytest

from hf_bantu.corpus import DataOptions, prepare, read_lines, read_test_set
from hf_bantu.corpus.text import key, normalise
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import Direction

EN_ZU, XH_ZU = Direction("en", "zu"), Direction("xh", "zu")
ENGLISH = "We would like to thank all of the people who came to the meeting this morning."
FAULTY = {
    "empty": ("Goodbye", " - "),
    "copy": ("Cape Town", "cape town!"),
    "ratio": ("No", "Ngiyabonga kakhulu ngokuthi ungisize namuhla ekuseni"),
    "language": (ENGLISH, "The children are going to the school because their teacher is waiting there."),
    "duplicate": ("I will still love you", "Ngisazokuthanda."),
}


@pytest.mark.parametrize(
    "text", ["Tshivenḓa ṱhoho ṅwana ḽa ṋea", "Sesotho š ô ’m’e 'na", "isiZulu eGoli ng’ombe ½"]
)
def test_normalising_keeps_letters_apostrophes_and_capitals(text):
    untidy = "\ufeff " + unicodedata.normalize("NFD", text).replace(" ", "\xa0\u2028") + "\u200b\t"
    assert normalise(untidy) == text


def test_sentences_compare_without_case_spacing_or_punctuation():
    assert key("It's  Ṱhoho.") == key("it ’ s t\u032dhoho") != key("its thoho") == key("“It’s” THOHO")
    assert key("Sawubona") == 3855444030353005849  # pinned: a new hash would move every user's test set


@pytest.mark.parametrize("off", [None, *FAULTY, "all"])
def test_each_filter_accounts_for_its_pairs_and_can_be_turned_off(tmp_path, write_sides, off):
    english, zulu = zip(("I will still love you", "Ngisazokuthanda"), *FAULTY.values(), strict=True)
    stem = write_sides(tmp_path / "talk", en=english, zu=zulu)
    corpus = prepare(DataOptions(data=[stem], split="100/0/0", no_filter=[off] if off else []))
    corpus.write_removed(tmp_path / "removed.jsonl")
    removed = [json.loads(line) for line in read_lines(tmp_path / "removed.jsonl")]
    expected = [(reason, "talk", line) for line, reason in enumerate(FAULTY, 2) if off not in (reason, "all")]
    assert [(each["reason"], each["origin"], each["line"]) for each in removed] == expected
    assert corpus.sizes("train")[EN_ZU] == 6 - len(expected)
    assert read_lines(f"{stem}.zu") == list(zulu)


def test_given_sets_stay_raw_and_are_warned_of(tmp_path, write_sides, sentences, caplog):
    english, zulu = ["News  Crawl "] * 10 + [""], sentences("zu", range(11))
    write_sides(tmp_path / "test/a", en=english, zu=zulu)
    write_sides(tmp_path / "train/a", **{x: [f"{s} ." for s in sentences(x, range(20, 99))] for x in EN_ZU})
    corpus = prepare(DataOptions(data=[tmp_path]))
    assert corpus.pairs("test", EN_ZU.reversed()).to_dict() == {
        "source": zulu,
        "target": english,
        "origin": ["a"] * 11,
        "role": ["data"] * 11,
    }
    assert corpus.sizes("dev")[EN_ZU] > 0
    assert len(corpus.pairs("train", XH_ZU)) == 0
    for warning in ("10 rows have the same en side", "empty side: 1, first at line 11", "pre-tokenised"):
        assert warning in caplog.text


def test_a_test_sentence_reaches_training_through_no_pair(tmp_path, write_sides, sentences):
    write_sides(
        tmp_path / "test/a", en=["Go well, my friend, and come back soon."], zu=["Hamba kahle, mngane."]
    )
    write_sides(
        tmp_path / "train/a.xh-zu", xh=["Hamba kakuhle", "Molo"], zu=["hamba KAHLE mngane", "Sawubona"]
    )
    write_sides(
        tmp_path / "train/a.en-zu", en=["Go well, my friends, and come back soon."], zu=["Hambani kahle"]
    )
    corpus = prepare(DataOptions(data=[tmp_path], split="100/0/0", no_filter=["all"]))
    assert list(corpus.pairs("train", XH_ZU)["target"]) == ["Sawubona"]
    assert corpus.describe([XH_ZU])["removed"] == {"leak": 1}
    assert [near.train for near in corpus.near_copies] == ["Go well, my friends, and come back soon."]
    assert corpus.monolingual(["hamba kahle mngane", "sala kahle"]) == ["sala kahle"]


def test_dev_and_test_options_replace_the_datas_own(tmp_path, write_sides, sentences):
    for folder, numbers in {
        "a/train": range(50),
        "a/test": range(45, 55),
        "b/dev": [60],
        "b/test": [0],
    }.items():
        write_sides(tmp_path / folder / "x", **{x: sentences(x, numbers) for x in EN_ZU})
    options = DataOptions(
        data=[tmp_path / "a"], dev=[tmp_path / "b"], test=[tmp_path / "b"], no_filter=["language"]
    )
    described = prepare(options).describe([EN_ZU])
    assert [each["pairs"] for each in described["pairs"]["en-zu"].values()] == [44, 1, 1]
    assert described["removed"] == {"leak": 6, "replaced": 10}
    assert described == prepare(options).describe([EN_ZU])
    assert str(tmp_path) not in json.dumps(described)
    assert read_test_set(DataOptions(data=[tmp_path / "a"])).sizes("test")[EN_ZU] == 10
    assert read_test_set(DataOptions(data=[tmp_path / "a/train"])).sizes("test")[EN_ZU] == 50


def test_flores_is_for_testing_only(tmp_path):
    for split in ("dev", "devtest"):
        (tmp_path / split).mkdir()
        for language in ("eng", "zul"):
            (tmp_path / split / f"{language}_Latn.{split}").write_text(f"{language} {split}\n")
    assert read_test_set(DataOptions(data=[tmp_path])).pairs("test", EN_ZU)[0]["target"] == "zul devtest"
    with pytest.raises(DataError, match="FLORES"):
        prepare(DataOptions(data=[tmp_path]))


def test_the_phrasebook_has_every_split_and_says_what_it_is():
    corpus = prepare(DataOptions())
    assert corpus.is_phrasebook
    assert [len(corpus.sizes(split)) for split in ("train", "dev", "test")] == [12, 12, 12]
    assert "unchecked by speakers" in corpus.describe([EN_ZU])["sources"][0]["note"]


@pytest.mark.parametrize(
    "options", [{"split": "70/20/20"}, {"split": "half"}, {"split": "0.1/0.1"}, {"no_filter": ["x"]}]
)
def test_bad_options(options):
    with pytest.raises(SettingsError):
        DataOptions(**options)


def test_the_language_filter_spares_close_and_unknown_languages(shared, tmp_path, write_sides, caplog):
    en, zu, xh, ss = (
        read_lines(shared / f"corpora/flores/dev/{x}_Latn.dev")[:300] for x in ("eng", "zul", "xho", "ssw")
    )
    write_sides(tmp_path / "a", en=en, zu=zu, ss=ss, ndc=xh)
    write_sides(tmp_path / "b", en=en, zu=xh)
    corpus = prepare(DataOptions(data=[tmp_path]))
    assert (
        corpus.removed_counts([EN_ZU, Direction("en", "ss"), Direction("en", "ndc")]).get("language", 0) <= 2
    )
    assert "b.en: the isiZulu side looks like isiXhosa" in caplog.text


def test_the_leaks_of_a_real_corpus(shared):
    mixed = shared / "corpora/mixed"
    corpus = prepare(DataOptions(data=[mixed]))

    def letters(text):
        return "".join(filter(str.isalnum, text.casefold()))

    def sentences_of(bitexts):
        return {letters(text) for bitext in bitexts for side in bitext.sides().values() for text in side}

    train = sentences_of(b for b in corpus.bitexts if b.split == "train")
    assert not train & sentences_of(b for b in corpus.bitexts if b.split != "train")
    found = sentences_of(bitext for reason, bitext in corpus.removed if reason == "leak")
    assert sum(letters(line) in found for line in read_lines(mixed / "test/mafand.en-zu.en")) >= 381
    assert corpus.sizes("train")[EN_ZU] > 28_000


def test_a_given_dev_set_loses_its_faulty_rows_and_a_test_set_stays_whole(
    tmp_path, write_sides, sentences, caplog
):
    caplog.set_level("INFO", "hf_bantu")
    for split, start in (("train", 0), ("dev", 100), ("test", 200)):
        english, zulu = (sentences(language, range(start, start + 60)) for language in ("en", "zu"))
        if split != "train":
            english[:12], zulu[20], zulu[21] = ["News Crawl 2019"] * 12, "", english[21]
        write_sides(tmp_path / split / "a", en=english, zu=zulu)
    corpus, pair = (
        prepare(DataOptions(data=[tmp_path], no_filter=["language", "misaligned"])),
        Direction("en", "zu"),
    )
    assert (corpus.sizes("dev")[pair], corpus.sizes("test")[pair]) == (46, 60)
    assert corpus.removed_counts([pair]) == {"dev copy": 1, "dev duplicate": 12, "dev empty": 1}
    assert "14 of 60 dev rows are set aside" in caplog.text
    assert prepare(DataOptions(data=[tmp_path], no_filter=["dev"])).sizes("dev")[pair] == 60
