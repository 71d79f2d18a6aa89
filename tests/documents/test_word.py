import io
import re
import zipfile

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from hf_bantu.errors import DataError
from tests.documents.stand_ins import backwards, read, run, same


def text(words, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def thing(xml):
    return f"<w:r>{xml}</w:r>"


def field(code, result):
    begin, separate, end = (thing(f'<w:fldChar w:fldCharType="{x}"/>') for x in ("begin", "separate", "end"))
    return begin + thing(f"<w:instrText>{code}</w:instrText>") + separate + result + end


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def with_paragraph(*content):
    document = docx.Document()
    document.styles.add_style("Secret", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{''.join(content)}</w:p>"))
    return saved(document)


def outline(element):
    """A paragraph in short: `b(two)` is bold, and `hyperlink[...]` holds a link's runs."""
    shown = ""
    for child in element:
        name = re.sub("{.*}", "", child.tag)
        if name == "r":
            looks = [re.sub("{.*}", "", each.tag) for each in child.xpath("w:rPr/*[not(self::w:lang)]")]
            shown += f"{'+'.join(looks)}({outline(child)})" if looks else outline(child)
        elif name in ("t", "delText"):
            shown += child.text
        elif name != "rPr":
            shown += f"{name}[{outline(child)}]" if len(child) else f"<{name}>"
    return shown


RAISED = '<w:vertAlign w:val="superscript"/>'
CASES = {
    "a non-breaking hyphen": (
        [text("take 1"), thing("<w:noBreakHyphen/>"), text("2 now")],
        ["take 1\u20112 now"],
        "NOW 1<noBreakHyphen>2 TAKE",
    ),
    "a power": (
        [text("about 10"), text("3", RAISED), text(" germs")],
        ["about 10³ germs"],
        "GERMS 10vertAlign(3) ABOUT",
    ),
    "a power from LibreOffice": (
        [text("in 5 m"), text("2", '<w:position w:val="8"/>')],
        ["in 5 m²"],
        "mposition(2) 5 IN",
    ),
    "a struck-out dose": (
        [text("take "), text("10", "<w:strike/>"), text("5 ml")],
        ["take [10]5 ml"],
        "ML 5strike(10) TAKE",
    ),
    "long hidden text": (
        [text("go "), text("a long hidden note", "<w:vanish/>"), text("home")],
        ["go home", "a long hidden note"],
        "HOMEvanish(NOTE HIDDEN LONG A) GO",
    ),
    "text hidden by its style": (
        [text("go home"), text("note", '<w:rStyle w:val="Secret"/>')],
        ["go home", "note"],
        "HOME GOrStyle(NOTE)",
    ),
    "tracked changes": (
        [
            text("go "),
            f"<w:del>{thing('<w:delText>away</w:delText>')}</w:del><w:moveFrom>{text('moved')}</w:moveFrom>",
            f"<w:ins>{text('straight back home')}</w:ins>",
        ],
        ["go straight back home"],
        "ins[HOME BACK STRAIGHT]moveFrom[moved]del[away] GO",
    ),
    "bold, in runs that Word has split": (
        [
            text("ta"),
            "<w:proofErr/>",
            text("ke ", '<w:lang w:val="en-GB"/>'),
            text("two", "<w:b/>"),
            text(" now"),
        ],
        ["take two now"],
        "NOW b(TWO) TAKE",
    ),
    "mostly bold": ([text("never ever", "<w:b/>"), text(" go")], ["never ever go"], "GO b(EVER NEVER)"),
    "a link": (
        [text("see "), f"<w:hyperlink>{text('our own guide')}</w:hyperlink>", text(" now")],
        ["see our own guide now"],
        "NOW hyperlink[GUIDE OWN OUR] SEE",
    ),
    "a link as a field": (
        [text("see "), field(' HYPERLINK "a"', text("our guide"))],
        ["see our guide"],
        "<fldChar><instrText><fldChar>GUIDE OUR<fldChar> SEE",
    ),
    "a page number": (
        [text("page "), field("PAGE", text("iv"))],
        ["page iv"],
        "<fldChar><instrText><fldChar>iv<fldChar> PAGE",
    ),
    "a symbol in a unit": (
        [text("take 5 "), thing('<w:sym w:font="Symbol" w:char="F06D"/>'), text("g now")],
        ["take 5 □g now"],
        "NOW <sym>g 5 TAKE",
    ),
    "a bookmark and a note": (
        [
            text("a "),
            "<w:bookmarkStart/>",
            text("b"),
            "<w:bookmarkEnd/>",
            thing("<w:footnoteReference/>"),
            text(" c"),
        ],
        ["a b c"],
        "C <footnoteReference><bookmarkStart>B<bookmarkEnd> A",
    ),
    "a tab inside a link": (
        [f"<w:hyperlink>{text('a b')}{thing('<w:tab/>')}{text('c d')}</w:hyperlink>"],
        ["a b", "c d"],
        "hyperlink[B A<tab>D C]",
    ),
    "a content control": (
        [text("dear "), f"<w:sdt><w:sdtContent>{text('your name')}</w:sdtContent></w:sdt>"],
        ["dear your name", "your name"],
        "sdt[sdtContent[NAME YOUR]] DEAR",
    ),
}


@pytest.mark.parametrize(("content", "seen", "expected"), CASES.values(), ids=CASES)
def test_the_model_sees_the_words_and_the_markup_follows_them(content, seen, expected):
    result = run("a.docx", with_paragraph(*content), backwards, actual := [])
    assert (actual, outline(docx.Document(io.BytesIO(result)).paragraphs[0]._p)) == (seen, expected)


def test_a_translator_that_changes_nothing_gives_the_same_file():
    original = with_paragraph(*(each for content, _, _ in CASES.values() for each in content))
    assert run("a.docx", original, same) == original


def test_a_sentence_does_not_land_inside_a_tracked_change():
    original = with_paragraph(text("thank "), f"<w:ins>{text('you')}</w:ins>")
    result = run("a.docx", original, lambda parts: [parts[1], "ngiyabonga", parts[3]])
    assert outline(docx.Document(io.BytesIO(result)).paragraphs[0]._p) == "ngiyabonga"


def test_the_spelling_checker_is_told_the_language():
    original = with_paragraph(text("hello", '<w:b/><w:lang w:val="en-GB"/>'), text(" you", "<w:rPrChange/>"))
    document = docx.Document(io.BytesIO(run("a.docx", original)))
    assert set(document.element.xpath("//w:r/w:rPr/w:lang/@w:val")) == {"zu-ZA"}
    assert document.element.xpath("//w:lang/following-sibling::w:rPrChange")
    assert document.styles.element.xpath("w:docDefaults//w:lang/@w:val") == ["zu-ZA"]


def test_every_part_of_a_document_is_translated():
    box = f"<w:pict><w:txbxContent><w:p>{text('Box')}</w:p></w:txbxContent></w:pict>"
    document = docx.Document(io.BytesIO(with_paragraph(text("Body"), thing(box))))
    document.add_heading("Harvest", 1)
    document.add_comment(document.paragraphs[1].runs, "Remark")
    document.add_table(1, 1).cell(0, 0).add_table(1, 1).cell(0, 0).text = "Inner cell"
    document.sections[0].header.paragraphs[0].text = "Header"
    note = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p>{text('Note')}</w:p></w:footnote></w:footnotes>"
    notes = Part(
        PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, note.encode(), document.part.package
    )
    document.part.relate_to(notes, RELATIONSHIP_TYPE.FOOTNOTES)

    result = run("a.docx", saved(document))

    assert sorted(read("a.docx", result)) == [
        "BODY",
        "BOX",
        "HARVEST",
        "HEADER",
        "INNER CELL",
        "NOTE",
        "REMARK",
    ]
    assert docx.Document(io.BytesIO(result)).paragraphs[1].style.name == "Heading 1"


@pytest.mark.parametrize(
    ("name", "message"), [("a.docx", "not a Word document"), ("a.xlsx", "not a readable")]
)
def test_a_file_that_is_not_what_it_says_is_refused(name, message):
    with pytest.raises(DataError, match=message):
        run(name, b"plain text")


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(65 * 2**20))
    for name in ("a.docx", "a.xlsx"):
        with pytest.raises(DataError, match="unpacks to more than the limit for it, 64 MiB"):
            run(name, packed.getvalue())


def test_a_document_of_too_many_parts_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b"<w:p/>" * 2_000_001)
    with pytest.raises(DataError, match="over 2,000,000 XML tags"):
        run("a.docx", packed.getvalue())
