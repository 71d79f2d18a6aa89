"""The few records that every step of reading and cleaning passes on."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hf_bantu.languages import Direction

# The option that a training pair came by: --data, --train or --background.
DATA, WHOLE, BACKGROUND = "data", "whole", "background"


@dataclass(frozen=True)
class Source:
    """Where text comes from, in terms that can be published."""

    name: str
    title: str | None = None
    licence: str | None = None
    credit: str | None = None
    url: str | None = None
    note: str | None = None
    pinned: str | None = None


@dataclass(slots=True)
class Pair:
    source: str
    target: str
    line: int
    # Whether the pair's own hash bears on its split. In a wide table, the row's first languages decide.
    votes: bool = True
    # Both sides' fingerprints, once `text.add_keys` has run.
    source_key: int = 0
    target_key: int = 0

    @property
    def is_blank(self) -> bool:
        return not (self.source.strip() and self.target.strip())


@dataclass
class Bitext:
    """The pairs that one file, or two aligned ones, hold for two languages."""

    origin: Source
    place: str  # for messages
    languages: Direction  # as `stored` orders them
    split: str | None
    pairs: list[Pair] = field(default_factory=list)
    whole: bool = False  # given as --train, so never filtered, split or cut
    files: tuple[str, ...] = ()  # the names of those on this disk that it was read from
    background: bool = False  # given as --background, so never held out

    @property
    def role(self) -> str:
        return BACKGROUND if self.background else WHOLE if self.whole else DATA

    def having(self, pairs: Iterable[Pair], split: str | None = None) -> "Bitext":
        return replace(self, pairs=list(pairs), split=split or self.split)

    def sides(self) -> dict[str, list[str]]:
        return {
            self.languages.source: [pair.source for pair in self.pairs],
            self.languages.target: [pair.target for pair in self.pairs],
        }


class Text(NamedTuple):
    """Monolingual lines."""

    origin: Source
    language: str
    lines: list[str]
    files: tuple[str, ...] = ()


class Removed(NamedTuple):
    reason: str
    bitext: Bitext


def precedence(language: str) -> tuple[bool, str]:
    """English, then by code. The split depends on this order, so it must never change."""
    return language != "en", language


def stored(languages: Iterable[str]) -> Direction:
    """The one direction in which a pair of languages is kept."""
    return Direction(*sorted(languages, key=precedence))
