"""What is slow to work out, kept under a hash of all that it depends on. The folder may be deleted."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hf_bantu.system.files import write_text

VERSION = 2


def cached(folder: Path, inputs: list[Any], work_out: Callable[[], Any]) -> Any:
    digest = hashlib.sha256(json.dumps([VERSION, inputs]).encode()).hexdigest()
    path = folder / "cache" / f"{digest[:32]}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    content = work_out()
    write_text(path, json.dumps(content, separators=(",", ":")))
    return content
