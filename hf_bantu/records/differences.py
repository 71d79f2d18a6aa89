"""How a stored record differs from a new one, in words."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from hf_bantu.records.manifest import Manifest


def differences(stored: Any, given: Any, name: str = "") -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in {**stored, **given}:
            yield from differences(stored.get(key), given.get(key), f"{name} {key}".strip())
    elif stored != given:
        if name.endswith("sha256") or isinstance(stored, dict | list) or isinstance(given, dict | list):
            yield f"{name.removesuffix(' sha256')} changed"
        else:
            was, now = ("not set" if value is None else value for value in (stored, given))
            yield f"{name} was {was} and is now {now}"


def other_release(manifest: Manifest | None) -> str:
    """A sentence to add to a refusal, where the difference may not be the user's doing."""
    if not manifest or (then := manifest.libraries.get("hf-bantu")) == version("hf-bantu"):
        return ""
    return (
        f" hf_bantu {then} began it, and this release may read, clean or use the same text differently. "
        f"If you have changed nothing, go on with {then}, or start anew."
    )
