"""The command that trains a run again, from its manifest."""

import shlex
from typing import Any

from hf_bantu.records import Manifest
from hf_bantu.records.manifest import BaseRecord

LOCAL_DATA, LOCAL_WHOLE, LOCAL_TEXT = "DATA", "TERMS", "MONOLINGUAL_TEXT"
LOCAL_BACKGROUND = "BACKGROUND"
LOCAL_MODEL, LOCAL_TEACHER = "BASE_MODEL", "TEACHER"


def training_command(manifest: Manifest) -> list[str]:
    """The words of the command. Files on the trainer's disk are not named: DATA stands for them."""
    request, recipe, options = manifest.request, manifest.recipe, manifest.data.options
    given = {
        "init": _model(request.init, LOCAL_MODEL),
        "teacher": _model(request.teacher, LOCAL_TEACHER),
        "pair": manifest.pair,
        **{role: request.roles.get(role) for role in ("related", "distant")},
        "columns": options.columns,
        "split": None if options.max_held_out else _text(options.split),
        "no-filter": _text(options.no_filter) or None,
        **{name: getattr(request, name) for name in ("size", "steps", "minutes", "seed")},
    }
    pairs = [
        *_sources(manifest),
        *((name, value) for name, value in given.items() if value is not None),
        *(("limit", f"{pair}={count}") for pair, count in options.limit.items()),
        *(("set", f"{name}={_text(value)}") for name, value in request.set.items()),
    ]
    name = recipe.name if recipe.bundled else f"{recipe.name}.py"
    return ["hf-bantu", "train", name, *(word for name, value in pairs for word in (f"--{name}", str(value)))]


def continuing_commands(manifest: Manifest) -> list[list[str]]:
    """One for each `extend`, `correct` and `refit` that followed. RUN stands for what the one before made."""
    return [
        [
            *("hf-bantu", continuation.command, "RUN"),
            *(["CORRECTIONS"] if continuation.command == "correct" else []),
            *(["--steps", str(continuation.steps)] if continuation.steps else []),
            *(["--minutes", f"{continuation.minutes:g}"] if continuation.minutes else []),
            *("--output", "NEW_RUN"),
        ]
        for continuation in manifest.request.continuations
    ]


def as_typed(words: list[str]) -> str:
    return shlex.join(" ".join(word.splitlines()) for word in words)


def _model(model: BaseRecord | None, placeholder: str) -> str | None:
    if not model:
        return None
    return f"{model.name}@{model.revision}" if model.revision else placeholder


def _sources(manifest: Manifest) -> list[tuple[str, str]]:
    data, given = manifest.data, []
    corrections = {name for continuation in manifest.request.continuations for name in continuation.sources}
    for source in data.sources:
        if data.phrasebook and source.name == "phrasebook":
            continue
        if source.name in corrections and "whole" in source.splits:
            continue
        if "mono" in source.splits:
            given.append(("mono", LOCAL_TEXT))
        elif "background" in source.splits:
            given.append(("background", source.pinned or LOCAL_BACKGROUND))
        elif "whole" in source.splits:
            given.append(("train", source.pinned or LOCAL_WHOLE))
        elif not source.pinned:
            given.append(("data", LOCAL_DATA))
        else:
            given.append(("data" if "train" in source.splits else source.splits[0], source.pinned))
    return list(dict.fromkeys(given))


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
