"""What a public file may say of a source that states no licence: its files may be named for people."""

import re
from pathlib import Path

from hf_bantu.records import Manifest, Results
from hf_bantu.records.manifest import DataRecord, SourceRecord
from hf_bantu.system.files import read_json
from hf_bantu.tokenization import TOKENIZER_FILE

_LIKE_A_NAME = re.compile(r"Ġ?[a-z]*([A-Z][A-Za-z]{3,}|\d{5,})")  # Ġ is a space


def public_names(data: DataRecord) -> dict[str, str]:
    """By their own names. A public dataset's name is public already."""
    private = [
        source.name
        for source in data.sources
        if not source.states_a_licence and not (source.pinned and source.credit)
    ]
    return {name: f"private source {number}" for number, name in enumerate(dict.fromkeys(private), 1)}


def public_data(data: DataRecord) -> DataRecord:
    """A source keeps its credit, and with it what else its entry in sources.toml says."""
    names = public_names(data)

    def public(source: SourceRecord) -> SourceRecord:
        kept = (
            source.model_dump(exclude={"files"})
            if source.credit or source.states_a_licence
            else source.model_dump(include={"licence", "splits"})
        )
        return SourceRecord(**{**kept, "name": names.get(source.name, source.name)})

    options = data.options.model_copy(update={"columns": None}) if names else data.options
    held_out = {
        direction: record.model_copy(update={"sources": [names.get(name, name) for name in record.sources]})
        for direction, record in data.held_out.items()
    }
    sources = list(map(public, data.sources))
    return data.model_copy(update={"sources": sources, "options": options, "held_out": held_out})


def public_manifest(manifest: Manifest) -> Manifest:
    names, public = public_names(manifest.data), manifest.model_copy(deep=True)
    public.data = public_data(manifest.data)
    for continuation in public.request.continuations:
        continuation.sources = [names.get(name, name) for name in continuation.sources]
    return public


def public_results(results: Results, data: DataRecord) -> Results:
    """Scores by source name their sources."""
    names, public = public_names(data), results.model_copy(deep=True)
    of_parts = (
        scores
        for part in public.parts.values()
        for split in (part.dev, part.test)
        for scores in split.values()
    )
    for scores in (*public.scores.values(), *of_parts):
        if scores.by_source:
            scores.by_source = {names.get(name, name): own for name, own in scores.by_source.items()}
    return public


def may_spell_names(manifest: Manifest) -> bool:
    """Whether a network's vocabulary was learnt from the names in text that states no licence."""
    if base := manifest.request.init:
        return base.spells_names
    corrections = {name for continuation in manifest.request.continuations for name in continuation.sources}
    sources = [
        source
        for source in manifest.data.sources
        if "train" in source.splits and source.name not in corrections
    ]
    return not manifest.settings.get("hide_names", True) and not all(
        source.states_a_licence for source in sources
    )


def likely_names(folder: Path, manifest: Manifest) -> list[str]:
    """The capitalised subwords and long numbers in a run's vocabularies, the longest first."""
    files = [file for part in manifest.parts if (file := folder / part / TOKENIZER_FILE).is_file()]
    tokens = {token for file in files for token in read_json(file)["model"]["vocab"]}
    found = {match[1] for token in tokens if (match := _LIKE_A_NAME.fullmatch(token))}
    return sorted(found, key=lambda name: (-len(name), name))
