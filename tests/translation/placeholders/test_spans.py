import re
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hf_bantu
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.translation.drafts import EDITS, Protected, count_edits, text_of
from hf_bantu.translation.placeholders.spans import find_spans
from hf_bantu.translation.translator import Hop, Translator
from tests.pretending import Pretender, pretend, translate

STORED = Path(__file__).parents[2] / "stored"
SPANS = [
    *("-20", "5-10 ml", "2027-03-14", "14/03/2027", "R1,250.75", "2–8 °C", "*134*832#", "COVID-19", "08h00"),
    *("500 mg", "0.5 mg/kg", "1\u00a0000\u00a0000", "$3.50", "45%", "9:30 am", "H5N1", "1½", "10³", "+27"),
    *("{name}", "%(count)s", "%1$s", "{{ user }}", "%d", "<br/>", '<img src="a. B.png">', "&amp;", "@nomsa"),
    *("https://example.org/a_(b)?c=1", "nomsa@example.co.za", "gov.za/water", "docs/water.md"),
    *("%'d", "%2$lu", "%.*s", "%A, %d %B %Y", "%H:%M", "--force", "%APPDATA%", "{% endif %}"),
    *("12(1)(a)", "22C (1)(b)(iii)", "(2)(c)", "HIV+", "HIV-", "CD4+", "Rh-", "18+", "R5 million", "$2.6bn"),
    *("60 km/hr", "5 mg per kg", "30 min", "2 g/day", "15 mg/kg/day", "125 mg/5 ml", "80/minute"),
    *("😀", "👩🏾‍⚕️", "🇿🇦", "→", "*****"),
]


@pytest.mark.parametrize("span", SPANS)
def test_a_span_is_found_whole(span):
    assert [found.text for _, found in find_spans(f"Use {span}, then rest.")] == [span]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ngo-2027 nabangu25, ku--5 ne-COVID-19", ["2027", "25", "-5", "COVID-19"]),
        ("a 5-day course for 2 men on the 18th", ["5", "2", "18"]),
        ("5 mg per day for 3 minutes (or 2 months)", ["5 mg", "3", "2"]),
        ("I-HIV, HIV-positive child(s) in 2020 (WHO)", ["2020"]),
        ("50% sure, and/or well-known... Stop.Go", ["50%"]),
    ],
)
def test_the_words_around_a_span_are_left_to_the_model(text, expected):
    assert [found.text for _, found in find_spans(text)] == expected


def mangled(random):
    """A model that drops, repeats, reorders, glues and invents."""

    def model(text):
        words = [word for word in text.split() for _ in range(random.choice([0, 1, 1, 1, 2, 6]))]
        words += random.sample(["umuntu", "ngo-", "37", "5", "%d", "{name}", "<br/>", "\U000f0000", "\n"], 2)
        random.shuffle(words)
        return "".join(word + random.choice(["", " ", " ", " ", ", "]) for word in words)

    return model


@given(
    st.lists(st.sampled_from([*SPANS, *["take", "water", "daily.", "Then"] * 9]), max_size=14, unique=True),
    st.randoms(),
    st.sampled_from([12, 300]),
    st.integers(1, 2),
)
def test_whatever_a_model_does_each_span_comes_out_once(words, random, limit, models):
    hops = [Hop(Pretender(mangled(random), limit), Direction("en", "zu")) for _ in range(models)]
    output = Translator({Direction("en", "zu"): hops}).translate(" and ".join(words), to="zu")
    assert "\n" not in output
    for span in sorted(set(words) & set(SPANS), key=len, reverse=True):
        assert output.count(span) == 1
        output = output.replace(span, "\n")


def marked(children):
    return st.lists(children, max_size=4).map(
        lambda inside: [
            Protected("<b>", "open"),
            *(p for each in inside for p in each),
            Protected("</b>", "close"),
        ]
    )


LEAVES = st.one_of(
    st.sampled_from(["take ", "two pills", " ", ". Then ", "5 ml", "- ", "\n", "\t", "rest.", "😀"]),
    st.builds(Protected, st.sampled_from(["", "code", "7"]), st.sampled_from(["word", "mark"])),
).map(lambda part: [part])


def nesting(parts):
    """Each tag's enclosing tags, by identity."""
    opened, found = [], {}
    for part in parts:
        if isinstance(part, Protected):
            assert id(part) not in found
            found[id(part)] = None if part.role == "word" else tuple(opened)
            if part.role == "open":
                opened.append(id(part))
            elif part.role == "close":
                opened.pop()
    return found


@given(st.lists(st.recursive(LEAVES, marked, max_leaves=8), max_size=5), st.randoms())
def test_a_format_s_parts_come_back_once_and_nested_as_they_were(nested, random):
    segment = [part for parts in nested for part in parts]
    [draft] = pretend(mangled(random)).draft([segment], to="zu")
    assert nesting(draft.parts) == nesting(segment)
    [same] = pretend(str).draft([segment], to="zu")
    assert same.text.split() == text_of(segment).split()


def test_the_model_places_a_span_and_joins_its_prefix():
    model = {"Take 37 in 2027, 43.": "43, ngo-2027 thatha u-37."}
    [draft] = pretend(model).draft(["Take 5-10 ml in 2027, {name}."], to="zu")
    assert draft.text == "{name}, ngo-2027 thatha u-5-10 ml."
    assert not any(count_edits([draft]).values()) and "span" not in dict(draft.doubts)


@pytest.mark.parametrize(
    ("source", "output", "expected", "is_edited"),
    [
        ("The child wants 25 books.", "Ingane ifuna izincwadi.", "Ingane ifuna 25 izincwadi.", True),
        ("The child wants 25 books.", "Ifuna ezingu-52.", "Ifuna ezingu-25.", True),
        ("Take 500 mg now.", "Thatha 500 manje u-500.", "Thatha 500 mg manje.", True),
        ("Take 500 mg now.", "Thatha -500 manje.", "Thatha 500 mg manje.", False),
        ("Take 2 of 500 mg.", "Thatha 2 500.", "Thatha 2, 500 mg.", True),
        ("It rose 25%.", "Yakhuphuka ngo-25%.", "Yakhuphuka ngo-25%.", False),
        ("Pay R150.00 now.", "Khokha u-R150 manje.", "Khokha u-R150.00 manje.", False),
        ("Give %s to %d.", "Nika 43 i-37.", "Nika %s i-%d.", True),
        ("I want 25 books.", "Ngifuna u-25izincwadi .", "Ngifuna u-25 izincwadi.", False),
        ("Sit 😀 down.", "Hlala u-37 phansi.", "Hlala 😀 phansi.", False),
        ("Call +27 (0)11 555-1234 now.", "Manje shayela u-27.", "Manje shayela u-+27 (0)11 555-1234.", False),
        ("Thank you 😀", "Ngiyabonga", "Ngiyabonga 😀", False),
        ("Thank you.", "Bona www.example.org manje.", "Bona manje.", True),
        ("Twelve men came.", "Kwafika angu-12.", "Kwafika angu-12.", False),
    ],
)
def test_what_the_model_got_wrong_is_mended_counted_and_flagged(source, output, expected, is_edited):
    [draft] = pretend(lambda _: output).draft([source], to="zu")
    assert (draft.text, count_edits([draft])["spans_put_back"]) == (expected, is_edited)
    assert "span" in dict(draft.doubts) or not is_edited


def test_each_kind_of_edit_is_counted():
    model = {"One 1.": "Kunye.", "Two.": "kubili " * 9, "Three.": "", "Four.": "Kune."}
    assert count_edits(pretend(model).draft(["One 1. Two.", "Three.", "Four."], to="zu")) == dict.fromkeys(
        EDITS, 1
    )


@pytest.mark.parametrize(
    "line", [*SPANS, "R150.00", "%s", "{} {} {} {}", "----------", "(500 mg)", "<b>5</b>"]
)
def test_a_line_of_spans_alone_never_meets_the_model(line):
    assert translate({}, line) == line


@pytest.mark.parametrize(
    "marker",
    ["● ", "◦ ", "➢ ", "☐ ", "a. ", "a) ", "A. ", "ii. ", "1.1 ", "o\t", "- [ ] ", "  > 2) ", "iv.\t", "•"],
)
def test_a_marker_stays(marker):
    assert translate({"Thank you.": "Ngiyabonga."}, f"{marker}Thank you.") == f"{marker}Ngiyabonga."


def test_a_source_s_own_repeated_signs_are_no_loop():
    assert translate(str.swapcase, "sign Here ---------- {} {} {} {} *****") == (
        "SIGN hERE ---------- {} {} {} {} *****"
    )


def test_formatting_follows_its_words():
    model = {
        "The red dog takes 37 daily.": "Inja ebomvu ithatha u-37 nsuku zonke.",
        "red": "bomvu",
        "dog": "inja",
    }
    assert translate(model, "<u>The <b>red</b> <i>dog</i> takes <em>5 ml</em> daily.</u>") == (
        "<u><i>Inja</i> <b>ebomvu</b> ithatha u-<em>5 ml</em> nsuku zonke.</u>"
    )
    assert translate({"About 10 cells.": "Amaseli angu-10."}, "About 10<sup>3</sup> cells.") == (
        "Amaseli angu-10<sup>3</sup>."
    )


@pytest.mark.parametrize(
    "typed",
    ["The chi\xadld's café.", "The ch\u200bild's café.", "The child’s cafe\u0301.", "The  child's\xa0café."],
)
def test_input_is_cleaned_as_training_text_was(typed):
    assert translate({"The child's café.": "Ikhefi."}, typed) == "Ikhefi."


def test_capitals_are_read_as_ordinary_text_and_given_back():
    model = {"Take 37 from 43, I said.": "Thatha u-37 ku-43."}
    assert translate(model, "TAKE 5 ml FROM www.a.org/b, I SAID.") == "THATHA U-5 ml KU-www.a.org/b."


@pytest.mark.parametrize(
    ("folder", "engine"),
    [
        ("run-1", "transformers"),
        ("export-1", None),
        ("study-1/runs/rnn_search/seed-1", None),
        ("study-1/runs/statistical/seed-1", None),
    ],
)
def test_stored_models_of_every_family_keep_spans_and_read_capitals(folder, engine):
    translator = hf_bantu.load(STORED / folder, engine=engine)
    for span, draft in zip(
        SPANS, translator.draft([f"big red {each} dog" for each in SPANS], to="zu"), strict=True
    ):
        assert draft.text.count(span) == 1 and draft.score < 0
    assert translator.translate("BIG RED DOG RUNS", to="zu").lower() == "zwe za zi zu"
    assert translator.translate("BIG RED DOG RUNS", to="zu").isupper()


@pytest.mark.parametrize("unit", ["a", "1", "1 ", "a.", "1.", "<a ", "{", "-", "A", "a-", "1-", "%", "- "])
def test_a_long_run_of_one_thing_takes_little_time(unit):
    began = time.process_time()
    line = f"Go {unit * 10_000} on"
    assert re.sub(r"\s", "", translate(str, line)) == re.sub(r"\s", "", line)
    assert time.process_time() - began < 3


@pytest.mark.parametrize("unit", ["a", "red,dog;", "Zm9v+/Q7", "<a"])
def test_a_long_run_with_no_space_never_meets_the_model(unit):
    run = unit * (100_000 // len(unit))
    assert translate({"Open 37 now.": "Vula 37 manje."}, f"Open {run} now.") == f"Vula {run} manje."


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("If <b>sick</b> or <i>ill</i>, rest.", "Phumula kakhulu", "<b>Phumula</b> <i>kakhulu</i>"),
        ("Hosted by <a>{logo}</a>", "37 usisingethe", "<a>{logo}</a> usisingethe"),
        ("The king *came* today", "Inkosi 37 ifikile 43 namuhla", "Inkosi *ifikile* namuhla"),
        ("Use --force now.", "Sebenzisa u-37 manje.", "Sebenzisa --force manje."),
    ],
)
def test_a_tag_keeps_words_of_its_own_and_an_option_takes_no_prefix(source, output, expected):
    assert translate(lambda _: output, source) == expected


def test_a_line_with_too_many_spans_is_refused():
    with pytest.raises(DataError, match="Break it into lines"):
        translate(str, "😀 " * 65_001)
