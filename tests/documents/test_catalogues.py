import re
import shutil
import subprocess

import polib
import pytest
from lxml import etree

from hf_bantu.documents.left import Left
from hf_bantu.errors import DataError, LanguageError
from tests.documents.stand_ins import backwards, read, run, same, says

PO = r"""# A comment
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

msgid "Done already"
msgstr "Kwenziwe"

#: main.c:4
#, no-wrap
msgctxt "menu"
msgid ""
"Save the "
"\"file\"\n"
msgstr ""

msgid "One sheep"
msgid_plural "Many sheep"
msgstr[0] ""
msgstr[1] ""

#~ msgid "Old"
#~ msgstr ""
"""

XLIFF_1 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file original="a" source-language="en-GB" datatype="html"><body>
  <trans-unit id="1"><source>take <g id="b">two</g> <x id="p"/> now</source><note>Kept</note></trans-unit>
  <trans-unit id="2"><source>Done</source><target state="final">Kwenziwe</target></trans-unit>
  <group translate="no"><trans-unit id="3"><source>Brand</source></trans-unit></group>
  <trans-unit id="4">
  <source>a <bpt id="1">&lt;b></bpt>b<ept id="1">&lt;/b></ept></source><target/></trans-unit>
</body></file></xliff>"""

XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"><file id="f">
<unit id="1"><segment><source>take <pc id="b">two</pc> <ph id="p"/> now</source></segment>
<segment state="final"><source>Done</source><target>Kwenziwe</target></segment></unit></file></xliff>"""


def test_only_empty_messages_are_filled_and_they_are_fuzzy():
    assert read("a.po", PO) == ['Save the "file"', "One sheep", "Many sheep"]
    assert run("a.pot", PO) == (
        PO.replace("Language: ", "Language: zu")
        .replace("CHARSET", "UTF-8")
        .replace("n != 1", "n > 1")
        .replace("#, no-wrap", "#, fuzzy, no-wrap")
        .replace('\\n"\nmsgstr ""', '\\n"\nmsgstr "SAVE THE \\"FILE\\"\\n"')
        .replace('msgid "One', '#, fuzzy\nmsgid "One')
        .replace('[0] ""', '[0] "ONE SHEEP"')
        .replace('[1] ""', '[1] "MANY SHEEP"')
    )
    assert [entry.msgid for entry in polib.pofile(run("a.po", PO)).translated_entries()] == ["Done already"]


@pytest.mark.parametrize(
    ("label", "expected"),
    [("_Save", "_SAVE"), ("Co_mment: ", "_COMMENT: "), ("Save &As", "&SAVE AS"), ("Q&A", "Q&A")],
)
def test_a_menu_s_shortcut_does_not_split_its_word(label, expected):
    assert polib.pofile(run("a.po", f'msgid "{label}"\nmsgstr ""\n'))[0].msgstr == expected


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="msgfmt is not on PATH")
def test_gettext_accepts_the_result(tmp_path):
    (tmp_path / "a.po").write_text(run("a.po", PO, says('é "\\')), encoding="utf-8")
    subprocess.run(["msgfmt", "--use-fuzzy", "-o", "a.mo", "a.po"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(("name", "text"), [("a.po", PO), ("a.xlf", XLIFF_1), ("a.xliff", XLIFF_2)])
def test_a_full_catalogue_stays_as_it_is(name, text):
    full = run(name, text, same)
    assert run(name, full) == full != text


def test_only_empty_xliff_targets_are_filled_and_they_need_review():
    state = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
    expected = (
        XLIFF_1.replace('"html"', '"html" target-language="zu"')
        .replace("<note>", f'<target {state}>NOW <x id="p"/> <g id="b">TWO</g> TAKE</target><note>')
        .replace(
            "<target/>", f'<target {state}><bpt id="1">&lt;b></bpt>B<ept id="1">&lt;/b></ept> A</target>'
        )
    )
    assert canonical(run("a.xlf", XLIFF_1, backwards)) == canonical(expected)
    expected = (
        XLIFF_2.replace('"en"', '"en" trgLang="zu"')
        .replace("<segment>", '<segment state="initial" subState="hf-bantu:needs-review">')
        .replace("now</source>", 'now</source><target>NOW <ph id="p"/> <pc id="b">TWO</pc> TAKE</target>')
    )
    assert canonical(run("a.xlf", XLIFF_2, backwards)) == canonical(expected)


def catalogue(message, flag="no-wrap"):
    return f'#, {flag}\nmsgid "{polib.escape(message)}"\nmsgstr ""\n'


@pytest.mark.parametrize(
    ("flag", "message", "expected"),
    [
        ("c-format", "a % d b %-*s c %<PRIu64>", "% d C %-*s B %<PRIu64> A"),
        ("python-format", "a %(my name)s b", "B %(my name)s A"),
        ("python-brace-format", "a {0:>{width}} b {{", "{{ B {0:>{width}} A"),
        ("qt-format", "a %L1 b %2", "%2 B %L1 A"),
        ("sh-format", "a $x b", "B $x A"),
        ("lisp-format", "a ~A b ~:D", "~A B ~:D A"),
        ("ruby-format", "a %<n>d b %{who}", "%{who} B %<n>d A"),
        ("java-format", "it''s {0,number,#.##} b", "B {0,number,#.##} IT''S"),
        ("java-format", "it''s {0} b", "B {0} IT''S"),
        ("java-format", "{0,choice,0#no men|1<{0} men}", "{0,choice,0#MEN NO|1<MEN {0}}"),
    ],
)
def test_each_language_s_directives_stay_and_unnamed_ones_keep_their_order(flag, message, expected):
    assert polib.pofile(run("a.po", catalogue(message, flag), backwards))[0].msgstr == expected


def test_a_message_that_would_crash_its_program_stays_empty_and_is_named():
    text, left = catalogue("Save all", "c-format"), Left()
    assert run("a.po", text, says("Gcina 100%"), left=left) == text
    assert list(left.excerpts.values()) == [["Save all"]]


def test_a_shortcut_in_a_small_word_is_told_from_a_name_by_the_other_messages():
    text = "\n".join(map(catalogue, ["Page or_dering", "No ordering", "Bad file_name"]))
    assert read("a.po", text) == ["Page ordering", "No ordering", "Bad file_name"]


def test_any_layout_that_gettext_accepts_is_read():
    text = 'msgid\n"A"\nmsgid_plural "B"\nmsgstr [0]\n"x" msgstr[1] "y"'
    text += '\n\n#, c-format\n\n  msgid "\\101" "b" msgstr""'
    assert read("a.po", text) == ["Ab"]
    assert run("a.po", text).endswith(text.replace("#,", "#, fuzzy,").replace('msgstr""', 'msgstr "AB"'))


@pytest.mark.parametrize(("language", "forms"), [("zu", ["ONE SHEEP", "MANY SHEEP"]), ("yo", ["MANY SHEEP"])])
def test_a_template_gets_its_language_s_plurals(language, forms):
    template = PO.replace("2; plural=(n != 1)", "INTEGER; plural=EXPRESSION")
    result = polib.pofile(run("a.pot", template, target=language))
    assert result.metadata["Plural-Forms"].startswith(f"nplurals={len(forms)};")
    assert list(result.find("One sheep").msgstr_plural.values()) == forms


def xliff(source, target=""):
    unit = f'<trans-unit id="1"><source>{source}</source>{target}</trans-unit>'
    return f'<xliff version="1.2"><file><body>{unit}</body></file></xliff>'


def target_of(text):
    return "".join(re.findall("<target[^>]*>(.*)</target>", text))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Save &amp;As", "&amp;AS SAVE"),
        ("E&amp;xit 2", "2 &amp;EXIT"),
        (
            "{n, plural, offset:1 =0 {no men} other {# men}}",
            "{n, plural, offset:1 =0 {MEN NO} other {MEN #}}",
        ),
        (
            '{g, select, she {{n, plural, other {her <x id="n"/> pots}}} other {at {t, time, short}}}',
            '{g, select, she {{n, plural, other {POTS <x id="n"/> HER}}} other {{t, time, short} AT}}',
        ),
        ("{n, plural, other {'em all}}", "{n, plural, other {ALL 'EM}}"),
        ("{n, plural, other {boys' all}}", "{n, plural, other {ALL BOYS''}}"),
        ("{n, plural, one {never closed}", ""),
    ],
)
def test_shortcuts_and_icu_messages_in_xliff(source, expected):
    assert target_of(run("a.xlf", xliff(source), backwards)) == expected


@pytest.mark.parametrize(
    ("state", "target", "expected"),
    [
        ("new", "Go", "GO"),
        ("needs-translation", "Go", "GO"),
        ("new", "Hamba", "Hamba"),
        ("final", "Go", "Go"),
    ],
)
def test_a_waiting_copy_of_the_source_is_translated(state, target, expected):
    assert target_of(run("a.xlf", xliff("Go", f'<target state="{state}">{target}</target>'))) == expected


def canonical(text):
    return etree.tostring(etree.fromstring(text.encode()), method="c14n")


@pytest.mark.parametrize(
    ("name", "text", "error", "message"),
    [
        ("a.po", PO.replace("Language: ", "Language: xh_ZA"), LanguageError, "into isiXhosa, not isiZulu"),
        ("a.xlf", XLIFF_1.replace("en-GB", "fr"), LanguageError, "from French"),
        ("a.po", "just words\n", DataError, "not a gettext catalogue"),
        ("a.po", __file__, DataError, "not a gettext catalogue"),
        ("a.xlf", "<xliff>", DataError, "not well-formed"),
        ("a.xlf", "<tmx/>", DataError, "not XLIFF"),
    ],
)
def test_a_wrong_file_is_refused(name, text, error, message):
    with pytest.raises(error, match=message):
        run(name, text)
