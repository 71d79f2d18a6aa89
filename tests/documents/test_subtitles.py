import pytest

from hf_bantu.errors import DataError
from tests.documents.stand_ins import read, run, same, says

VTT = """WEBVTT - Safe water
Kind: captions

NOTE keep this note

STYLE
::cue { color: yellow }

first
00:01.000 --> 00:03.000 align:start line:0
Boil the water
before you drink.

00:03.000 --> 00:04.000
Give the child 5 ml

00:04.000 --> 00:06.000
of salt &amp; sugar.

00:07.000 --> 00:08.000
- Is it <i>safe</i>?
- Yes.

00:09.000 --> 00:10.000

00:20.000 --> 00:21.000
<v Thandi>thank you
"""
SRT = """1
00:00:01,000 --> 00:00:03,000
{\\an8}Boil the
water.

2
00:00:04,000 --> 00:00:05,000
2
""".replace("\n", "\r\n")


def test_a_sentence_is_whole_over_lines_and_cues():
    assert read("a.vtt", VTT) == [
        "Boil the water before you drink.",
        "Give the child 5 ml of salt & sugar.",
        "- Is it safe?",
        "- Yes.",
        "thank you",
    ]


def test_all_but_the_words_stays():
    assert (run("a.vtt", VTT, same), run("a.srt", SRT, same)) == (VTT, SRT)
    expected = VTT
    for text in ("Boil the water", "before you drink", "Give the child 5 ml", "of salt", "sugar", "Is it"):
        expected = expected.replace(text, text.upper())
    assert run("a.vtt", VTT) == expected.replace("safe<", "SAFE<").replace("Yes", "YES").replace(
        "thank you", "THANK YOU"
    )
    assert run("a.srt", SRT) == SRT.replace("Boil the", "BOIL THE").replace("water", "WATER")


def test_cues_need_no_numbers():
    text = "00:00:01,000 --> 00:00:02,000\nGo.\n\n00:00:03,000 --> 00:00:04,000\nRest.\n"
    assert run("a.srt", text) == text.upper()


def test_no_cue_is_left_empty_by_a_short_translation():
    assert run("a.vtt", VTT.split("\n\n00:07")[0], says("Yebo")).count("\nYebo") == 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.vtt", "Hello\n", "must start with the line WEBVTT"),
        ("a.srt", SRT.replace("00:00:04,000", "four"), "line 7: this cue's number or times"),
    ],
)
def test_a_broken_file_is_refused(name, text, message):
    with pytest.raises(DataError, match=message):
        run(name, text)
