"""A corpus that is ready to train on."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hf_bantu.corpus.bitext import DATA, Bitext, Removed, Source, Text, stored
from hf_bantu.corpus.options import SPLITS
from hf_bantu.corpus.text import key
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import Direction

if TYPE_CHECKING:
    from datasets import Dataset

    from hf_bantu.corpus.cleaning.leaks import NearCopy


@dataclass(frozen=True, repr=False)
class Corpus:
    bitexts: list[Bitext]
    removed: list[Removed] = field(default_factory=list)
    near_copies: list["NearCopy"] = field(default_factory=list)
    held_out_keys: set[int] = field(default_factory=set)
    is_phrasebook: bool = False
    texts: list[Text] = field(default_factory=list)
    given_tests: set[Direction] = field(default_factory=set)  # the other test sets were split off

    def pairs(self, split: str, direction: Direction) -> "Dataset":
        """Columns `source`, `target`, `origin` and `role`; no rows if the corpus lacks the pair."""
        import pyarrow
        from datasets import Dataset

        columns: dict[str, list[str]] = {"source": [], "target": [], "origin": [], "role": []}
        for bitext in self._select(split, direction):
            sides = bitext.sides()
            columns["source"] += sides[direction.source]
            columns["target"] += sides[direction.target]
            columns["origin"] += [bitext.origin.name] * len(bitext.pairs)
            columns["role"] += [bitext.role] * len(bitext.pairs)
        return Dataset(
            pyarrow.table(columns, schema=pyarrow.schema([(name, pyarrow.string()) for name in columns]))
        )

    def sizes(self, split: str) -> dict[Direction, int]:
        """The number of pairs, under both directions of every pair of languages that has some."""
        sizes: Counter[Direction] = Counter()
        for bitext in self._select(split):
            sizes[bitext.languages] += len(bitext.pairs)
            sizes[bitext.languages.reversed()] += len(bitext.pairs)
        return dict(sizes)

    @property
    def has_background(self) -> bool:
        return any(bitext.background for bitext in self.bitexts)

    def monolingual(self, lines: Iterable[str]) -> list[str]:
        """Those of the lines that are not a dev or test sentence."""
        return [line for line in lines if key(line) not in self.held_out_keys]

    def text_in(self, language: str) -> list[str]:
        """The monolingual lines."""
        return [line for text in self.texts if text.language == language for line in text.lines]

    def sentences(self, language: str) -> list[str]:
        """A language's side of all the training pairs."""
        return [line for bitext in self._select("train") for line in bitext.sides().get(language, [])]

    def limited(self, limits: Mapping[str, int]) -> "Corpus":
        """With at most so many training pairs of each pair of languages.

        They are chosen by the hash of the first side, so a smaller set lies within a larger, and two
        translations of one English text keep the same sentences. All of --train and --background stay.
        """
        bitexts = self.bitexts
        for name, count in limits.items():
            if not (parts := self._select("train", Direction.parse(name))):
                raise DataError(f"The data has no {name} training pairs to limit. Check --limit.")
            pairs = [pair for part in parts if part.role == DATA for pair in part.pairs]
            pairs.sort(key=lambda pair: (pair.source_key, pair.target_key))
            cut = set(map(id, pairs[count:]))
            bitexts = [
                bitext.having(pair for pair in bitext.pairs if id(pair) not in cut) for bitext in bitexts
            ]
        return replace(self, bitexts=[bitext for bitext in bitexts if bitext.pairs])

    def held_out_of_data(self) -> list[Bitext]:
        """The dev and test pairs of the sources that are trained on as --data. A benchmark's are not."""
        trained = {bitext.origin for bitext in self._select("train") if bitext.role == DATA}
        return [bitext for bitext in self._select("dev") + self._select("test") if bitext.origin in trained]

    def describe(self, directions: Iterable[Direction], monolingual: Iterable[str] = ()) -> dict[str, Any]:
        """What a manifest and a card may say of these directions and languages: no path and no sentence."""
        directions = list(directions)
        splits_of: dict[Source, list[str]] = {}
        for split in SPLITS:
            for origin in dict.fromkeys(
                b.origin for direction in directions for b in self._select(split, direction)
            ):
                splits_of.setdefault(origin, []).append(split)
        trained = [bitext for direction in directions for bitext in self._select("train", direction)]
        for origin, role in dict.fromkeys((b.origin, b.role) for b in trained if b.role != DATA):
            splits_of[origin].append(role)
        texts = {language: lines for language in monolingual if (lines := self.text_in(language))}
        origins = dict.fromkeys(text.origin for text in self.texts if text.language in texts)
        uses = [*splits_of.items(), *((origin, ["mono"]) for origin in origins)]
        return {
            "pairs": {
                str(direction): {split: self._digest(split, direction) for split in SPLITS}
                for direction in directions
            },
            "sources": [
                {**asdict(origin), "splits": splits, "files": self._files_of(origin)}
                for origin, splits in uses
            ],
            "monolingual": {
                language: {
                    "lines": len(lines),
                    "sha256": hashlib.sha256("\0".join(lines).encode()).hexdigest(),
                }
                for language, lines in texts.items()
            },
            "removed": self.removed_counts(directions),
            "held_out": {
                str(direction): {
                    "given": stored(direction) in self.given_tests,
                    "copies": self.removed_counts([direction]).get("leak", 0),
                    "near_copies": sum(near.languages == stored(direction) for near in self.near_copies),
                }
                for direction in directions
            },
        }

    def removed_counts(self, directions: Iterable[Direction]) -> dict[str, int]:
        wanted = set(map(stored, directions))
        counts: Counter[str] = Counter()
        for reason, bitext in self.removed:
            if bitext.languages in wanted:
                counts[reason] += len(bitext.pairs)
        return dict(sorted(counts.items()))

    def write_removed(self, path: str | Path) -> None:
        """The removed pairs as JSON Lines, each with its reason, source, file name and line."""
        with Path(path).open("w", encoding="utf-8", newline="\n") as file:
            for reason, bitext in self.removed:
                where = {"reason": reason, "origin": bitext.origin.name, "file": Path(bitext.place).name}
                for pair in bitext.pairs:
                    translation = dict(zip(bitext.languages, (pair.source, pair.target), strict=True))
                    file.write(json_line({**where, "line": pair.line, "translation": translation}))

    def _files_of(self, origin: Source) -> list[str]:
        parts: list[Bitext | Text] = [*self.bitexts, *self.texts]
        return sorted({name for part in parts if part.origin == origin for name in part.files})

    def _select(self, split: str, direction: Direction | None = None) -> list[Bitext]:
        if split not in SPLITS:
            raise SettingsError(f"There is no split {split!r}. Choose from {', '.join(SPLITS)}.")
        return [
            bitext
            for bitext in self.bitexts
            if bitext.pairs and bitext.split == split
            if direction is None or bitext.languages == stored(direction)
        ]

    def _digest(self, split: str, direction: Direction) -> dict[str, Any]:
        digest, count = hashlib.sha256(), 0
        for bitext in self._select(split, direction):
            sides = bitext.sides()
            count += len(bitext.pairs)
            digest.update(b"\1" if bitext.background else b"")
            for source, target in zip(sides[direction.source], sides[direction.target], strict=True):
                digest.update(f"{source}\0{target}\0".encode())
        return {"pairs": count, "sha256": digest.hexdigest()}


def json_line(record: dict[str, Any]) -> str:
    """Readable JSON that is one line also to a reader that breaks lines at Unicode's separators."""
    line = json.dumps(record, ensure_ascii=False)
    return line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"
