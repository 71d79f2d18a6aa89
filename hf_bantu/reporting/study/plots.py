"""Scores against the amount of data, and alignments."""

from hf_bantu.records import Json
from hf_bantu.reporting.pages.document import Picture
from hf_bantu.reporting.plots import GREY, error_bars, legend, look, new_figure, picture, wrapped
from hf_bantu.reporting.study.records import StudyResults
from hf_bantu.reporting.words import METRICS

MOST_SUBWORDS = 48  # that can be read along a side; a model that loops gives many more


def by_size(results: StudyResults, metric: str) -> Picture:
    figure, title = new_figure(3.4), METRICS[metric]
    axes = figure.subplots()
    for number, recipe in enumerate(sorted({point.recipe for point in results.by_size})):
        points = [point for point in results.by_size if point.recipe == recipe]
        scores = [point.score(metric) for point in points]
        pairs, means = [point.pairs for point in points], [score.mean for score in scores]
        axes.errorbar(pairs, means, error_bars(scores), elinewidth=0.8, label=recipe, **look(number))
    for row in results.table[results.pair].rows if results.pair in results.table else []:
        if row.recipe == "zero_shot":
            axes.axhline(row.score(metric).mean, color=GREY, linestyle="--", label="zero_shot, no pairs")
    sizes = sorted({point.pairs for point in results.by_size})
    axes.set(xscale="log", xlabel=f"{results.pair} training pairs", title=f"{title} by amount of data")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes], rotation=45 if len(sizes) > 4 else 0)
    axes.minorticks_off()
    axes.grid(axis="y")
    legend(figure, [axes])
    return picture(figure, f"size-{metric}", f"{title} against the number of training pairs")


def alignment(number: int, row: str, found: Json) -> Picture:
    source, target = ([subword.replace(" ", "·") for subword in found[side]] for side in ("source", "target"))
    longest = max(len(source), len(target))
    source, target = source[:MOST_SUBWORDS], target[:MOST_SUBWORDS]
    weights = [row[:MOST_SUBWORDS] for row in found["weights"][:MOST_SUBWORDS]]
    figure = new_figure(min(6.0, 1.5 + 0.16 * len(weights)))
    axes = figure.subplots()
    image = axes.imshow(weights, cmap="Blues", vmin=0, aspect="auto", interpolation="nearest")
    axes.set_xticks(range(len(source)), source, rotation=90)
    axes.set_yticks(range(len(target)), target)
    axes.tick_params(length=0, labelsize=8 if longest <= 26 else 6)
    axes.spines[:].set_visible(False)
    cut = f"\nThe first {MOST_SUBWORDS} subwords" if longest > MOST_SUBWORDS else ""
    axes.set_title(wrapped(row, 30) + cut)
    figure.colorbar(image, aspect=30, pad=0.02).ax.tick_params(labelsize=7)
    return picture(figure, f"alignment-{number}", f"Where {row} looks in the source for each subword")
