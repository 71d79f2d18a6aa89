import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hf_bantu.documents.left import Left
from hf_bantu.errors import DataError
from tests.documents.stand_ins import backwards, read, run, same, says

PAGE = """<!DOCTYPE html>
<html lang=en><head><meta charset="utf-8"><title>Safe water</title>
<meta name="description" content='How to boil'>
<style>p > b { color: red }</style><script>if (a<b) say("hello")</script></head>
<body><!-- note -->
  <nav><a href="/">Home</a> | <a href="/about">About us</a></nav>
  <p>
    Boil <b>all</b> the
    <a href="docs/water.md?a=1&amp;b=2" title="Our guide">drinking water</a> &amp; run <code>x &lt; y</code>.
  <p translate="no">Brand name
  <p>Use 10<sup>3</sup> drops<img src=a.png alt="A drop"><br>of <span lang="xh">amanzi</span> daily
  <pre>keep   this</pre>
</body></html>
"""

NOTES = """---
title: Safe water
---
# 1. Safe *water* #

Read [the guide](docs/water.md "Guide") and
run `boil --now` at <https://a.example/x_y>.[^n]

- [ ] Wash **both** hands
  > Quoted line\\
  > goes on

| Item | Dose |
|------|-----:|
| Salt \\| sugar | Salt |

![A pot](pot.png) See [notes].

```sh
echo keep this
```

<p align="center">Some <b>block</b></p>

[notes]: docs/notes.md
[^n]: Last words
"""


@pytest.mark.parametrize(("name", "text"), [("a.html", PAGE), ("a.md", NOTES)])
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_mark_and_the_line_ends_stay(name, text, mark, end):
    saved = mark + text.replace("\n", end)
    assert run(name, saved, same) == saved
    assert run(name, saved) == mark + run(name, text).replace("\n", end) != saved


def test_html_hands_over_whole_sentences_and_nothing_else():
    assert read("a.html", PAGE) == [
        "Safe water",
        "Home",
        "About us",
        "Boil all the drinking water & run x < y.",
        "Use 10³ drops[img]",
        "of amanzi daily",
        "How to boil",
        "Our guide",
        "A drop",
    ]


def test_html_changes_only_where_its_text_is():
    expected = PAGE.replace("the\n    <a", "the <a").replace("lang=en", 'lang="zu"')
    expected = expected.replace("'How to boil'", '"HOW TO BOIL"')
    for text in ("Safe water", "Home", "About us", "Boil <", ">all<", " the ", "drinking water", " run "):
        expected = expected.replace(text, text.upper())
    for text in ("Our guide", "Use ", " drops", "A drop", ">of ", " daily"):
        expected = expected.replace(text, text.upper())
    assert run("a.html", PAGE) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.html", "<p>take <b>two <i>big</i></b> now</p>", "<p>NOW <b><i>BIG</i> TWO</b> TAKE</p>"),
        ("a.html", "drink H<sub>2</sub>O now", "NOW H<sub>2</sub>O DRINK"),
        ("a.html", "see this<sup>1</sup>", "THIS SEE<sup>1</sup>"),
        ("a.html", "a b <b>c d<br>e f</b> g h", "B A <b>D C<br>F E</b> H G"),
        ("a.html", "<b>a <i>b</b> c d</i>", "<b>A <i>B</b> D C</i>"),
        ("a.html", "take <s>10</s>5 ml", "TAKE <s>10</s>ML 5"),
        ("a.md", "take **two** [big ones](a_b.md) now", "NOW [ONES BIG](a_b.md) **TWO** TAKE"),
        ("a.md", "dose - \\#", "\\# - DOSE"),
        ("a.md", "step 1.", "1\\. STEP"),
        ("a.md", "hello {{ user.name }} again", "AGAIN {{ user.name }} HELLO"),
    ],
)
def test_markup_goes_with_its_words(name, text, expected):
    assert run(name, text, backwards) == expected


@pytest.mark.parametrize(
    "text",
    [
        "## <a b> {#house}\n",
        '!!! note "<a b>"\n    <a b>\n\n\n    <a b>\n\n??? tip\n    <a b>\n',
        '=== "<a b>"\n\n    <a b>\n',
        ":::tip <a b>\n<a b>\n:::\n\n::: {.box}\n<a b>\n:::\n\n:::note[<a b>]\n:::\n",
        "<a b>\n: <a b>\n",
        "<a b>\n{: .box}\n\n[<a b>](u){:.button}\n\n[<a b>]{.small}\n",
        "+++\ndraft = true\n+++\n[TOC]\n\n*[WHO]: world health\n\n<a b>\n",
        '[<a b>]({{ site.url | append: "/a b" }}/law/)\n\n[law]: {{ site.url }}/law\n',
        "{% if a < b %}\n<a b>\n{% else %}\n<a b>\n{% endif %}\n",
        '{% highlight c %}\nint a;\n\nint b;\n{% endhighlight %}\n\n{{< figure src="x y" >}}\n\n<a b>\n',
        '<a href="/king">\n<a b>\n</a>\n',
    ],
)
def test_markdown_s_extensions_stay_and_their_prose_is_translated(text):
    assert run("a.md", text.replace("<a b>", "a b"), backwards) == text.replace("<a b>", "B A")


@pytest.mark.parametrize(
    "word", ["[[my page]]", ":smile:", "[@dube, p. 3]", "{ref}`a b`", "\\(x^2 + y\\)", "`c`{.py}"]
)
def test_an_extension_s_word_moves_whole(word):
    assert run("a.md", f"a {word} b c", backwards) == f"C B {word} A"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "<p>{% if n > 1 %}a b{% else %}c d{% endif %}</p>",
            "<p>{% if n > 1 %}B A{% else %}D C{% endif %}</p>",
        ),
        (
            '<p {% if a %}id="b"{% endif %}>a {{ b|c("<") }}{# d #}',
            '<p {% if a %}id="b"{% endif %}>{{ b|c("<") }} A{# d #}',
        ),
        ('<img alt="a {{ b["c"] }}">', '<img alt="{{ b["c"] }} A">'),
        (
            '<option>a &amp; b<option value="1">c d</option>',
            '<option value="a &amp; b">B &amp; A<option value="1">D C</option>',
        ),
    ],
)
def test_a_template_and_a_form_work_as_before(text, expected):
    assert run("a.html", text, backwards) == expected


def test_a_paragraph_that_would_become_another_block_keeps_its_source_and_is_named():
    left = Left()
    result = run(
        "a.md", "One\n\nTwo\n\nSix\n", lambda parts: ["[TOC]" if parts == ["Two"] else "x"], left=left
    )
    assert (result, list(left.excerpts.values())) == ("x\n\nTwo\n\nx\n", [["Two"]])


def test_a_translation_stays_text_in_html():
    result = run("a.html", '<p title="Hi">Hello</p>', says('<script>"é"&'))
    assert result == '<p title="&lt;script&gt;&quot;&#233;&quot;&amp;">&lt;script&gt;"&#233;"&amp;</p>'


def test_markdown_changes_only_where_its_text_is():
    expected = NOTES.replace("and\nrun", "AND RUN").replace("line\\\n", "LINE  \n")
    expected = expected.replace("See [notes].", "SEE [NOTES][notes].").replace("Safe *water*", "SAFE *WATER*")
    for text in ("Read", "the guide", " at ", "Wash", "both", "hands", "Quoted", "goes on", "Item", "Dose"):
        expected = expected.replace(text, text.upper())
    for text in ("Salt", "sugar", "A pot", "Some", "block", "Last words"):
        expected = expected.replace(text, text.upper())
    assert run("a.md", NOTES) == expected


def test_emphasis_survives_a_prefix_joined_to_it():
    prefixed = run("a.md", "the _clinic_ is", lambda parts: ["e", *parts[1:-1], "ni"])
    assert MarkdownIt().renderInline(prefixed) == "e<em>clinic</em>ni"


@given(
    st.text("a1 *_`[]()<>#-+=!&\\|~.$:;", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)
)
def test_any_translation_stays_text_in_markdown(text):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    _, inline, _ = parser.parse(run("a.md", "Hello\n", says(text)))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]


PIECES = (
    "a|b c| |\n|\n\n|  |\t|> |- |1. |# |*|**|`|[|]|](u)|![|<b>|</b>|<p>|</p>|<br>|<code>|<!--|-->|&amp;|\\"
)


@given(st.sampled_from(["a.md", "a.html"]), st.lists(st.sampled_from([*PIECES.split("|"), "|", "|-|\n"])))
def test_any_soup_can_be_translated_and_is_kept_by_a_translator_that_changes_nothing(name, pieces):
    text = "".join(pieces)
    assert run(name, text, same) == text
    assert run(name, text, backwards).lower().count("c") == text.count("c")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", b"[1]"), ("a.PDF", b""), ("a.odt", b""), ("a.ts", b"<?xml version"), ("a.dat", b"PK\3\4")],
)
def test_other_structured_files_are_refused(name, content):
    with pytest.raises(DataError, match=r"\.docx \.html \.md \.srt \.vtt \.po \.xlf \.csv"):
        run(name, content)


def test_text_goes_by_any_other_suffix():
    assert run("test.ts", "a b\n") == run("notes", "a b\n") == "A B\n"
