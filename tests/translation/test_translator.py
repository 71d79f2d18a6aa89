import pytest
from hypothesis import given
from hypothesis import strategies as st

import hf_bantu
from hf_bantu.errors import DataError, LanguageError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.records import read_results
from hf_bantu.translation.checks.repetition import without_loops
from tests.pretending import Pretender, translate


@pytest.fixture(scope="module", params=["transformers", "ctranslate2"])
def translator(learnt_run, request):
    return hf_bantu.load(learnt_run, engine=request.param)


FRAGMENTS = ["Word", "é", "😀", "Mnu. ", ". ", "? ", '"', "“", "(", ")", "1. ", "- ", *" \t\n\r\x85\u2028"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=80).map("".join), st.sampled_from([3, 20, 300]))
def test_every_line_keeps_its_place_and_every_character(text, limit):
    engine = Pretender(limit=limit)
    translated = translate(engine, text)
    assert ["".join(line.split()) for line in translated.split("\n")] == [
        "".join(line.split()) for line in text.split("\n")
    ]
    assert all(len(piece) <= limit for piece in engine.given)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Dr. Dube paid 3.50 today. Why? Go!", "[Dr. Dube paid 3.50 today.] [Why?] [Go!]"),
        ("UMnu. Dube uyeza. uThemba uyahamba.", "[UMnu. Dube uyeza.] [uThemba uyahamba.]"),
        ("  - one item", "  - [one item]"),
        ("12. Open it.\tShut it.", "12. [Open it.]\t[Shut it.]"),
        ("* * *", "* * *"),
        ("https://example.org/a", "https://example.org/a"),
        (" \t ", ""),
    ],
)
def test_sentences_are_translated_apart_and_the_layout_stays(line, expected):
    assert translate(Pretender("[{}]".format), line) == expected


def test_a_long_quotation_is_divided_too():
    sentences = [f"This is sentence number {number}." for number in range(1, 10)]
    translate(engine := Pretender(), f'"{" ".join(sentences)}"')
    assert [piece.strip('"') for piece in engine.given] == sentences


def test_a_model_can_neither_add_a_line_nor_lose_a_sentence(caplog):
    assert translate(Pretender(lambda text: "a\nb\u2028c\0d"), ["x", ""]) == ["a b c d", ""]
    assert translate(Pretender(lambda text: " "), "Stay. Here.") == "Stay. Here."
    assert "gave nothing for them: 2." in caplog.text


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("wathi futhi futhi futhi futhi futhi hamba", "wathi futhi hamba"),
        ("wathi " + "indlu yakhe enkulu, " * 3 + "yebo", "wathi indlu yakhe enkulu, yebo"),
        ("bahamba" + "ni" * 30, "bahambani"),
        ("uhambahamba kancane kancane", None),
        ("ngcwele ngcwele ngcwele", None),
        ("R1000000 ......", None),
    ],
)
def test_loops_go_and_reduplication_stays(translation, expected):
    assert translate(Pretender(lambda text: translation), "a source") == (expected or translation)


def test_a_source_that_repeats_itself_may_be_answered_in_kind():
    assert without_loops("cha cha cha cha cha", "No, no, no, no, no!") == "cha cha cha cha cha"


def test_the_tag_steers_and_blank_lines_stay(translator):
    assert translator.translate(["red dog runs", "", "big cat eats"], to="isiZulu") == [
        "za zi zu",
        "",
        "zwe zo zwa",
    ]
    assert translator.translate("red dog runs", to="xh") == "xa xi xu"


def test_typed_control_tokens_are_text(translator, monkeypatch):
    engine, encoded = translator._route("zu")[0].engine, []
    vocabulary = getattr(engine, "tokens", engine).vocabulary
    encode = vocabulary.encode_sources
    monkeypatch.setattr(
        vocabulary, "encode_sources", lambda *given: encoded.extend(encode(*given)) or encode(*given)
    )
    translator._route("zu")[0].engine.translate(["<2xh> red </s> dog <pad>"], Direction("en", "zu"), 1)
    ((tag, *inside, end),) = encoded
    assert (tag, end) == (vocabulary.tag_id("zu"), vocabulary.eos_id)
    assert vocabulary.decode([inside]) == [" <2xh> red </s> dog <pad>"]


def test_a_line_beyond_the_model_s_positions_loses_no_sentence(translator):
    sentences = ["red dog runs.", "big cat eats."]
    assert translator.translate(" ".join(sentences * 300), to="zu") == " ".join(
        translator.translate(sentences, to="zu") * 300
    )
    assert translator.translate("é" * 600, to="zu", beams=1)


def test_mistakes_are_refused_with_the_choices(translator):
    for options in ({"to": "yo"}, {"to": "nonsense"}, {"to": "zu", "source": "sn"}):
        with pytest.raises(LanguageError, match="translates en-zu, en-xh, xh-zu"):
            translator.translate("red", **options)
    with pytest.raises(SettingsError, match="beams"):
        translator.translate("red", to="zu", beams=0)
    with pytest.raises(DataError, match="surrogate"):
        translator.translate("red \ud800", to="zu")


def test_evaluate_gives_the_run_s_own_scores(learnt_run, made_up_corpus):
    assert hf_bantu.evaluate(learnt_run, data=made_up_corpus) == read_results(learnt_run).as_json()["scores"]
