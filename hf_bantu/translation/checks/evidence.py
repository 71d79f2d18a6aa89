"""What a run has learnt for the checks, and its file. It gives words of the training text away."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from hf_bantu.errors import RunError
from hf_bantu.system.files import write_text
from hf_bantu.translation.checks.known_words import KnownWords
from hf_bantu.translation.checks.negation import Negation
from hf_bantu.translation.checks.number_words import NumberWords
from hf_bantu.translation.checks.omissions import Omissions
from hf_bantu.translation.checks.quality import Quality

EVIDENCE = "evidence.json"


class Evidence(BaseModel):
    """Any part may be absent, and its check then does not run."""

    version: Literal[1] = 1
    from_scratch: bool = False  # the model knows no words but `known_words`
    # By language:
    known_words: dict[str, KnownWords] = {}
    negations: dict[str, Negation] = {}
    number_words: dict[str, NumberWords] = {}
    # By direction:
    omissions: dict[str, Omissions] = {}
    qualities: dict[str, Quality] = {}
    unknown_shares: dict[str, tuple[float, float]] = {}  # of a text's words: in dev, and in one that is far

    def for_other_systems(self, directions: Collection[str]) -> "Evidence":
        """Without the estimates of quality there, which were fitted to one system's scores."""
        kept = {name: quality for name, quality in self.qualities.items() if name not in directions}
        return self.model_copy(update={"qualities": kept})

    def write(self, folder: Path) -> None:
        write_text(folder / EVIDENCE, self.model_dump_json())


def read_evidence(folder: Path) -> Evidence | None:
    path = folder / EVIDENCE
    if not path.is_file():
        return None
    try:
        return Evidence.model_validate_json(path.read_bytes())
    except (OSError, ValueError) as error:
        raise RunError(
            f"{path} is damaged, or from a later release. Copy it again, or upgrade hf-bantu."
        ) from error
