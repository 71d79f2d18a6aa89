"""Systems that were not trained here: a file of translations, a run, or a model on the Hub."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from hf_bantu.corpus import read_lines
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.evaluation.evaluating import open_with_fingerprints
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.evaluation.measuring import score_direction, score_translations
from hf_bantu.evaluation.testset import TestSet, on_one_line, translations_file, write_lines
from hf_bantu.records import (
    FORMAT_VERSION,
    MANIFEST,
    RESULTS,
    Results,
    is_finished,
    read_manifest,
    read_results,
    write_record,
)
from hf_bantu.records.results import Cost
from hf_bantu.system.files import remove

# Paths and names on the Hub, each perhaps as NAME=SYSTEM. By name, a system may be a list of translations.
GivenSystems: TypeAlias = Sequence[str | Path] | Mapping[str, str | Path | Sequence[str]]

_NOT_IN_A_NAME = re.compile(r"[^\w .+-]|^[ .]|[ .]$")  # it names a folder too
_ON_THE_HUB = re.compile(r"(hf:)?\w[\w.-]*/\w[\w.-]*(@.+)?")
LONGEST_NAME = 80


@dataclass(frozen=True)
class OutsideSystem:
    name: str
    origin: str  # the file's or the model's name, without a local path
    description: str
    model: str | Path | None = None
    translations: list[str] | None = None

    def check(self, test: TestSet, sources: str) -> None:
        """`sources` says where the user finds the sentences to translate."""
        if self.translations is not None and len(self.translations) != len(test):
            raise DataError(
                f"{self.origin} has {len(self.translations):,} lines for {len(test):,} test sentences. "
                f"Give one translation for each line of {sources}."
            )

    def is_scored_in(self, folder: Path, beams: int | None = None) -> bool:
        """A system that has changed since is scored again."""
        return is_finished(folder) and read_results(folder).system_sha256 in (None, self._digest(beams))

    def score_into(
        self, folder: Path, test: TestSet, *, beams: int | None = None, device: str = "auto"
    ) -> None:
        """Leave in the folder what a run leaves of its test set, so that the two are compared alike."""
        if self.translations is not None:
            translations, trained_on = self.translations, Fingerprints.unknown()
            scores = score_translations(test, translations, trained_on)
        else:
            assert self.model
            translator, trained_on = open_with_fingerprints(self.model, device)
            if trained_on.seen(test.sources, *test.references).all():
                raise DataError(f"{self.origin} was trained on every test sentence. Compare on another set.")
            scores, translations = score_direction(translator, test, trained_on, beams=beams)
        remove(folder / RESULTS)
        write_lines(translations_file(folder, test.direction), translations)
        trained_on.among(test.sources, *test.references).write(folder)
        results = Results(
            format_version=FORMAT_VERSION,
            scores={str(test.direction): scores},
            training=Cost(),
            stages=[],
            system_sha256=self._digest(beams),
        )
        write_record(folder / RESULTS, results)

    def _digest(self, beams: int | None) -> str:
        content: object = self.translations
        if self.model and (folder := Path(self.model).expanduser()).is_dir():
            files = sorted(filter(Path.is_file, folder.iterdir()))
            content = [beams, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]]
        elif self.model:
            content = [beams, str(self.model)]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def find_systems(given: GivenSystems | str | Path) -> list[OutsideSystem]:
    """Files are read now. Models are only opened when they are scored."""
    if isinstance(given, Mapping):
        named: list[tuple[str | None, str | Path | Sequence[str]]] = list(given.items())
    else:
        named = _with_names([given] if isinstance(given, str | Path) else given)
    systems = [_find(str(name), system) for name, system in named]
    for name, times in Counter(system.name.casefold() for system in systems).items():
        if times > 1:
            raise SettingsError(f"Two systems are called {name}. Give each once, or name them: NAME=SYSTEM.")
    return systems


def _with_names(given: Sequence[str | Path]) -> list:
    """A system without a name gets the shortest end of its path that tells it from the others."""
    pairs = [_split_name(spec) for spec in given]
    candidates = [[name] if name else _names_from_path(system) for name, system in pairs]
    named = []
    for own, (_, system) in zip(candidates, pairs, strict=True):
        taken = {name for other in candidates if other is not own for name in other}
        named.append((next((name for name in own if name not in taken), own[0]), system))
    return named


def _split_name(given: str | Path) -> tuple[str | None, str | Path]:
    if isinstance(given, str) and "=" in given and not Path(given).expanduser().exists():
        name, _, system = given.partition("=")
        return name.strip(), system.strip()
    return None, given


def _names_from_path(system: str | Path) -> list[str]:
    path = Path(system).expanduser()
    parts = path.resolve().parts[1:] if path.exists() else path.parts
    names = [path.stem] if path.is_file() else []
    names += ["-".join(parts[-depth:]) for depth in range(1, len(parts) + 1)]
    return [_NOT_IN_A_NAME.sub("_", name[-LONGEST_NAME:]) for name in names] or ["system"]


def _find(name: str, system: str | Path | Sequence[str]) -> OutsideSystem:
    if not name or _NOT_IN_A_NAME.search(name) or len(name) > LONGEST_NAME:
        raise SettingsError(
            f"{name!r} cannot name a system. Use up to {LONGEST_NAME} letters, digits, spaces and _ . + -"
        )
    if not isinstance(system, str | Path):
        if not all(isinstance(line, str) for line in system):
            raise DataError(f"The translations of {name} must be a list of sentences, each a string.")
        return OutsideSystem(name, name, "A list of translations.", translations=on_one_line(system))
    path = Path(system).expanduser()
    if path.is_file():
        lines = on_one_line(read_lines(path))
        return OutsideSystem(name, path.name, f"The translations in {path.name}.", translations=lines)
    if not path.is_dir() and not _ON_THE_HUB.fullmatch(str(system)):
        raise DataError(
            f"There is no file or folder {system}. A system is a file of translations, a run's folder, or "
            "OWNER/NAME on the Hub."
        )
    origin = path.resolve().name if path.is_dir() else str(system)
    description = f"{origin} as it was published, with no training."
    if (path / MANIFEST).is_file():
        recipe = read_manifest(path).recipe
        description = f"A run of {recipe.name}. {recipe.description}"
    return OutsideSystem(name, origin, description, model=system)
