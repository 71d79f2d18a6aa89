"""The one place where stored files are read, and brought up to today's format."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from hf_bantu.errors import NewerFormatError, RunError
from hf_bantu.records.manifest import Manifest
from hf_bantu.records.record import FORMAT_VERSION, Json, Record
from hf_bantu.records.results import Results
from hf_bantu.system.files import read_json, write_json

MANIFEST = "manifest.json"
RESULTS = "results.json"

Kind = TypeVar("Kind", bound=Record)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise RunError(f"{folder} has no {MANIFEST}. Give the output folder of `hf-bantu train`.")
    return read_record(folder / MANIFEST, Manifest)


def read_results(folder: Path) -> Results:
    if not is_finished(folder):
        raise RunError(f"The run in {folder} is unfinished. Give its training command again to finish it.")
    return read_record(folder / RESULTS, Results)


def is_finished(folder: Path) -> bool:
    """The results are the last file that a run writes."""
    return (folder / RESULTS).is_file()


def write_record(path: Path, record: Record) -> None:
    write_json(path, record.as_json())


def read_record(path: Path, kind: type[Kind]) -> Kind:
    content = read_versioned(path)
    for version in range(content["format_version"], FORMAT_VERSION):
        if migrate := _MIGRATIONS.get((kind, version)):
            content = migrate(content)
    try:
        return kind.model_validate({**content, "format_version": FORMAT_VERSION})
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        fault = first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            fault = f"it has no {field}"
        elif field:
            fault = f"{field}: {fault}"
        raise RunError(f"{path} is damaged: {fault}. Restore it from a copy, or train again.") from None


def read_versioned(path: Path) -> Json:
    content = read_json(path)
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise RunError(f"{path} has no format_version, so hf_bantu did not write it. Choose another folder.")
    if version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{path} has format version {version}, and this hf_bantu reads up to {FORMAT_VERSION}. "
            "Upgrade hf_bantu."
        )
    return content


def _with_a_family_for_each_part(manifest: Json) -> Json:
    parts = manifest.get("parts")
    names = map(str, parts) if isinstance(parts, list) else []
    return {**manifest, "families": dict.fromkeys(names, manifest.get("family"))}


# Each takes a file of that version to the next. A field that is merely new needs none.
_MIGRATIONS: dict[tuple[type[Record], int], Callable[[Json], Json]] = {
    (Manifest, 1): _with_a_family_for_each_part,
}
