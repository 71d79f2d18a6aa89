"""A test set: sources with their references, as plain files with one sentence a line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from typing import Self

from hf_bantu.corpus import Corpus, read_lines
from hf_bantu.errors import DataError
from hf_bantu.languages import Direction
from hf_bantu.system.files import remove, write_text

TEST, TRANSLATIONS = "test", "translations"


@dataclass(frozen=True)
class TestSet:
    __test__ = False  # for pytest, which goes by the name

    direction: Direction
    sources: list[str]
    references: list[list[str]]  # one or more sets, each as long as the sources
    origins: list[str] = field(default_factory=list, compare=False)  # each row's source, if it is known

    @classmethod
    def of_corpus(cls, corpus: Corpus, direction: Direction, split: str = "test") -> Self:
        rows = corpus.pairs(split, direction)
        return cls(
            direction, on_one_line(rows["source"][:]), [on_one_line(rows["target"][:])], rows["origin"][:]
        )

    @classmethod
    def of_files(cls, direction: Direction, sources: Path, references: Sequence[Path]) -> Self:
        lines = {file: on_one_line(texts) for file, texts in read_aligned([sources, *references]).items()}
        for file, texts in lines.items():
            if not any(line.strip() for line in texts):
                raise DataError(f"{file} is empty, so there is nothing to score.")
        return cls(direction, lines[sources], [lines[file] for file in references])

    @classmethod
    def saved_in(cls, folder: Path, direction: Direction) -> Self | None:
        """That of a run, a study or a comparison."""
        files = (_file(folder, direction, number) for number in count())
        found = list(takewhile(Path.is_file, files))
        return cls.of_files(direction, found[0], found[1:]) if len(found) > 1 else None

    def save(self, folder: Path) -> None:
        columns = [self.sources, *self.references]
        for number, lines in enumerate(columns):
            write_lines(_file(folder, self.direction, number), lines)
        remove(_file(folder, self.direction, len(columns)))  # of an earlier set that had more

    def select(self, rows: Iterable[int]) -> "TestSet":
        rows = list(rows)
        references = [[column[row] for row in rows] for column in self.references]
        origins = [self.origins[row] for row in rows] if self.origins else []
        return TestSet(self.direction, [self.sources[row] for row in rows], references, origins)

    def sample(self, most: int) -> "TestSet":
        """Evenly spaced rows, the same for every seed."""
        size = min(most, len(self))
        return self.select(index * len(self) // size for index in range(size))

    def __len__(self) -> int:
        return len(self.sources)


def _file(folder: Path, direction: Direction, column: int) -> Path:
    """The sources are column 0: en-zu.en, en-zu.zu, then en-zu.zu.2 and so on."""
    suffix = direction[column] if column < 2 else f"{direction.target}.{column}"
    return folder / TEST / f"{direction}.{suffix}"


def translations_file(folder: Path, direction: Direction) -> Path:
    return folder / TRANSLATIONS / f"test.{direction}.{direction.target}"


def on_one_line(sentences: Iterable[str]) -> list[str]:
    """Other programs break lines at more characters than we do. No score depends on which space it is."""
    return [" ".join(sentence.splitlines()) for sentence in sentences]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_text(path, "".join(f"{line}\n" for line in on_one_line(lines)))


def read_aligned(files: Sequence[Path]) -> dict[Path, list[str]]:
    """The lines of files that must have as many as each other."""
    lines = {file: read_lines(file) for file in files}
    wanted = len(lines[files[0]])
    for file, found in lines.items():
        if len(found) != wanted:
            raise DataError(
                f"{file} has {len(found):,} lines and {files[0]} has {wanted:,}. "
                "Each file needs one line for each sentence, in the same order."
            )
    return lines
