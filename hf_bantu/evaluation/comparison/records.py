"""The figures of a comparison, as its results.json holds them. docs/report.md describes the fields."""

from pydantic import Field

from hf_bantu.records import Record


class Spread(Record):
    """A figure over a system's seeds."""

    mean: float
    deviation: float | None = None
    low: float | None = None  # of the 95% interval
    high: float | None = None


class Lead(Record):
    """How far `row` is above `against`."""

    direction: str
    train_size: int | None = None
    metric: str
    row: str
    against: str
    value: float
    low: float | None
    high: float | None
    p: float
    p_holm: float
    question: str
    corrected_for: int
    significant: bool
    counts_seeds: bool
    still_improving: list[str] = []  # those of the two that were; then the lead is the budget's alone

    def reversed(self) -> "Lead":
        changes = {"row": self.against, "against": self.row, "value": -self.value}
        if self.low is not None and self.high is not None:
            changes |= {"low": -self.high, "high": -self.low}
        return self.model_copy(update=changes)

    @property
    def is_settled(self) -> bool:
        return self.significant and not self.still_improving


class Standing(Record):
    """One system's line in a ranking."""

    row: str
    recipe: str
    seeds: list[int]
    bleu: Spread
    chrf: Spread
    chrf_plus: Spread = Field(validation_alias="chrf++", serialization_alias="chrf++")
    bleu_lower: Spread
    length_ratio: Spread | None = None
    off_target: Spread | None = None
    perplexity: Spread | None = None
    bits_per_character: Spread | None = None
    seconds: Spread | None = None
    bleu_gain: Lead | None = None
    chrf_gain: Lead | None = None
    still_improving: bool = False
    seen_in_training: int | None = None
    whole_set: dict[str, float] | None = None  # by metric, if sentences were left out

    def score(self, metric: str) -> Spread:
        return self.chrf_plus if metric == "chrf++" else getattr(self, metric)


class Ranking(Record):
    sentences: int
    left_out: int = 0  # since some system was trained on them
    baseline: str | None
    rows: list[Standing]
    unranked: list[str] = []  # the systems whose output is mostly the source, copied as they gave nothing
    copied_source: dict[str, float]


class LengthGroup(Record):
    words: tuple[int, int]  # the fewest and the most in a source
    sentences: int
    scores: dict[str, dict[str, float]]  # by system, then by metric


class Marks(Record):
    mean: float
    margin: float | None
    sentences: int


class RatedSystem(Record):
    row: str
    meaning: Marks | None
    fluency: Marks | None


class Ratings(Record):
    sheet: str | None = None
    files: int
    rows: list[RatedSystem]
    problems: list[str]


class ComparisonResults(Record):
    format_version: int
    summary: list[str]
    pair: str
    table: dict[str, Ranking]  # by direction
    comparisons: list[Lead]
    by_length: list[LengthGroup]
    ratings: Ratings
