"""manifest.json: what a run was asked for, and what its model is made of."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from hf_bantu.errors import RunError
from hf_bantu.records.record import Json, Record

ROOT = "."  # the part that lies in the run's folder itself
# That part together with another, where results name it beside the parts. Only release 0.2 made guided runs.
RESCORED, GUIDED = "rescored", "guided"
EXPORT_VERSION = 1


def _inside_the_folder(path: str) -> str:
    if path != ROOT and not re.fullmatch(r"([\w-]+/)?[\w-][\w.-]*", path):
        raise ValueError(f"{path!r} lies outside the run's folder")
    return path


OwnPath = Annotated[str, AfterValidator(_inside_the_folder)]
DirectionName = Annotated[str, Field(pattern=r"^\w+-\w+$")]


class Digest(Record):
    pairs: int
    sha256: str


class TextDigest(Record):
    lines: int
    sha256: str


class FileDigest(Record):
    bytes: int
    sha256: str


class SourceRecord(Record):
    name: str
    title: str | None = None
    licence: str | None = None
    credit: str | None = None
    url: str | None = None
    note: str | None = None
    pinned: str | None = None
    splits: list[str]
    files: list[str] = []  # their names, without folders

    @property
    def states_a_licence(self) -> bool:
        return (self.licence or "").strip().casefold() not in ("", "unknown", "none")


class StoredOptions(Record):
    """The options of the data that name no path."""

    columns: str | None = None
    split: str | list[int | float] = "70/15/15"
    max_held_out: int | None = None
    no_filter: list[str] = []
    default_filters: list[str]
    limit: dict[str, int] = {}


class HeldOutRecord(Record):
    given: bool  # or else the test set was split off
    copies: int  # of dev and test sentences, removed
    near_copies: int  # kept
    sources: list[str] = []  # of the test set, once the run is finished


class DataRecord(Record):
    pairs: dict[DirectionName, dict[str, Digest]]  # by direction, then by split
    sources: list[SourceRecord]
    monolingual: dict[str, TextDigest] = {}
    removed: dict[str, int] = {}
    held_out: dict[DirectionName, HeldOutRecord] = {}
    phrasebook: bool = False
    options: StoredOptions


class BaseRecord(Record):
    """A model that the run started from or learnt from."""

    name: str
    revision: str | None = None  # of a model on the Hub
    sha256: str | None = None  # of a folder
    licence: str | None = None
    terms: list[str] | None = None  # those that a run of ours passes on
    phrasebook: bool = False  # whether it, or a model that it learnt from, was trained on that
    spells_names: bool = False  # whether its vocabulary may hold names from text with no licence
    model_type: str | None = None  # of a pretrained model


class PlannedStage(Record):
    """Stages are numbered from 1."""

    kind: Literal["train", "generate", "chain", "best"]
    directions: list[DirectionName] = []
    family: str | None = None  # if not the run's
    related: list[DirectionName] = []
    start_from: int | None = None
    share: float = 1.0
    rate: tuple[float, float] = (1.0, 0.0)
    synthetic: list[int] = []
    embeddings_from: list[str] = []
    only_into: str | None = None
    background: float | None = None
    unpaired: bool = False
    using: int | str | None = None
    distil: bool = False
    stages: list[int] = []


class Continuation(Record):
    """One command that added stages to a finished run."""

    command: Literal["extend", "correct", "refit"]
    run_sha256: str  # of that run's manifest
    first_stage: int
    sources: list[str] = []  # the names of the corrections
    memory_sha256: str | None = None  # of all the corrections so far, if some are not trained on
    steps: int | None = None
    minutes: float | None = None


class RequestRecord(Record):
    """What must be the same for a folder to be resumed."""

    recipe: str
    roles: dict[str, str]
    size: str
    steps: int | None
    minutes: float | None
    seed: int
    set: Json
    init: BaseRecord | None = None
    teacher: BaseRecord | None = None
    stages: list[PlannedStage]
    data: dict[str, dict[str, Digest]]
    monolingual: dict[str, TextDigest] | None = None
    continuations: list[Continuation] = []

    @property
    def is_refitted(self) -> bool:
        """Then it has learnt its dev and test pairs, and its scores are those of the run before."""
        return any(continuation.command == "refit" for continuation in self.continuations)


class RecipeRecord(Record):
    name: str
    description: str
    bundled: bool


class Guide(Record):
    """The part whose translation another's search is drawn towards."""

    part: OwnPath
    strength: float = Field(gt=0, allow_inf_nan=False)


class Rescoring(Record):
    """The statistical part whose candidates join a network's, and the weights that choose among them all."""

    part: OwnPath
    weights: dict[str, Annotated[float, Field(allow_inf_nan=False)]]


class StoredHop(Record):
    part: OwnPath
    direction: DirectionName
    rescoring: Rescoring | None = None
    guide: Guide | None = None

    @property
    def parts(self) -> list[str]:
        return [self.part, *(other.part for other in (self.rescoring, self.guide) if other)]

    @property
    def system(self) -> str:
        """Its key in the results' `parts`."""
        return RESCORED if self.rescoring else GUIDED if self.guide else self.part


class ExportRecord(Record):
    """It is what makes a folder an export."""

    format_version: int
    quantization: str = "float32"
    decoding: dict[str, Json]  # of each network. A statistical part is as it was in the run.
    check: Json = {}

    @field_validator("format_version")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version > EXPORT_VERSION:
            raise RunError(
                f"This export has format version {version}, and this hf_bantu reads up to {EXPORT_VERSION}. "
                "Upgrade hf_bantu."
            )
        return version


class Manifest(Record):
    format_version: int
    recipe: RecipeRecord
    family: str  # of the run's own model, which `settings` and `tag_convention` describe
    pair: DirectionName
    directions: list[DirectionName] = Field(min_length=1)
    tag_convention: str | None
    parts: list[OwnPath] = Field(min_length=1)
    families: dict[str, str]  # by part
    routes: dict[DirectionName, Annotated[list[StoredHop], Field(min_length=1)]]
    request: RequestRecord
    settings: Json
    other_settings: dict[str, Json] = {}  # by family
    data: DataRecord
    libraries: dict[str, str]
    files: dict[OwnPath, FileDigest] = {}  # once the run is finished
    export: ExportRecord | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        described = {
            part
            for part, family in self.families.items()
            if not self.export or part in self.export.decoding or family == "statistical"
        }
        if not self.routed_parts <= set(self.parts) <= described or set(self.directions) != set(self.routes):
            raise ValueError("its parts, families, directions and routes do not agree")
        return self

    @property
    def routed_parts(self) -> set[str]:
        return {part for hops in self.routes.values() for hop in hops for part in hop.parts}

    def converted(self, part: str) -> Json | None:
        """How to decode with a part, if it is in CTranslate2's format."""
        return self.export.decoding.get(part) if self.export else None

    def settings_of(self, family: str) -> Json:
        return self.settings if family == self.family else self.other_settings.get(family, {})
