"""Text files as lines, one segment each."""

import codecs
import logging
import re
from pathlib import Path

from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)

MAX_LINE = 1_000_000  # characters
_UTF_8_LETTER = re.compile(rb"[\xc3-\xc5][\x80-\xbf]|[\xe1\xe2][\x80-\xbf]{2}")


def read_text(path: str | Path, name: str | None = None) -> str:
    """A UTF-8 file, or Windows' "Unicode text", with LF line ends. Messages call it `name`."""
    name = name or str(path)
    try:
        data = Path(path).read_bytes()
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        if b"\0" in error.object[:1000]:
            raise _not_text(name) from error
        line = len(re.findall(rb"\r\n?|\n", error.object[: error.start])) + 1
        raise DataError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    return _with_lf(text, name)


def read_table_text(path: Path, name: str) -> str:
    """Also the Windows-1252 in which Excel saves a CSV on Windows."""
    from bs4.dammit import UnicodeDammit

    try:
        data = path.read_bytes() or b"\n"
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    encoding = decoded.original_encoding or "utf-8"
    if decoded.contains_replacement_characters or not encoding.startswith(("utf-", "windows-1252")):
        raise _not_text(name)
    text = _with_lf(decoded.unicode_markup or "", name)
    if encoding == "windows-1252":
        if _UTF_8_LETTER.search(data):
            raise DataError(f"{name} mixes UTF-8 with other bytes. Mend it, and save it as CSV UTF-8.")
        logger.warning(
            f"{name} is not UTF-8, and is read as Windows-1252. That has no letters such as ṱ and ẹ, which "
            "Excel saves as ?. If the text has any, save it as CSV UTF-8."
        )
    return text


def _not_text(name: str) -> DataError:
    return DataError(f"{name} is not a plain text file. If it holds text, save that as UTF-8.")


def _with_lf(text: str, name: str) -> str:
    if "\0" in text:
        raise _not_text(name)
    if "\r" not in text:
        return text
    text = re.sub(r"\r{1,2}\n", "\n", text)
    # A bare CR ends lines only in a file whose lines end that way. A stray one must not add a line.
    return text.replace("\r", "\n") if text.count("\r") >= text.count("\n") else text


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
