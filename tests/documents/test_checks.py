"""Whatever a model does, a document keeps its structure. Another reader than ours is the judge."""

import io
import re
import shutil
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

import docx
import jinja2
import lxml.html
import polib
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hf_bantu.documents import formats, translate_file
from hf_bantu.documents.job import Job
from tests.documents.test_catalogues import catalogue, target_of, xliff
from tests.documents.test_word import saved, text, with_paragraph
from tests.pretending import pretend

WORDS = ["take", "the water", "daily.", "Then", "or", "5 ml"]
NOISE = ["umuntu", "umuntu", "u-", "'", "%", "{", "}", "&", "*", "[", "#", "<", "|", "{%", ":::"]


def translated(name, content, random):
    def model(sentence):
        """It drops, repeats, reorders and invents words."""
        words = [word for word in sentence.split() for _ in range(random.choice([0, 1, 1, 2]))]
        words += random.sample(NOISE, random.randint(0, 2))
        random.shuffle(words)
        return " ".join(words)

    job = Job(name, lambda segments: pretend(model).draft(segments, to="zu"), "en", "zu")
    return (
        formats.rewrite(content, job)
        if isinstance(content, bytes)
        else formats.rewrite(content.encode(), job).decode()
    )


def sentences(*markup):
    return st.lists(st.sampled_from([*WORDS, *markup]), min_size=1, max_size=7).map(" ".join)


def elements(page):
    """Each with its address, and whether it holds anything."""
    root = lxml.html.fragment_fromstring(page, create_parent="div")
    return Counter(
        (
            node.tag,
            node.get("href"),
            node.get("src"),
            bool(len(node) or re.search(r"\w", node.text_content())),
        )
        for node in root.iter()
    )


def template_tags(page):
    jinja2.Environment().parse(page)
    return sorted(re.findall(r"\{\{.*?\}\}|\{%.*?%\}", page))


MARKDOWN = sentences(
    "[sick](a.html)", "[**very** ill](b.html)", "*good*", "`x`", "![a pot](p.png)", "{{ n }}"
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["", "# ", "- ", "> "]), MARKDOWN), max_size=3), st.randoms())
def test_markdown(blocks, random):
    page = "\n\n".join(map("".join, blocks))
    result = translated("a.md", page, random)
    assert elements(MarkdownIt().render(result)) == elements(MarkdownIt().render(page))
    assert result.count("{{ n }}") == page.count("{{ n }}")


@settings(max_examples=60)
@given(
    sentences('<a href="{{ u }}">sick</a>', "<b>very <i>ill</i></b>", "<br>", "{% if n %}rest{% endif %}"),
    st.randoms(),
)
def test_html(words, random):
    result = translated("a.html", page := f"<p>{words}</p>", random)
    assert elements(result) == elements(page)
    assert template_tags(result) == template_tags(page)


@settings(max_examples=60)
@given(sentences("%s", "%'d", "%.*f", "%%", "--force", "<b>sick</b>"), st.randoms())
def test_gettext(message, random):
    [entry] = polib.pofile(translated("a.po", catalogue(message, "c-format"), random))
    result = entry.msgstr or message
    directive = r"%(?:s|'d|\.\*f|(?!%))"
    assert re.findall(directive, result.replace("%%", "")) == re.findall(directive, message.replace("%%", ""))
    assert result.count("--force") == message.count("--force")
    assert len(re.findall(r"<b>[^\w%/]*[\w%].*?</b>", result)) == message.count("<b>")


@settings(max_examples=60)
@given(sentences("#", "{who}", '<g id="1">sick</g>'), sentences('<x id="2"/>'), st.randoms())
def test_xliff_with_icu(one, other, random):
    message = f"{{n, plural, one {{{one}}} other {{{other}}}}}"
    result = target_of(translated("a.xlf", xliff(message), random)) or message
    assert re.fullmatch(r"\{n, plural, one \{[^{}]+\} other \{[^{}]+\}\}", result.replace("{who}", "x"))
    assert [result.count(kept) for kept in ("#", "{who}", "<x ")] == [
        message.count(kept) for kept in ("#", "{who}", "<x ")
    ]
    assert len(re.findall(r"<g[^>]*>[^<]*[\w#]", result)) == message.count("<g")


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["link", "link", "take it", ","]), min_size=1, max_size=5), st.randoms())
def test_word(kinds, random):
    runs = [
        f'<w:hyperlink w:anchor="a{number}">{text("sick")}</w:hyperlink>' if kind == "link" else text(kind)
        for number, kind in enumerate(kinds)
    ]
    result = docx.Document(io.BytesIO(translated("a.docx", with_paragraph(text(" ").join(runs)), random)))
    worded = {link.fragment for link in result.paragraphs[0].hyperlinks if re.search(r"\w", link.text)}
    assert worded == {f"a{number}" for number, kind in enumerate(kinds) if kind == "link"}


@pytest.fixture
def translate(tmp_path):
    def translate(name, content, model):
        (tmp_path / name).write_bytes(content)
        translate_file(pretend(model), tmp_path / name, tmp_path / f"zu-{name}", to="zu")
        return (tmp_path / f"zu-{name}").read_bytes()

    return translate


def test_two_links_cannot_share_one_word_so_the_source_stays_and_is_named(translate, caplog):
    page = b"If [sick](a) or [ill](b), rest.\n\nRest.\n"
    assert translate("a.md", page, lambda _: "Phumula.") == page.replace(b"Rest", b"Phumula")
    assert 'would have damaged: 1.\n  "If sick or ill, rest."' in caplog.text


def test_a_run_with_no_space_is_counted(translate, caplog):
    assert translate("a.txt", b"ab" * 300 + b"\n", {}) == b"ab" * 300 + b"\n"
    assert "left in English, very long runs of characters with no space: 1." in caplog.text


def test_a_chart_s_title_is_translated_and_its_labels_are_counted(translate, caplog):
    title = '<a:p><a:r><a:t>Rain by </a:t></a:r><a:r><a:rPr b="1"/><a:t>month</a:t></a:r></a:p>'
    labels = "<c:strCache><c:pt><c:v>May</c:v></c:pt><c:pt><c:v>June</c:v></c:pt></c:strCache>"
    document = docx.Document()
    chart = f"<c:chartSpace {nsdecls('a', 'c')}>{title}{labels}</c:chartSpace>".encode()
    part = Part(PackURI("/word/chart.xml"), CONTENT_TYPE.DML_CHART, chart, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
    result = zipfile.ZipFile(io.BytesIO(translate("a.docx", saved(document), str.upper))).read(
        "word/chart.xml"
    )
    assert labels.encode() in result
    assert b'<a:t>RAIN BY </a:t></a:r><a:r><a:rPr b="1" lang="zu-ZA"/><a:t>MONTH<' in result
    assert "left in English, labels that a chart takes from its data: 2." in caplog.text


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("escaped-tag.txt", [r"<span style=\"color:%2$s;\">%1$s</span>"]),
        ("printf.po", ["%'d", "%2$lu", "%.*s", "%A, %d %B %Y", "--force"]),
        ("plural-header.pot", ["%d"]),
        ("layout.po", []),
        ("icu.xlf", ["{VAR_PLURAL, plural, =1 {", "} other {"]),
        ("site-link.md", ["]({{ site.pictures }}/01.jpg)", "]({{ site.baseurl }}/law/water/)"]),
        ("site-blocks.md", [" {#house}\n", "!!! note\n    ", ":::tip\n", "\n:::\n"]),
        ("smartart.docx", []),
    ],
)
def test_the_shared_examples(shared, translate, tmp_path, caplog, name, kept):
    source = (shared / "formats/documents" / name).read_bytes()
    result = translate(name, source, lambda text: " ".join(["zu", *text.upper().split()[::-1]]))
    if name.endswith(".docx"):
        result = zipfile.ZipFile(io.BytesIO(result)).read("word/diagrams/data1.xml")
    is_catalogue = Path(name).suffix in (".po", ".pot", ".xlf")  # which holds its sources too
    assert all(
        result.count(part.encode()) == (1 + is_catalogue) * source.count(part.encode()) for part in kept
    )
    assert b"zu " in result and not caplog.records
    if ".po" in name and shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-c", "--use-fuzzy", f"zu-{name}"], cwd=tmp_path, check=True)
