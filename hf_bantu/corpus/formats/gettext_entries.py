"""The entries of a gettext catalogue, each with its place in the file.

Libraries tell no places, and refuse some layouts that gettext itself accepts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hf_bantu.errors import DataError

_STRING = r'"((?:[^"\\\n]|\\.)*)"'
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<comment>\#.*)
        | (?P<keyword>domain|msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d+\s*\])?)
          (?P<strings>(?:\s*{_STRING})+)
        | (?P<other>\S)
    )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPED = str.maketrans({'"': '\\"', "\\": "\\\\"} | {code: f"\\{name}" for name, code in _CONTROLS.items()})


@dataclass
class Entry:
    start: int = 0  # of its first keyword
    comments: list[re.Match[str]] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # by keyword
    targets: list[str] = field(default_factory=list)
    targets_start: int = 0
    end: int = 0

    @property
    def flags(self) -> list[str]:
        lines = [comment["comment"][2:] for comment in self.comments if comment["comment"].startswith("#,")]
        return ",".join(lines).replace(",", " ").split()

    @property
    def is_header(self) -> bool:
        return self.sources == {"msgid": ""}


def read_entries(text: str, name: str) -> Iterator[Entry]:
    entry = Entry()
    for token in _TOKEN.finditer(text.rstrip()):
        keyword = token["keyword"] or ""
        is_target = keyword.startswith("msgstr")
        if entry.targets and not is_target:
            yield entry
            entry = Entry()
        if token["comment"]:
            # The comments before an obsolete entry are its own.
            entry.comments = [] if token["comment"].startswith("#~") else [*entry.comments, token]
        elif token["other"] or keyword in entry.sources or (is_target and "msgid" not in entry.sources):
            raise _broken(text, token.end() - len(token[0].lstrip()), name)
        elif is_target:
            entry.targets_start = entry.targets_start or token.start("keyword")
            entry.targets.append(_unquoted(token["strings"]))
            entry.end = token.end()
        elif keyword != "domain":
            entry.start = entry.start if entry.sources else token.start("keyword")
            entry.sources[keyword] = _unquoted(token["strings"])
    if entry.targets:
        yield entry
    elif entry.sources:
        raise _broken(text, entry.start, name)


def _broken(text: str, at: int, name: str) -> DataError:
    line = text.count("\n", 0, at) + 1
    return DataError(f"{name} is not a gettext catalogue: line {line} cannot be read. Check it with msgfmt.")


def _unquoted(strings: str) -> str:
    def unescaped(escape: re.Match[bytes]) -> bytes:
        octal, hexadecimal, letter = escape.groups()
        if letter:
            return _CONTROLS[letter.decode()].encode() if letter in b"abfnrtv" else letter
        return bytes([int(octal, 8) % 256 if octal else int(hexadecimal, 16)])

    pieces = (_ESCAPE.sub(unescaped, string.encode()) for string in re.findall(_STRING, strings))
    return b"".join(pieces).decode(errors="replace")


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPED)}"'


def header_field(header: str, name: str) -> str:
    return "".join(re.findall(rf"^{name}:(.*)", header, re.MULTILINE)[:1]).strip()
