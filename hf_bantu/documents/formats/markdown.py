"""Markdown: paragraphs, headings, table cells, the descriptions of pictures, and blocks of HTML."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from markdown_it.token import Token

from hf_bantu.documents.formats import html
from hf_bantu.documents.formats import markdown_inline as inline
from hf_bantu.documents.formats.markdown_parser import parse, parse_inline
from hf_bantu.documents.job import Job
from hf_bantu.documents.markup import Parts
from hf_bantu.documents.splicing import Edit, rewrite_text, splice_checked, with_templates_masked
from hf_bantu.documents.syntax.templates import OPENING
from hf_bantu.translation.drafts import joined

# A task's box, and the first line of one of GitHub's alerts.
_LEAD = re.compile(r"\[[ xX]\] +|\[![A-Z]+\] *\n")
# Where a backslash keeps a line from starting a list, a heading, a quotation, a rule or an extension's block.
_BLOCK_START = re.compile(
    r"^(\d{1,9}(?=[.)](?: |$))"
    r"|(?=>|[-+*:~](?: |$)|#{1,6}(?: |$)|[-=]+$|[-*_ ]{3,}$|:::|!!!|\?\?\?|~~~|\[[^\]]*\]:))",
    re.MULTILINE,
)
_FOR_READERS = re.compile(
    r"""^(?:title|subtitle|description|summary) *[:=] *["']?(.*?)["']? *$""", re.MULTILINE
)


class Block(NamedTuple):
    token: Token
    start: int
    end: int
    margin: str  # what a further line starts with, inside a quotation or a list
    in_table: bool


def rewrite(content: bytes, job: Job) -> bytes:
    return rewrite_text(content, job, lambda text, job: with_templates_masked(text, job, _translate))


def literal(text: str) -> str:
    """Plain text as a paragraph that shows just that text."""
    return _BLOCK_START.sub(r"\1\\", inline.write([text], {}))


def _translate(text: str, job: Job) -> str:
    environment: dict = {}
    tokens = parse(text, environment)
    _note_left(tokens, job)
    blocks = list(_blocks(text, tokens))
    prose = [block for block in blocks if block.token.type == "inline"]
    leads = [found[0] if (found := _LEAD.match(block.token.content)) else "" for block in prose]
    passages = [
        inline.read(parse_inline(block.token.content[len(lead) :], environment))
        for block, lead in zip(prose, leads, strict=True)
    ]
    changes = job.changes(passages)
    described = _describe_pictures(passages, job)

    edits = []
    for index, (block, lead, change) in enumerate(zip(prose, leads, changes, strict=True)):
        if change or index in described:
            written = inline.write(change or joined(passages[index]), environment)
            safe = written.replace("|", r"\|") if block.in_table else _escape_block_start(written, block)
            edits.append(_edit(block, lead + safe))
    for block in blocks:
        source = block.token.content.strip()
        if (
            block.token.type == "html_block"
            and (translation := html.translate_masked_html(source, job)) != source
        ):
            edits.append(_edit(block, translation))
    return splice_checked(text, edits, _outline, job)


def _outline(text: str) -> list[object]:
    """The blocks in order, and the markup in each."""
    found: list[object] = [OPENING.findall(text)]
    for token in parse(text, {}):
        markup = inline.outline(token.children or []) if token.content else Counter()
        found.append((token.type, html.outline(token.content) if token.type == "html_block" else markup))
    return found


def _note_left(tokens: list[Token], job: Job) -> None:
    for token in tokens:
        for value in _FOR_READERS.findall(token.content) if token.type == "front_matter" else ():
            job.leave("titles and descriptions in the front matter", value)
        for child in token.children or []:
            job.leave("titles of links and pictures", str(child.attrs.get("title", "")))


def _describe_pictures(passages: list[Parts], job: Job) -> set[int]:
    """Translate the pictures' descriptions in their tokens, and give the passages that this changes."""
    pictures = [
        (index, part.payload)
        for index, passage in enumerate(passages)
        for part in passage
        if not isinstance(part, str) and part.payload.type == "image"
    ]
    changed = set()
    changes = job.changes([inline.read(picture.children or []) for _, picture in pictures])
    for (index, picture), change in zip(pictures, changes, strict=True):
        if change:
            escaped = [
                re.sub(r"[\[\]\\]", r"\\\g<0>", part) if isinstance(part, str) else part for part in change
            ]
            picture.content = inline.write_plainly(escaped)
            changed.add(index)
    return changed


def _escape_block_start(written: str, block: Block) -> str:
    if _BLOCK_START.match(block.token.content):  # as in the heading "## 1. Water", where it does no harm
        return written
    return _BLOCK_START.sub(r"\1\\", written)


def _edit(block: Block, text: str) -> Edit:
    return Edit(block.start, block.end, text.replace("\n", "\n" + block.margin))


def _blocks(text: str, tokens: list[Token]) -> Iterator[Block]:
    """The parser tells a block's lines and its content. From those, find where the content stands."""
    lines = text.split("\n")
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
    done, in_table = 0, False
    for token in tokens:
        in_table = token.type == "table_open" or (in_table and token.type != "table_close")
        if token.type not in ("inline", "html_block") or not token.map or not token.content.strip():
            continue
        content = token.content.strip().split("\n")
        first = next(
            at for at in range(token.map[0], len(lines)) if in_table or content[0].strip() in lines[at]
        )
        if in_table:
            written = content[0].replace("|", r"\|")
            start = text.index(written, max(done, line_starts[first]))
            done = start + len(written)
        else:
            start = line_starts[first] + lines[first].rindex(content[0].strip())
            last, ending = first + len(content) - 1, content[-1].strip()
            done = line_starts[last] + lines[last].rindex(ending) + len(ending)
        margin = "" if token.level == 0 else re.sub(r"[^>\t]", " ", text[line_starts[first] : start])
        yield Block(token, start, done, margin, in_table)
