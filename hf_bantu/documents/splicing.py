"""Changing a file only where its text is, so that every other byte stays."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hf_bantu.documents.job import Job
from hf_bantu.errors import DataError

BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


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
