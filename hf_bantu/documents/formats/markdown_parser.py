"""CommonMark with the common extensions, whose tokens remember how they were written."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

Rule = Callable[[StateInline, bool], bool]

_VERBATIM = re.compile(r"<(code|kbd|samp|sub|sup|var)>([^<]*)</\1>")
# Syntax that only some programs read. The plugins for it keep only what it means, and not its spelling.
_EXTENSION = re.compile(
    r"""
    (?P<attributes>\{(?::|[ ]*[\#.][\w-]|[ ]*[\w-]+=)[^{}\n]*\})  # {#id}, {: .class}, {width=50%}
    | (?P<highlight>(?<![\w=])==(?=\w)|(?<=[\w.])==(?![\w=]))
    | (?P<note>\[\^[^\s\[\]]+\])  # one that another file defines
    | (?P<script>(?<=\w)(?:\^[\w+-]+\^|~[\w+-]+~(?!~)))
    | (?P<word>\[\[[^\[\]\n]+\]\] | \[-?@[^\[\]\n]+\] | (?<![\w:]):[a-z][a-z\d_+-]*:(?![\w:])
        | \{[\w:-]+\}`[^`\n]+` | \$\$[^$\n]+\$\$ | \\\((?=[^()\n]*[\\^_=][^()\n])[^\n]{1,500}?\\\))
    """,
    re.VERBOSE,
)
# Lines that instruct a site generator. Only a container's title is for people.
_DIRECTIVE = re.compile(
    r"""
    :{3,}[ ]*[\w-]+\[(?P<bracketed>.+)\](?:\{.*\})? | :{3,}[ ]*[\w-]+[ ]+(?P<title>[^\s{].*) | :{3,}.*
    | :[\w-]+:[ ]+[\w./-]+ | \*\[[^\]]+\]:.* | \[TOC\] | --8<--.* | import[ ].+[ ]from[ ]['"].+['"];?
    """,
    re.VERBOSE,
)
_TOML_FRONT_MATTER = re.compile(r"\A\+\+\+(\n(?:.*\n)*?)\+\+\+$", re.MULTILINE)
_TAB = re.compile(r'^([ \t]*)===(?= ")', re.MULTILINE)
_SECOND_EMPTY_LINE = re.compile(r"(?<=\n\n)\n(?=\n{0,9}( {4,})\S)")
_ADMONITION_TITLE = re.compile(r'"(.+)"\s*$')


def parse(text: str, environment: dict) -> list[Token]:
    # TOML's front matter is laid out as YAML's is, and a MkDocs tab as an admonition is.
    text = _TAB.sub(r"\1!!!", _TOML_FRONT_MATTER.sub(r"---\1---", text))
    if (
        "!!!" in text or "???" in text
    ):  # the plugin would end an admonition at two empty lines; MkDocs does not
        text = _SECOND_EMPTY_LINE.sub(r"\1\n", text)
    tokens = parser().parse(text, environment)
    for index, token in enumerate(tokens):
        if token.type == "admonition_title_open":  # the plugin makes one up from the keyword
            tokens[index + 1].content = "".join(_ADMONITION_TITLE.findall(tokens[index - 1].info))
    return tokens


def parse_inline(text: str, environment: dict) -> list[Token]:
    return parser().parseInline(text, environment)[0].children or []


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    markdown.use(front_matter_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False)
    markdown.use(admon_plugin).use(deflist_plugin).use(attrs_plugin, after=(), spans=True)
    markdown.block.ruler.before(
        "fence", "directive", _directive, {"alt": ["paragraph", "blockquote", "list"]}
    )

    ruler = markdown.inline.ruler
    rules = dict(zip(ruler.get_active_rules(), ruler.getRules(""), strict=True))
    for name in ("link", "image", "span"):
        ruler.at(name, _remembering_target(rules[name]))
    for name, rule in ("backticks", rules_inline.backtick), ("autolink", rules_inline.autolink):
        ruler.at(name, _as_written(rule))
    ruler.before("html_inline", "verbatim", _verbatim)
    ruler.before("text", "extension", _extension)
    return markdown


def _directive(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
    if state.is_code_block(line) or not (found := _DIRECTIVE.fullmatch(text)):
        return False
    if not silent:
        state.push("directive", "", 0)
        title = state.push("inline", "", 0)
        title.content, title.map, title.children = (
            found["bracketed"] or found["title"] or "",
            [line, line + 1],
            [],
        )
        state.line = line + 1
    return True


def _extension(state: StateInline, silent: bool) -> bool:
    found = _EXTENSION.match(state.src, state.pos, state.posMax)
    if not found or (found[0][0] == "[" and (silent or state.src.startswith(("(", "["), found.end()))):
        return False  # brackets may be a link's, or lie inside one
    if not silent:
        token = state.push("extension", "", 0)
        token.content, token.markup, token.info = found[0], found[0], found.lastgroup or ""
    state.pos = found.end()
    return True


def _verbatim(state: StateInline, silent: bool) -> bool:
    """Code and raised text in HTML."""
    if not (found := _VERBATIM.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("verbatim", found[1], 0)
        token.content, token.markup = found[2] or found[0], found[0]
    state.pos = found.end()
    return True


def _as_written(rule: Rule) -> Rule:
    def keep(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if not rule(state, True):
            return False
        if not silent:
            token = state.push("verbatim", "", 0)
            token.content = token.markup = state.src[start : state.pos]
        return True

    return keep


def _remembering_target(rule: Rule) -> Rule:
    def remember(state: StateInline, silent: bool) -> bool:
        bracket = state.pos + (state.src[state.pos] == "!")
        if not rule(state, silent):
            return False
        if not silent:
            label_end = state.md.helpers.parseLinkLabel(state, bracket)
            target = state.src[label_end : state.pos]
            # In [label] and [label][], the text names the target, and the text is about to change.
            state.tokens[-1].markup = (
                f"]{state.src[bracket : label_end + 1]}" if target in ("]", "][]") else target
            )
        return True

    return remember
