"""A command for a study that fits in a night, to offer in place of one that takes days."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hf_bantu.study.rows import Rows

NIGHT_MINUTES = 8 * 60
OTHER_OPTIONS = {"settings": "--set"}


def night_command(rows: Rows, options: Mapping[str, Any], output: Path) -> str:
    """`options` are keywords of `run_study`. A budget of minutes holds whatever the estimate's error."""
    # A recipe that lacks no pairs was skipped for want of dev, which a budget does not need.
    runs = len(rows.entries) + sum(not skipped.needs for skipped in rows.skipped)
    smaller = {
        "size": "tiny" if rows.request.size == "tiny" else "small",
        "seeds": 1,
        "steps": None,
        "minutes": max(1, NIGHT_MINUTES // runs),
        "output": f"{output if output.name else output.resolve()}-night",
    }
    words = (word for name, value in {**options, **smaller}.items() for word in _words(name, value))
    return shlex.join(["hf-bantu", "study", *words])


def _words(name: str, value: Any) -> Iterator[str]:
    option = OTHER_OPTIONS.get(name, f"--{name.replace('_', '-')}")
    if value is True:
        yield option
    elif hasattr(value, "column_names"):  # a dataset in memory has no name to give
        yield from (option, "SOURCE")
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from (option, f"{key}={','.join(item) if isinstance(item, list) else item}")
    elif isinstance(value, list | tuple):
        for item in ["/".join(map(str, value))] if name == "split" else value:
            yield from _words(name, item)
    elif value:
        yield from (option, str(value))
