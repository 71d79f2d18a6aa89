"""results.json: what was measured of a run."""

from typing import Literal

from pydantic import Field

from hf_bantu.records.record import Json, Record

MOSTLY = 0.5
BLEU_WEIGHT = 2  # against chrF, which moves about twice as far for the same change
LENGTH_WEIGHT = 50  # of the length ratio, since chrF pays for long output


class Likelihood(Record):
    loss: float | None = None
    perplexity: float | None = None
    bits_per_character: float | None = None


class Scores(Likelihood):
    """Of one direction. `notes` says why a figure is missing or partial."""

    bleu: float
    chrf: float
    chrf_plus: float = Field(alias="chrf++")
    length_ratio: float | None = None
    off_target: float | None = None
    sentences: int | None = None  # those that the figures above are of
    seen_in_training: int | None = None  # rows that are left out of them; None if it is not known
    whole_set: dict[str, int | float] | None = None  # the figures with those rows, if there are any
    edits: dict[str, int] | None = None  # what was mended in the model's own output
    fallback: float | None = None  # the share of sentences that were copied, as the model gave nothing
    intervals: dict[str, list[float]] = {}  # by metric: the ends of its 95% interval
    by_source: dict[str, Json] = {}  # the figures of each source of the test set, if it has several
    signatures: dict[str, str] = {}
    notes: dict[str, str] = {}

    @property
    def is_mostly_fallback(self) -> bool:
        """Then the scores are the source's, not the model's."""
        return (self.fallback or 0) > MOSTLY

    @property
    def for_selection(self) -> float:
        """The one number that models are chosen by on dev.

        BLEU alone is noisy on so few sentences. chrF rewards long word salad, so extra length is charged for.
        """
        if self.is_mostly_fallback:
            return 0
        too_long = max(0.0, (self.length_ratio or 1) - 1)
        return max(0.0, BLEU_WEIGHT * self.bleu + self.chrf - LENGTH_WEIGHT * too_long)


class Cost(Record):
    steps: int = 0
    tokens: int = 0
    seconds: float = 0


class StageResult(Cost):
    kind: Literal["train", "generate", "chain", "best"]
    directions: list[str] = []
    family: str | None = None  # if not the run's
    pairs: int = 0
    curve: list[Json] = []
    still_improving: bool = False


class Machine(Record):
    device: str
    processes: int
    threads: int


class PartScores(Record):
    """One of the systems that a run chose among, by direction."""

    dev: dict[str, Scores] = {}
    test: dict[str, Scores] = {}


class Results(Record):
    format_version: int
    scores: dict[str, Scores]  # of what the run's routes give
    parts: dict[str, PartScores] = {}
    likelihood: dict[str, dict[str, Likelihood]] = {}  # by split, then by direction
    training: Cost
    stages: list[StageResult]
    machine: Machine | None = None
    system_sha256: str | None = None  # of an outside system, which is scored again if it changes
