"""corrections.json: a run's own memory, with every correction that it was ever given."""

from collections import defaultdict
from typing import Annotated

from pydantic import Field

from hf_bantu.languages import Direction
from hf_bantu.records.record import FORMAT_VERSION, Record

CORRECTIONS = "corrections.json"


class Corrections(Record):
    format_version: int
    pairs: list[
        Annotated[dict[str, str], Field(min_length=2, max_length=2)]
    ]  # two texts by language, the oldest first

    @classmethod
    def of(cls, pairs: list[dict[str, str]]) -> "Corrections":
        return cls(format_version=FORMAT_VERSION, pairs=pairs)

    def by_direction(self) -> dict[Direction, list[tuple[str, str]]]:
        found = defaultdict(list)
        for pair in self.pairs:
            for source, target in (pair, reversed(pair)):
                found[Direction(source, target)].append((pair[source], pair[target]))
        return found
