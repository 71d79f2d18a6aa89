"""HTML as tags and texts that know where they stand in the file."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise
from typing import Literal

from hf_bantu.documents.syntax.templates import STATEMENT_MASK

STATEMENT = "{%"  # in the place of a tag's name
VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_END_IS_OPTIONAL = {"dd", "dt", "li", "option", "p", "td", "th", "tr"}
_WORD = rf"(?:(?!{STATEMENT_MASK})[^ \t\n\r\f])+"
_PIECE = re.compile(rf"(?P<statement>{STATEMENT_MASK})|[ \t\n\r\f]+|{_WORD}(?:[ \t\n\r\f]+{_WORD})*")


@dataclass
class Token:
    kind: Literal["start", "end", "whole", "text", "comment"]  # "whole": an element that is not looked into
    start: int
    end: int = 0
    tag: str = ""
    text: str = ""
    attributes: dict[str, str | None] = field(default_factory=dict)
    verbatim: bool = False


class _Tokenizer(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", text))]
        self.tokens: list[Token] = []

    def here(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kind: Literal["whole", "start"] = "whole" if tag in VOID else "start"
        self.tokens.append(Token(kind, self.here(), tag=tag, attributes=dict(attrs)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tokens.append(Token("whole", self.here(), tag=tag, attributes=dict(attrs)))

    def handle_endtag(self, tag: str) -> None:
        self.tokens.append(Token("end", self.here(), tag=tag))

    def handle_data(self, data: str) -> None:
        self.tokens.append(Token("text", self.here(), text=data))

    def handle_comment(self, data: str) -> None:
        self.tokens.append(Token("comment", self.here()))

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def tokenize(text: str, is_verbatim: Callable[[Token], bool]) -> list[Token]:
    """An element whose start tag `is_verbatim` comes as one token, with all that it holds."""
    tokenizer = _Tokenizer(text)
    tokenizer.feed(text)
    tokenizer.close()
    for token, following in pairwise([*tokenizer.tokens, Token("text", len(text))]):
        token.end = following.start
    return [piece for token in _folded(tokenizer.tokens, is_verbatim) for piece in _divided(token, text)]


def _divided(token: Token, text: str) -> Iterator[Token]:
    """A template's statements, and the space at each end of a text, are tokens of their own."""
    if token.kind != "text":
        yield token
        return
    for piece in _PIECE.finditer(text, token.start, token.end):
        if piece["statement"]:
            yield Token("whole", *piece.span(), tag=STATEMENT, text=piece[0])
        else:
            yield Token("text", *piece.span(), text=html.unescape(piece[0]))


def _folded(tokens: list[Token], is_verbatim: Callable[[Token], bool]) -> Iterator[Token]:
    opened: list[str] = []
    counts = Counter[str]()
    held, depth = None, 0  # the verbatim element that is open, and how many are open around it
    for token in tokens:
        follows_its_like = (
            token.kind == "start" and token.tag in _END_IS_OPTIONAL and opened[-1:] == [token.tag]
        )
        if follows_its_like or (token.kind == "end" and counts[token.tag]):
            closed = None
            while closed != token.tag:
                counts[closed := opened.pop()] -= 1
        if held and len(opened) <= depth:
            is_its_end = token.kind == "end" and len(opened) == depth
            held.end = token.end if is_its_end else held.end
            held = None
            if is_its_end:
                continue
        if token.kind == "start":
            opened.append(token.tag)
            counts[token.tag] += 1
        if held:
            held.end, held.text = token.end, held.text + token.text
            continue
        if token.kind in ("start", "whole") and is_verbatim(token):
            if token.kind == "start":
                held, depth = token, len(opened) - 1
            token.kind, token.verbatim = "whole", True
        yield token
