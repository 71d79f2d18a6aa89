import pytest

from hf_bantu.errors import DataError, HfBantuError
from hf_bantu.languages import Direction
from hf_bantu.translation.drafts import Protected
from hf_bantu.translation.placeholders.masking import Placeholders
from hf_bantu.translation.terminology.glossary import Glossary, pattern, with_prefix
from hf_bantu.translation.translator import Hop, Translator
from tests.pretending import Pretender, pretend


@pytest.fixture
def table(tmp_path):
    def write(*rows, header="English\tisiZulu"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.tsv"
        path.write_text("\n".join([header, *map("\t".join, rows)]), encoding="utf-8")
        return path

    return write


def test_what_the_memory_holds_comes_back_as_approved(table):
    memory = table(
        ("It's 2 days.", "Okudala."),
        ("It's 2 days.", "Yizinsuku ezimbili."),
        ("Sit. Wait.", "Hlala ulinde."),
        ("1. Go.", "1. Hamba."),
        ("Not corrected.", ""),
    )
    plain = pretend("[{}]".format)
    translator = plain.using(memory=memory)
    lines = ["Hello. It’s  2 days.", "Sit. Wait.", "- Go.", "IT'S 2 DAYS.", "It's 3 days.", "Not corrected."]
    assert translator.translate(lines, to="zu") == [
        "[Hello.] Yizinsuku ezimbili.",
        "Hlala ulinde.",
        "- Hamba.",
        "YIZINSUKU EZIMBILI.",
        "[It's 3 days.]",
        "[Not corrected.]",
    ]
    [draft] = translator.draft(lines[:1], to="zu")
    assert [each.approved for each in draft.sentences] == [False, True] and not draft.sentences[1].doubts
    assert plain.translate("Go.", to="zu") == "[Go.]"
    assert pretend({}, "zu-en").using(memory=memory).translate("Hamba.", to="en") == "Go."


def test_an_approved_sentence_gets_a_format_s_parts(table):
    translator = pretend({"now": "manje"}).using(memory=table(("Run ls now.", "Manje sebenzisa u-ls.")))
    code, bold, end = Protected("ls"), Protected("<b>", "open"), Protected("</b>", "close")
    [draft] = translator.draft([["Run ", code, " ", bold, "now", end, "."]], to="zu")
    assert draft.parts == (bold, "Manje", end, " sebenzisa u-", code, ".")


def test_a_memory_in_other_or_unnamed_languages_is_refused(table):
    with pytest.raises(DataError, match="en-sn"):
        pretend(str).using(memory=table(("Go.", "Enda."), header="en\tsn"))
    directions = map(Direction.parse, ["en-zu", "en-xh"])
    translator = Translator({each: [Hop(Pretender("[{}]".format), each)] for each in directions})
    unnamed = table(("Go.", "Hamba."), header="source\ttarget")
    with pytest.raises(HfBantuError):
        translator.using(memory=unnamed)
    told = translator.using(memory=unnamed, pair="en-xh")
    assert [told.translate("Go.", to=to) for to in ("zu", "xh")] == ["[Go.]", "Hamba."]


@pytest.mark.parametrize(
    ("word", "is_found"),
    [("Isikole", True), ("ngesikole", True), ("esikoleni", True), ("yesikole", True), ("izikole", False)],
)
def test_a_term_is_found_with_its_prefixes(word, is_found):
    assert bool(pattern("isikole", "zu").search(f"a {word}.")) == is_found


@pytest.mark.parametrize(
    ("prefix", "term", "joined"),
    [
        ("ngo-", "isikole", "ngesikole"),
        ("ne", "umuthi", "nomuthi"),
        ("u-", "isikole", "isikole"),
        ("", "i-HIV", "i-HIV"),
    ],
)
def test_a_prefix_is_joined_as_the_term_s_first_vowel_asks(prefix, term, joined):
    assert with_prefix(prefix, term, "zu") == joined


@pytest.mark.parametrize(
    ("model", "expected", "is_flagged"),
    [
        ({"Go with medicine.": "Hamba nomuthi."}, "Hamba nomuthi.", False),
        ({"Go with medicine.": "Hamba nekhambi.", "medicine": "ikhambi"}, "Hamba nomuthi.", False),
        ({"Go with medicine.": "Hamba.", "Go with 37.": "Hamba no-37."}, "Hamba nomuthi.", False),
        ({"Go with medicine.": "Hamba naye.", "Go with 37.": "Hamba."}, "Hamba umuthi naye.", True),
    ],
)
def test_a_term_gets_its_approved_translation_or_a_flag(table, model, expected, is_flagged):
    translator = pretend({"medicine": "okunye"} | model).using(glossary=table(("Medicine", "Umuthi")))
    [draft] = translator.draft(["Go with medicine."], to="zu")
    assert (draft.text, "term" in dict(draft.doubts)) == (expected, is_flagged)


def test_the_longest_whole_term_counts_and_may_hold_a_span(table):
    glossary = table(("COVID-19 vaccine", "umgomo we-COVID-19"), ("vaccine", "umjovo"), ("get", "thola"))
    translator = pretend(lambda text: text.replace("Forget", "Khohlwa")).using(glossary=glossary)
    assert translator.translate(["Forget COVID-19 vaccine", "VACCINE"], to="zu") == [
        "Khohlwa umgomo we-COVID-19",
        "UMJOVO",
    ]


def test_doubts_name_their_causes_and_order_the_sentences():
    good = "Izingane zidlala ngaphandle kwesikole namhlanje ekuseni."
    model = {
        "The children are playing outside the school this morning.": good,
        "The children are playing outside.": "Those children were playing outside.",
        "The children are playing outside the school, and nobody is watching.": "Ngiyabonga kakhulu.",
        "The children are perhaps playing outside the school today.": good,
    }
    engine = Pretender(model.get, score=lambda text: -4.0 if "perhaps" in text else -0.5)
    sound, *doubtful = pretend(engine).draft([" ".join(model)], to="zu")[0].sentences
    assert not sound.doubts
    for sentence, kind in zip(doubtful, ["language", "length", "confidence"], strict=True):
        assert kind in dict(sentence.doubts) and sentence.risk > sound.risk


DOSES = [
    ("0.5 Tablet daily", "Uhhafu wephilisi ngosuku"),
    ("1.5 Tablet daily", "Iphilisi elingu-1.5 ngosuku"),
]


@pytest.mark.parametrize(
    ("entries", "line", "expected"),
    [
        (DOSES, "0.5 Tablet daily", "Uhhafu wephilisi ngosuku"),
        (DOSES, "  1.5 Tablet daily", "  Iphilisi elingu-1.5 ngosuku"),
        (DOSES, "2.5 Tablet daily", "2.5 [Tablet daily]"),
        (DOSES, "Tablet daily", "[Tablet daily]"),
        ([("Tablet daily", "Elilodwa ngosuku")], "0.5 Tablet daily", "0.5 [Tablet daily]"),
        ([("> 38 is a fever.", "Ngaphezu kuka-38.")], "38 is a fever.", "[38 is a fever.]"),
        ([("> 38 is a fever.", "Ngaphezu kuka-38.")], "> 38 is a fever. Rest.", "Ngaphezu kuka-38. [Rest.]"),
        ([("38 is a fever.", "U-38 yimfiva.")], "> 38 is a fever.", "> [38 is a fever.]"),
        ([("- 5 degrees", "Ngaphansi ngo-5")], "+ 5 degrees", "+ [5 degrees]"),
        ([("2. Go.", "Okwesibili, hamba.")], "3. Go.", "3. [Go.]"),
        ([("Go.", "Hamba."), ("- Go.", "- Hambani.")], "Go.", "Hamba."),
        ([("- Go.", "- Hambani."), ("Go.", "Hamba.")], "- Go.", "- Hambani."),
        ([("• Go.", "Hamba.")], "• Go.", "• Hamba."),
        ([("Go.", "Hamba.")], "2. Go.", "2. Hamba."),
    ],
)
def test_an_exact_entry_wins_and_none_with_another_number_or_sign_is_used(table, entries, line, expected):
    assert pretend("[{}]".format).using(memory=table(*entries)).translate(line, to="zu") == expected


def test_a_review_row_has_a_number_that_may_be_meant_so_that_its_correction_is_found_again():
    [draft] = pretend("[{}]".format).draft(["0.5 Tablet daily"], to="zu")
    assert [(row.source, row.text) for row in draft.sentences] == [("0.5 Tablet daily", "0.5 [Tablet daily]")]


def test_an_entry_with_another_number_is_named_and_its_sentence_flagged(table, caplog):
    memory = table(("Take 2 pills.", "Thatha amabili."), ("Take 15 mg.", "Thatha u-150 mg."))
    drafts = pretend(str).using(memory=memory).draft(["Take 2 pills.", "Take 15 mg."], to="zu")
    assert f"{memory}, row 3: 15, 150" in caplog.text and "row 2" not in caplog.text
    assert [list(dict(draft.doubts)) for draft in drafts] == [[], ["number"]]


@pytest.mark.parametrize(
    ("terms", "sentence", "found"),
    [
        (["AIDS", "aids"], "Hearing aids do not cure AIDS.", ["aids", "AIDS"]),
        (["us", "US"], "Tell us about the US.", ["us", "US"]),
        (["May", "may"], "You may come in May.", ["may", "May"]),
        (["AIDS", "aids"], "Aids for hearing.", ["aids"]),
        (["aids"], "She has AIDS.", []),
        (["US"], "Tell us.", []),
        (["Fever"], "A fever, a FEVER.", ["Fever", "Fever"]),
    ],
)
def test_terms_that_differ_in_case_are_different_terms(terms, sentence, found):
    for order in (terms, terms[::-1]):
        glossary = Glossary([(term, f"1 {term}") for term in order], Direction("en", "zu"))
        assert [place.term.target[2:] for place in glossary.find(sentence, Placeholders())] == found
