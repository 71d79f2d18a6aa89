"""Figures and names as a reader sees them."""

from collections.abc import Iterable
from dataclasses import replace

from hf_bantu.evaluation.comparison.records import Lead, Spread, Standing
from hf_bantu.languages import Direction, language_name
from hf_bantu.reporting.pages.document import Cell

METRICS = {"bleu": "BLEU", "chrf": "chrF"}  # those whose differences are tested
ABSENT = "–"
SIGNIFICANT, ONE_SEED, STILL_IMPROVING = "*", "†", "‡"
MEANINGS = {
    SIGNIFICANT: "Significant at 5% after Holm's correction.",
    ONE_SEED: "From one seed, so only the test sentences are counted.",
    STILL_IMPROVING: "Still improving when it stopped, so no verdict is drawn.",
}


def languages(direction: Direction | str) -> str:
    return " to ".join(map(language_name, Direction.parse(str(direction))))


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def marked_name(standing: Standing) -> str:
    return f"{standing.row} {STILL_IMPROVING}" if standing.still_improving else standing.row


def mean(figure: Spread | None, form: str = ".1f") -> str:
    return format(figure.mean, form) if figure else ABSENT


def deviation(figure: Spread) -> str:
    return ABSENT if figure.deviation is None else f"{figure.deviation:.1f}"


def with_interval(figure: Spread) -> Cell:
    """12.3 [11.0, 13.5], within the scale of 0 to 100."""
    if figure.low is None or figure.high is None:
        return Cell(mean(figure))
    return Cell(mean(figure), f"[{max(figure.low, 0):.1f}, {min(figure.high, 100):.1f}]")


def signed(value: float) -> str:
    """What rounds to zero has no sign."""
    return "0.0" if is_zero(value) else f"{value:+.1f}".replace("-", "−")


def is_zero(value: float) -> bool:
    """As it is shown, to one decimal place."""
    return round(value, 1) == 0


def difference(lead: Lead | None) -> Cell:
    """+1.2* [+0.4, +2.0]"""
    if not lead:
        return Cell(ABSENT)
    cell = Cell(signed(lead.value) + _marks(lead))
    if lead.low is None or lead.high is None:
        return cell
    return replace(cell, interval=f"[{signed(lead.low)}, {signed(lead.high)}]")


def _marks(lead: Lead) -> str:
    applies = {
        SIGNIFICANT: lead.is_settled,
        ONE_SEED: not lead.counts_seeds,
        STILL_IMPROVING: bool(lead.still_improving),
    }
    return "".join(mark for mark in MEANINGS if applies[mark])


def meanings(leads: Iterable[Lead], *, still_improving: bool = False) -> list[str]:
    """Of the marks that these leads get. That of significance is always given, as its absence says much."""
    shown = {mark for lead in leads for mark in SIGNIFICANT + _marks(lead)}
    shown |= {STILL_IMPROVING} if still_improving else set()
    return [f"{mark} {meaning}" for mark, meaning in MEANINGS.items() if mark in shown]


def p_value(p: float) -> str:
    if p < 0.001:
        return "< 0.001"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def duration(figure: Spread | None) -> str:
    if not figure:
        return ABSENT
    seconds = figure.mean
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
