"""Text files as lines, one segment each."""

import codecs
import logging
import re
from pathlib import Path

from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)

MAX_LINE = 1_000_000  # characters
_UTF_8_LETTER = re.compile(rb"[\xc3-\xc5][\x80-\xbf]|[\xe1\xe2][\x80-\xbf]{2}")


def read_bytes(path: str | Path, name: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from error


def read_text(path: str | Path, name: str | None = None) -> str:
    """With LF line ends. Messages call the file `name`."""
    name = name or str(path)
    return with_lf(decoded(read_bytes(path, name), name))


def decoded(content: bytes, name: str, *, is_table: bool = False) -> str:
    """UTF-8, or Windows' "Unicode text". A table may also be in the Windows-1252 of Excel's plain CSV."""
    try:
        text = content.decode("utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeDecodeError as error:
        if b"\0" in content[:1000]:
            raise _not_text(name) from error
        if not is_table:
            line = len(re.findall(rb"\r\n?|\n", error.object[: error.start])) + 1
            raise DataError(
                f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
            ) from error
        text = content.decode("cp1252", errors="replace")
        if _UTF_8_LETTER.search(content) or "\ufffd" in text:
            raise DataError(
                f"{name} mixes UTF-8 with other bytes. Mend it, and save it as CSV UTF-8."
            ) from error
        logger.warning(
            f"{name} is not UTF-8, and is read as Windows-1252. That has no letters such as ṱ and ẹ, which "
            "Excel saves as ?. If the text has any, save it as CSV UTF-8."
        )
    if "\0" in text:
        raise _not_text(name)
    return text


def line_end_of(text: str) -> re.Pattern[str]:
    """A bare CR ends lines only in a file whose lines end that way. A stray one must not add a line."""
    bare = text.count("\r") - text.count("\r\n") - text.count("\r\r\n")
    return re.compile(r"\r{0,2}\n|\r" if bare >= text.count("\n") else r"\r{0,2}\n")


def with_lf(text: str) -> str:
    return line_end_of(text).sub("\n", text) if "\r" in text else text


def _not_text(name: str) -> DataError:
    return DataError(f"{name} is not a plain text file. If it holds text, save that as UTF-8.")


def read_lines(path: str | Path, name: str | None = None) -> list[str]:
    """The lines of a file without their ends. Unicode's own separators stay inside a line."""
    return lines_of(read_text(path, name), name or str(path))


def lines_of(text: str, name: str) -> list[str]:
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise too_long(name, number)
    return lines


def too_long(name: str, line: int) -> DataError:
    return DataError(
        f"{name}, line {line}: over the limit of {MAX_LINE:,} characters. Give one sentence a line."
    )
