"""A report as blocks of plain text. Only the two templates beside this file give them markup."""

import base64
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2

    @property
    def anchor(self) -> str:
        return re.sub(r"\W+", "-", self.text.lower())


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: str = "text"  # or "note"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    style: str = "text"  # or "summary"


@dataclass(frozen=True)
class Cell:
    """A figure with more to it than its text."""

    text: str
    interval: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]  # each begins with its name
    style: str = "figures"  # or "prose", whose cells wrap

    @property
    def cells(self) -> list[list[Cell]]:
        return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Picture:
    name: str
    description: str
    png: bytes

    @property
    def path(self) -> str:
        return f"plots/{self.name}.png"

    @property
    def data_uri(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


@dataclass(frozen=True)
class Gallery:
    """Side by side on a wide screen, one above another on a phone."""

    pictures: Sequence[Picture]


Block = Heading | Paragraph | Bullets | Table | Gallery

_MARKUP = re.compile(r"[\\`*\[\]|#~${}]|(?<![^\W_])_|_(?![^\W_])")  # an underscore inside a word is none
_LIST_MARKER = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+](?: |-|$)))")


def _escape_markdown(text: str) -> str:
    """On one line, and with no meaning in Markdown or HTML."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return _LIST_MARKER.sub(r"\1\\", html.escape(escaped, quote=False))


@cache
def _template(name: str, *, is_html: bool) -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=is_html,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = _escape_markdown
    environment.tests["a"] = lambda block, kind: type(block).__name__ == kind
    return environment.get_template(name)


def as_markdown(title: str, blocks: Sequence[Block]) -> str:
    return _template("report.md.jinja", is_html=False).render(title=title, blocks=blocks)


def as_html(title: str, blocks: Sequence[Block]) -> str:
    return _template("report.html.jinja", is_html=True).render(title=title, blocks=blocks)
