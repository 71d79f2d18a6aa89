"""The catalogue behind `open:`: public text, as its publishers saved it. The data is in catalogue.toml."""

import hashlib
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from hf_bantu.corpus.bitext import Source, stored
from hf_bantu.languages import Direction, are_close
from hf_bantu.languages.table import LANGUAGES

CATALOGUE = Path(__file__).with_name("catalogue.toml")


@dataclass(frozen=True)
class Part:
    """One table, or aligned files in the order of `languages`."""

    languages: list[str]
    rows: int
    files: dict[str, str]  # the SHA-256 of each, by its path under the source's address
    columns: str | None = None  # as for --columns

    def pairs_among(self, wanted: Collection[Direction]) -> list[Direction]:
        return [pair for pair in wanted if set(pair) <= set(self.languages)]


@dataclass(frozen=True)
class Entry:
    origin: Source
    address: str  # of one commit
    parts: list[Part]
    by_default: bool  # whether its terms let a statistical model be published

    def parts_for(self, pair: Direction) -> list[Part]:
        wanted = pairs_near(pair)
        return [part for part in self.parts if part.pairs_among(wanted)]

    def version(self, pair: Direction) -> str:
        """It changes whenever other text would be read."""
        read = [(part.languages, [*part.files.values()], part.columns) for part in self.parts_for(pair)]
        return hashlib.sha256(repr(read).encode()).hexdigest()[:12]


def all_entries() -> list[Entry]:
    entries = []
    for name, fields in tomllib.loads(CATALOGUE.read_text(encoding="utf-8")).items():
        address, by_default = fields.pop("address"), fields.pop("by_default", True)
        parts = [Part(**part) for part in fields.pop("parts")]
        entries.append(Entry(Source(name, **fields), address, parts, by_default))
    return entries


def entries_for(pair: Direction) -> list[Entry]:
    """The sources that have text for the pair or its relatives."""
    return [entry for entry in all_entries() if entry.parts_for(pair)]


def relatives_of(pair: Direction) -> list[str]:
    return [code for code in LANGUAGES if code not in pair and any(are_close(code, own) for own in pair)]


def pairs_near(pair: Direction) -> list[Direction]:
    """The pair itself first, and then each of its languages with each relative."""
    candidates = combinations([*pair, *relatives_of(pair)], 2)
    return [stored(languages) for languages in candidates if set(languages) & set(pair)]
