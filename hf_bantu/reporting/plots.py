"""The look that all pictures share, and those of scores with their intervals and by sentence length."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hf_bantu.evaluation.comparison.ranking import Comparison
from hf_bantu.evaluation.comparison.records import LengthGroup, Spread
from hf_bantu.reporting.pages.document import Picture
from hf_bantu.reporting.words import METRICS, marked_name

WIDTH = 4.2  # inches: with text of 9 points, legible on half a page and on a phone
INK, GREY, PALE = "#1c2430", "#6b7684", "#dde2e8"
# Okabe and Ito's, which colour-blind readers can tell apart; markers serve on paper.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c6d31")
MARKERS = "osD^vPX"  # one fewer than the colours, so that no two lines share both
LABEL_CHARACTERS = 22
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # users' text may hold dollar signs
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "grid.color": PALE,
    "legend.frameon": False,
    "lines.markersize": 5,
}


@contextmanager
def drawing() -> Iterator[None]:
    """The same look whatever the user's matplotlibrc says, and no change to their own plots."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(height: float) -> Figure:
    return Figure((WIDTH, height), dpi=180, layout="constrained")


def picture(figure: Figure, name: str, description: str) -> Picture:
    png = io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    return Picture(name, description, png.getvalue())


def wrapped(name: str, characters: int = LABEL_CHARACTERS) -> str:
    """On short lines, broken between its words where it can be."""
    lines = [""]
    for word in re.findall(rf"[^_/ -]{{1,{characters}}}[_/ -]*|[_/ -]+", name):
        if lines[-1] and len(lines[-1] + word) > characters:
            lines.append("")
        lines[-1] += word
    return "\n".join(lines)


def look(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def legend(figure: Figure, panels: Sequence[Axes], columns: int = 2) -> None:
    marks: dict[str, Any] = {}
    for axes in panels:
        handles, labels = axes.get_legend_handles_labels()
        marks |= dict(zip(map(wrapped, labels), handles, strict=True))
    figure.legend(
        list(marks.values()),
        list(marks),
        loc="outside lower center",
        ncols=columns,
        fontsize=8,
        columnspacing=1,
    )


def error_bars(figures: Sequence[Spread]) -> list[list[float]]:
    """How far each interval reaches below and above its mean, within the scale of 0 to 100."""
    below = [0 if value.low is None else max(0, value.mean - max(value.low, 0)) for value in figures]
    above = [0 if figure.high is None else max(0, min(figure.high, 100) - figure.mean) for figure in figures]
    return [below, above]


def scores(comparison: Comparison, metric: str) -> Picture:
    ranking, title = comparison.ranking, METRICS[metric]
    labels = [wrapped(marked_name(row)) for row in ranking.rows]
    most_lines = max(label.count("\n") + 1 for label in labels)
    figure = new_figure(1.2 + len(labels) * max(0.27, 0.15 * most_lines))
    axes = figure.subplots()
    for place, (row, scored) in enumerate(zip(ranking.rows, comparison.ranked, strict=True)):
        is_baseline, score = row.row == ranking.baseline, row.score(metric)
        colour = GREY if is_baseline else COLOURS[0]
        axes.errorbar(score.mean, place, xerr=error_bars([score]), fmt="o", color=colour, linewidth=1.6)
        if len(seeds := scored.resampled[metric].scores) > 1:
            axes.plot(seeds, [place + 0.28] * len(seeds), "|", color=INK, markersize=4, label="One seed")
        axes.text(1.02, place, f"{score.mean:.1f}", transform=axes.get_yaxis_transform(), va="center")
        if is_baseline:
            axes.axvline(score.mean, color=GREY, linestyle="--", linewidth=0.9, label="Baseline")
    axes.axvline(ranking.copied_source[metric], color=COLOURS[1], linestyle=":", label="Source copied")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.3, -0.7))
    axes.grid(axis="x")
    figure.suptitle(f"{title}, with 95% intervals")
    legend(figure, [axes], columns=3)
    return picture(figure, f"scores-{metric}", f"{title} of each row, with its 95% interval")


def by_length(groups: list[LengthGroup], rows: list[str], metric: str) -> Picture:
    figure, title = new_figure(3.0 + 0.1 * len(rows)), METRICS[metric]
    axes = figure.subplots()
    for number, row in enumerate(rows):
        # matplotlib leaves a label that starts with an underscore out of the legend.
        axes.plot([group.scores[row][metric] for group in groups], label=f" {row}", **look(number))
    spans = ["–".join(map(str, dict.fromkeys(group.words))) for group in groups]
    labels = [f"{span}\n({group.sentences:,})" for span, group in zip(spans, groups, strict=True)]
    axes.set_xticks(range(len(groups)), labels)
    axes.set(xlabel="Words in the source (sentences)", title=f"{title} by sentence length")
    axes.grid(axis="y")
    legend(figure, [axes])
    return picture(figure, f"length-{metric}", f"{title} against the length of the source sentence")
