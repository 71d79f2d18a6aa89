"""Learning curves: a panel for each row, with its stages end to end."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hf_bantu.evaluation.study.runs import Run, Study
from hf_bantu.reporting.pages.document import Picture
from hf_bantu.reporting.plots import GREY, INK, legend, look, new_figure, picture, wrapped

FIGURE = "bits_per_character"  # unlike the loss, it compares across vocabularies
PANELS = 4  # in one picture


class Curve(NamedTuple):
    direction: str
    spent: list[float]
    values: list[float]
    child_from: float | None  # where its stage took over a parent's weights


def curves_of(run: Run, pair: str, in_minutes: bool) -> Iterator[Curve]:
    """Each stage on the study's pair or, if it never saw that, on the directions that it did."""
    planned = run.manifest.request.stages if run.manifest else []
    children = {number for number, stage in enumerate(planned) if stage.start_from}
    start = 0.0
    for number, stage in enumerate(run.results.stages):
        measured = list(dict.fromkeys(direction for point in stage.curve for direction in point["dev"]))
        for direction in [pair] if pair in measured else measured:
            known = [x for x in stage.curve if x["dev"].get(direction, {}).get(FIGURE) is not None]
            spent = [start + (point["seconds"] / 60 if in_minutes else point["step"]) for point in known]
            values = [point["dev"][direction][FIGURE] for point in known]
            if known:
                yield Curve(direction, spent, values, start if number in children else None)
        start += stage.seconds / 60 if in_minutes else stage.steps


def learning_curves(study: Study, names: list[str]) -> list[Picture]:
    in_minutes = bool(study.record.minutes)
    by_row = {
        name: [curve for run in study.runs[name] for curve in curves_of(run, study.pair, in_minutes)]
        for name in names
    }
    drawn = [name for name in names if by_row[name]]
    pictures: list[Picture] = []
    for first in range(0, len(drawn), PANELS):
        group = drawn[first : first + PANELS]
        figure = draw_panels(by_row, group, study.pair, study.baseline(study.pair))
        for axes in figure.axes[-2:]:
            axes.set_xlabel("Minutes of training" if in_minutes else "Steps", fontsize=8)
        pictures.append(picture(figure, f"curves-{len(pictures) + 1}", f"Learning: {', '.join(group)}"))
    return pictures


def draw_panels(by_row: dict[str, list[Curve]], names: list[str], pair: str, baseline: str | None) -> Figure:
    """Some of the rows. The scale, and the colour of each direction, are those of all of them."""
    every_curve = [curve for curves in by_row.values() for curve in curves]
    directions = [pair, *sorted({curve.direction for curve in every_curve} - {pair})]
    looks = {direction: look(number) for number, direction in enumerate(directions)}
    values = [value for curve in every_curve for value in curve.values]
    margin = 0.05 * (max(values) - min(values)) or 0.1

    lines = (len(names) + 1) // 2
    figure = new_figure(1.0 + 1.6 * lines)
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(lines, min(2, len(names)), place)
        for curve in by_row[baseline] if baseline and baseline != name else []:
            marker = "." if len(curve.spent) == 1 else ""
            axes.plot(
                curve.spent, curve.values, marker=marker, color=GREY, lw=0.8, alpha=0.5, label="Baseline"
            )
        _draw(axes, by_row[name], pair, looks)
        axes.set_title(wrapped(name, 20), fontsize=8.5)
        axes.set(ylim=(min(values) - margin, max(values) + margin), xlim=(0, None))
    figure.supylabel("Bits per character on dev", fontsize=9)
    legend(figure, figure.axes, columns=3)
    return figure


def _draw(axes: Axes, curves: list[Curve], pair: str, looks: dict[str, dict[str, Any]]) -> None:
    for curve in curves:
        # The markers show a stage that was measured only once.
        style = {**looks[curve.direction], "linestyle": "-" if curve.direction == pair else ":"}
        size = 6 if len(curve.spent) == 1 else 2
        axes.plot(curve.spent, curve.values, linewidth=1.1, markersize=size, label=curve.direction, **style)
    for start in {curve.child_from for curve in curves if curve.child_from is not None}:
        axes.axvline(start, color=INK, linestyle="--", linewidth=0.6, label="Parent becomes child")
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.tick_params(labelsize=8)
    axes.grid(axis="y")
