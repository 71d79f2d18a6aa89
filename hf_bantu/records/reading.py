"""The one place where stored files are read, and brought up to today's format."""

import gzip
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from hf_bantu.errors import NewerFormatError, RunError
from hf_bantu.records.corrections import CORRECTIONS, Corrections
from hf_bantu.records.manifest import Manifest
from hf_bantu.records.record import FORMAT_VERSION, Json, Record
from hf_bantu.records.results import Results
from hf_bantu.records.study import StudyRecord
from hf_bantu.system.files import read_json, write_json

MANIFEST = "manifest.json"
RESULTS = "results.json"
KEPT_TEXT = "kept/corpus.json.gz"

Kind = TypeVar("Kind", bound=Record)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise RunError(f"{folder} has no {MANIFEST}. Give the output folder of `hf-bantu train`.")
    return read_record(folder / MANIFEST, Manifest)


def read_results(folder: Path) -> Results:
    if not is_finished(folder):
        raise RunError(f"The run in {folder} is unfinished. Give its training command again to finish it.")
    return read_record(folder / RESULTS, Results)


def read_corrections(folder: Path, manifest: Manifest) -> Corrections:
    """Format 2 had them only among the text that a run kept for training further."""
    if (folder / CORRECTIONS).is_file():
        return read_record(folder / CORRECTIONS, Corrections)
    names = {name for continuation in manifest.request.continuations for name in continuation.sources}
    bitexts = read_kept_text(folder).get("bitexts", []) if names else []
    sides = [bitext["sides"] for bitext in bitexts if bitext["whole"] and bitext["origin"]["name"] in names]
    return Corrections.of(
        [dict(zip(texts, row, strict=True)) for texts in sides for row in zip(*texts.values(), strict=True)]
    )


def read_kept_text(folder: Path) -> Json:
    """Empty if the run has not kept it."""
    path = folder / KEPT_TEXT
    try:
        return json.loads(gzip.decompress(path.read_bytes())) if path.is_file() else {}
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise RunError(
            f"Cannot read {path}: {error}. Restore it, or delete it and give the run's --data."
        ) from error


def is_finished(folder: Path) -> bool:
    """The results are the last file that a run writes."""
    return (folder / RESULTS).is_file()


def write_record(path: Path, record: Record) -> None:
    write_json(path, record.as_json())


def read_record(path: Path, kind: type[Kind]) -> Kind:
    try:
        return kind.model_validate(_migrated(read_versioned(path), kind, path.parent))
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


def read_test_set_of_format_1(path: Path) -> tuple[list[str], list[str]] | None:
    """The sources and the references, which a study then kept in one file."""
    return itemgetter("source", "target")(read_json(path)) if path.is_file() else None


def _migrated(content: Json, kind: type[Record], folder: Path) -> Json:
    for version in range(content["format_version"], FORMAT_VERSION):
        if migrate := _MIGRATIONS.get((kind, version)):
            # What is damaged stays as it is, and validation names it.
            with suppress(AttributeError, KeyError, TypeError):
                migrate(content, folder)
    return {**content, "format_version": FORMAT_VERSION}


def _manifest_1(manifest: Json, folder: Path) -> None:
    manifest["families"] = dict.fromkeys(manifest["parts"], manifest["family"])


def _results_1(results: Json, folder: Path) -> None:
    """A stage was still improving if its best step came late in a budget."""
    request = read_json(folder / MANIFEST)["request"] if (folder / MANIFEST).is_file() else {}
    for stage in results["stages"] if request.get("steps") or request.get("minutes") else []:
        if stage.get("curve") and stage.get("best_step"):
            stage["still_improving"] = stage["best_step"] > 0.8 * stage["steps"]


def _study_1(study: Json, folder: Path) -> None:
    """A row's manifest was in its runs alone."""
    for row in study["rows"]:
        for seed in [] if row.get("model") else sorted(row["seeds"], reverse=True):
            with suppress(RunError):  # it has not begun, or is damaged, which the report says
                manifest = read_manifest(folder / "runs" / row["name"] / f"seed-{seed}")
                row["manifest"] = {**manifest.as_json(), "files": {}}


def _manifest_2(manifest: Json, folder: Path) -> None:
    """Settings that were added later get the value that the run had in effect."""
    for family, settings in {
        **manifest.get("other_settings", {}),
        manifest["family"]: manifest["settings"],
    }.items():
        if family == "statistical":
            added: Json = {"learn_numbers": False, "max_pairs": None}
        else:
            added = {"span_examples": 0.0, "hide_names": False}
            added |= {"reverse_ratio": 0.0, "denoising_ratio": 0.0} if family == "marian" else {}
        settings |= added | settings
    _name_the_filters(manifest["data"])
    if base := manifest["request"].get("init"):
        base["spells_names"] = not base.get("model_type") and "unknown" in (base.get("terms") or ["unknown"])


def _results_2(results: Json, folder: Path) -> None:
    """The fallback was counted, but not as a share."""
    of_parts = (
        scores
        for part in results.get("parts", {}).values()
        for split in part.values()
        for scores in split.values()
    )
    for scores in (*results["scores"].values(), *of_parts):
        if scores.get("edits") and (rows := (scores.get("whole_set") or scores).get("sentences")):
            scores["fallback"] = min(1.0, scores["edits"]["empty_replaced"] / rows)


def _study_2(study: Json, folder: Path) -> None:
    for row in study["rows"]:
        if row.get("manifest"):
            row["manifest"] = _migrated(row["manifest"], Manifest, folder)
    _name_the_filters(study["data"])


def _name_the_filters(data: Json) -> None:
    """Format 1 had these, with a language identifier that is gone. Today's takes its place."""
    options = data.setdefault("options", {})
    filters = options.get("default_filters") or [
        "normalise",
        "empty",
        "copy",
        "ratio",
        "language",
        "duplicate",
    ]
    options["default_filters"] = [name.removesuffix("-cld2") for name in filters]


# Each changes a file's content from that version to the next. A field that is merely new needs none.
_MIGRATIONS: dict[tuple[type[Record], int], Callable[[Json, Path], None]] = {
    (Manifest, 1): _manifest_1,
    (Results, 1): _results_1,
    (StudyRecord, 1): _study_1,
    (Manifest, 2): _manifest_2,
    (Results, 2): _results_2,
    (StudyRecord, 2): _study_2,
}
