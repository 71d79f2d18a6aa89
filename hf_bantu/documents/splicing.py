"""Changing a file only where its text is, so that every other byte stays."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from hf_bantu.documents.job import Job
from hf_bantu.documents.left import DAMAGED
from hf_bantu.documents.syntax import templates
from hf_bantu.errors import DataError

BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def splice_checked(text: str, edits: Sequence[Edit], outline: Callable[[str], object], job: Job) -> str:
    """Make the edits after which the file, read again, has the same `outline`. The others are left out."""
    wanted = outline(text)

    def with_safe(accepted: list[Edit], tried: Sequence[Edit]) -> list[Edit]:
        if not tried or outline(splice(text, [*accepted, *tried])) == wanted:
            return [*accepted, *tried]
        if len(tried) == 1:
            job.leave(DAMAGED, text[tried[0].start : tried[0].end])
            return accepted
        middle = len(tried) // 2  # halving finds the few at fault in few readings
        return with_safe(with_safe(accepted, tried[:middle]), tried[middle:])

    return splice(text, with_safe([], edits))


def decode(content: bytes, name: str) -> tuple[str, str]:
    """The byte-order mark, if there is one, and the text."""
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(f"{name}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise DataError(f"{name} holds zero bytes, so it is not UTF-8 text. Save it as UTF-8.")
    return BOM * text.startswith(BOM), text.removeprefix(BOM)


def with_templates_masked(text: str, job: Job, rewrite: Callable[[str, Job], str]) -> str:
    """Let `rewrite` work on text in which each of a template's tags is one character."""
    masked, masks = templates.masked(text, job.name)
    return templates.shown(rewrite(masked, replace(job, masks=masks)), masks)


def rewrite_text(content: bytes, job: Job, rewrite: Callable[[str, Job], str]) -> bytes:
    """Let `rewrite` work on text with LF line ends, and give the result the file's own."""
    bom, text = decode(content, job.name)
    result = rewrite(source := _LINE_END.sub("\n", text), job)
    line_end = _LINE_END.search(text)
    return (
        content
        if result == source
        else (bom + result.replace("\n", line_end[0] if line_end else "\n")).encode()
    )
