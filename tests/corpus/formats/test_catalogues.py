"""TMX, gettext PO and XLIFF."""

import pytest

from hf_bantu.errors import DataError


def tmx(path, english):
    path.write_text(
        f'<tmx><body><tu><tuv xml:lang="en">{english}</tuv>'
        '<tuv xml:lang="zu"><seg>a</seg></tuv></tu></body></tmx>'
    )
    return path


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ("Wash hands<ph>&lt;br/&gt;</ph>Drink water", "Wash hands Drink water"),
        ("Wash<ept>&lt;/li></ept><bpt>&lt;li></bpt>Drink", "Wash Drink"),
        ("Hello <ph>{name}</ph>, <ph>%d</ph> left", "Hello {name}, %d left"),
        ('<ph x="1"/>See<ph>&lt;img alt="<sub>a map</sub>"></ph>.', "See."),
        ("un<bpt>{\\b </bpt>safe<ept>}</ept>ly", "unsafely"),
    ],
)
def test_codes_in_a_segment(tmp_path, pairs_in, segment, text):
    assert pairs_in(tmx(tmp_path / "a.tmx", f"<seg>{segment}</seg>")) == [(text, "a")]


def test_a_unit_without_a_segment_is_refused(tmp_path, pairs_in):
    with pytest.raises(DataError, match="line 1: the en side of this unit has no <seg>"):
        pairs_in(tmx(tmp_path / "a.tmx", "Wash hands"))


ENTRIES = """
msgid "Open %s"
msgstr "Vula "
"i-%s"

#, fuzzy
msgid "Close"
msgstr "Vula"

msgid "Save"
msgstr ""

msgid "A file"
msgid_plural "Files"
msgstr[0]
"Ifayela"
msgstr[1] "Amafayela"

#~ msgid "Old"
#~ msgstr "Dala"
"""


@pytest.mark.parametrize(("name", "header"), [("a.po", "Language: zu_ZA\\n"), ("app-zu.po", "")])
def test_po(tmp_path, pairs_in, name, header):
    (tmp_path / name).write_text(f'msgid ""\nmsgstr "{header}"\n{ENTRIES}')
    expected = [("Open %s", "Vula i-%s"), ("A file", "Ifayela"), ("Files", "Amafayela")]
    assert pairs_in(tmp_path / name, pair="en-xh") == expected


def test_a_po_file_is_read_in_the_charset_that_it_names(tmp_path, pairs_in):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\n'
    (tmp_path / "zu.po").write_text(f'{header}msgid "Café"\nmsgstr "Ikhefi"\n', encoding="latin-1")
    assert pairs_in(tmp_path / "zu.po", pair="en-zu") == [("Café", "Ikhefi")]


XLIFF_1 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en-US" target-language="zu-ZA"><body><group>
<trans-unit><source><g>Open</g> <x equiv-text="{0}"/></source>
<target>Vula <x equiv-text="{0}"/></target></trans-unit>
<trans-unit><source>Close</source><target state="needs-review-translation">Vula</target></trans-unit>
<trans-unit><source>Save</source><alt-trans><target>Gcina</target></alt-trans></trans-unit>
<trans-unit translate="no"><source>OK</source><target>OK</target></trans-unit>
<trans-unit approved="no"><source>Yes</source><target state="translated">Yebo</target></trans-unit>
</group></body></file></xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="zu">
<file>
<unit><originalData><data id="d">{0}</data></originalData>
<segment><source><pc>Open</pc> <ph dataRef="d"/></source><target>Vula <ph dataRef="d"/></target></segment>
<ignorable><source> </source></ignorable>
<segment state="initial"><source>Close</source><target>Vula</target></segment>
<segment><source>Save</source><target/></segment>
<segment state="final"><source>Yes</source><target>Yebo</target></segment></unit></file></xliff>"""


@pytest.mark.parametrize("text", [XLIFF_1, XLIFF_2], ids=["1.2", "2.0"])
def test_xliff(tmp_path, pairs_in, text):
    (tmp_path / "a.xlf").write_text(text)
    assert pairs_in(tmp_path / "a.xlf") == [("Open {0}", "Vula {0}"), ("Yes", "Yebo")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("zu.po", 'msgid "Save"\nmsgstr ""\n', "no finished translation"),
        ("zu.po", "Save = Gcina\n", "not a gettext catalogue: line 1"),
        ("a.po", 'msgid "Save"\nmsgstr "Gcina"\n', "give --pair"),
        ("a.xlf", "<xliff>", "not readable XLIFF"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, pairs_in, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=message):
        pairs_in(tmp_path / name)
