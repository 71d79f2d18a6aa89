"""Text files as lines, one segment each."""

import codecs
import re
from pathlib import Path

from hf_bantu.errors import DataError

MAX_LINE = 1_000_000  # characters


def read_text(path: str | Path, name: str | None = None) -> str:
    """A UTF-8 file, or Windows' "Unicode text", with LF line ends. Messages call it `name`."""
    name = name or str(path)
    try:
        data = Path(path).read_bytes()
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        line = len(re.findall(rb"\r\n?|\n", error.object[: error.start])) + 1
        raise DataError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    if "\0" in text:
        raise DataError(f"{name} holds zero bytes, so it is not UTF-8 text. Save the file as UTF-8.")
    if "\r" not in text:
        return text
    text = re.sub(r"\r{1,2}\n", "\n", text)
    # A bare CR ends lines only in a file whose lines end that way. A stray one must not add a line.
    return text.replace("\r", "\n") if text.count("\r") >= text.count("\n") else text


def read_lines(path: str | Path, name: str | None = None) -> list[str]:
    """The lines of a file without their ends. Unicode's own separators stay inside a line."""
    lines = read_text(path, name).split("\n")
    if not lines[-1]:
        lines.pop()
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise too_long(name or str(path), number)
    return lines


def too_long(name: str, line: int) -> DataError:
    return DataError(
        f"{name}, line {line}: over the limit of {MAX_LINE:,} characters. Give one sentence a line."
    )
