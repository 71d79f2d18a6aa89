"""The sheet on which a speaker corrects drafts."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from hf_bantu.corpus.formats.tables import CHECKS
from hf_bantu.documents.sheets import Column, write_sheets
from hf_bantu.errors import SettingsError
from hf_bantu.system.files import check_writable
from hf_bantu.translation.checks.checker import Checker
from hf_bantu.translation.drafts import Sentence

_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_APPROVED = "It is from the memory."
_NOT_RUN = "NOT checked, as the model has not learnt this from its training text"


def check_review(path: Path) -> None:
    """Giving the same command again must not wipe out somebody's corrections."""
    if path.suffix.lower() != ".xlsx" or path.is_dir():
        raise SettingsError(
            f"The review sheet is an Excel workbook. Give --review a file ending in .xlsx, not {path}."
        )
    check_writable(path)
    if path.is_file() and path.stat().st_size and not _is_untouched(path):
        raise SettingsError(
            f"{path} holds corrections or other work, which would be lost. Give --review another name."
        )


def _is_untouched(path: Path) -> bool:
    import openpyxl

    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(stream, read_only=True)
            rows = (row for sheet in workbook.worksheets for row in sheet.iter_rows(values_only=True))
            return workbook.properties.identifier == _fingerprint(rows)
    except (OSError, KeyError, ValueError, SyntaxError, zipfile.BadZipFile):
        return False


def _fingerprint(rows: Iterable[Iterable[object]]) -> str:
    return sha256(repr([[cell for cell in row if cell] for row in rows]).encode()).hexdigest()


def write_review(path: Path, sentences: Iterable[Sentence], checker: Checker) -> None:
    source, target = checker.direction
    columns = [
        Column(f"Source ({source})", 50),
        Column(f"Draft ({target})", 50),
        Column(f"Correction ({target})", 50),
        Column("Why it may be wrong", 40),
        Column("No.", 7),
    ]
    checks = [[f"{name}: {'checked' if ran else _NOT_RUN}"] for name, ran in checker.checks.items()]
    tables = {
        "Review": (columns, list(_rows(sentences))),
        "Checks": ([Column(CHECKS, 110)], checks),
    }
    cells = (row for columns, rows in tables.values() for row in ([column.name for column in columns], *rows))
    write_sheets(path, tables, identifier=_fingerprint(cells))


def _rows(sentences: Iterable[Sentence]) -> Iterator[list[Any]]:
    """One for each different sentence, those with faults first."""
    first_seen: dict[str, tuple[int, Sentence]] = {}
    for number, sentence in enumerate(sentences, 1):
        first_seen.setdefault(sentence.source, (number, sentence))
    for number, sentence in sorted(first_seen.values(), key=lambda seen: (-seen[1].risk, seen[1].approved)):
        reasons = (
            f"Fault: {doubt.message}" if doubt.is_fault else doubt.message for doubt in sentence.doubts
        )
        why = "\n".join([*[_APPROVED] * sentence.approved, *reasons])
        yield [*(_NOT_XML.sub(" ", text) for text in (sentence.source, sentence.text, "", why)), number]
