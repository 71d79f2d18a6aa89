"""A ranking as tables, for the page and as CSV."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from hf_bantu.evaluation.comparison.records import Ranking, Standing
from hf_bantu.reporting import words
from hf_bantu.reporting.pages.document import Cell, Table
from hf_bantu.reporting.words import ABSENT

Columns = Mapping[str, Callable[[Standing], str | Cell]]

FLOOR = "the source, copied"
SCORE_TITLES = {"bleu": "BLEU", "chrf": "chrF", "chrf++": "chrF++"}
SCORES: Columns = {
    "BLEU": lambda row: words.with_interval(row.bleu),
    "BLEU gain": lambda row: words.difference(row.bleu_gain),
    "chrF": lambda row: words.with_interval(row.chrf),
    "chrF gain": lambda row: words.difference(row.chrf_gain),
    "chrF++": lambda row: words.mean(row.chrf_plus),
    "Off target": lambda row: words.mean(row.off_target, ".0%"),
    "Length ratio": lambda row: words.mean(row.length_ratio, ".2f"),
}
# The time says that a row was trained for this comparison, and so has seeds.
DETAILS: Columns = {
    "Seeds": lambda row: str(len(row.seeds)) if row.seconds or len(row.seeds) > 1 else ABSENT,
    "BLEU deviation": lambda row: words.deviation(row.bleu),
    "chrF deviation": lambda row: words.deviation(row.chrf),
    "BLEU, lower-cased": lambda row: words.mean(row.bleu_lower),
    "Bits per character": lambda row: words.mean(row.bits_per_character, ".2f"),
    "Training time": lambda row: words.duration(row.seconds),
}


def _table(ranking: Ranking, columns: Columns) -> Table:
    """Without the columns that no row has, and with the best scores marked."""
    shown: dict[str, list[Cell]] = {}
    for title, show in columns.items():
        cells = [cell if isinstance(cell, Cell) else Cell(cell) for cell in map(show, ranking.rows)]
        if any(cell.text != ABSENT for cell in cells):
            shown[title] = cells
    for metric, title in SCORE_TITLES.items():
        means = [round(row.score(metric).mean, 1) for row in ranking.rows]  # as they are shown
        if title in shown and len(means) > 1:
            scored = zip(shown[title], means, strict=True)
            shown[title] = [replace(cell, is_best=mean == max(means)) for cell, mean in scored]
    names = map(words.marked_name, ranking.rows)
    return Table(["Row", *shown], list(zip(names, *shown.values(), strict=True)))


def scores_table(ranking: Ranking, columns: Columns = SCORES) -> Table:
    table = _table(ranking, columns)
    floor = {title: f"{ranking.copied_source[metric]:.1f}" for metric, title in SCORE_TITLES.items()}
    unranked = [[f"{name} (not ranked)", *[ABSENT] * (len(table.header) - 1)] for name in ranking.unranked]
    return replace(
        table, rows=[*table.rows, *unranked, [FLOOR, *(floor.get(x, ABSENT) for x in table.header[1:])]]
    )


def details_table(ranking: Ranking) -> Table:
    return _table(ranking, DETAILS)


def whole_set_table(ranking: Ranking) -> Table:
    rows = [
        [
            row.row,
            "not known" if row.seen_in_training is None else f"{row.seen_in_training:,}",
            *(f"{row.whole_set[metric]:.1f}" for metric in SCORE_TITLES),
        ]
        for row in ranking.rows
        if row.whole_set
    ]
    return Table(["Row", "Seen in training", *(f"{x}, whole set" for x in SCORE_TITLES.values())], rows)


def legend(ranking: Ranking) -> str:
    gains = [gain for row in ranking.rows for gain in (row.bleu_gain, row.chrf_gain) if gain]
    parts = ["In brackets, 95% intervals."]
    if gains:
        parts.append(f"A gain is over {ranking.baseline}.")
    parts += words.meanings(gains, still_improving=any(row.still_improving for row in ranking.rows))
    return " ".join(parts)


_CSV_FIGURES = (
    *("bleu", "bleu_gain", "chrf", "chrf_gain", "chrf++", "bleu_lower", "perplexity", "bits_per_character"),
    *("off_target", "length_ratio", "seconds"),
)


def _csv_row(row: dict[str, Any]) -> dict[str, Any]:
    never_a_formula = re.sub(r"^(?=\s*[-=+@])", "'", row["row"])
    cells = {"row": never_a_formula, "seeds": len(row["seeds"])}
    for name in _CSV_FIGURES:
        figure, is_gain = row.get(name) or {}, name.endswith("gain")
        cells[name] = figure.get("value" if is_gain else "mean")
        for part in ("low", "high", "p_holm", "counts_seeds") if is_gain else ("deviation",):
            cells[f"{name}_{part}"] = figure.get(part)
    cells |= {f"{name}_{end}": row[name].get(end) for name in words.METRICS for end in ("low", "high")}
    cells |= {name: row.get(name) for name in ("still_improving", "seen_in_training")}
    return {name: float(f"{cell:z.6g}") if isinstance(cell, float) else cell for name, cell in cells.items()}


def as_csv(rankings: Mapping[str, Ranking]) -> str:
    text = io.StringIO()
    titles = _csv_row({"row": "", "seeds": [], "bleu": {}, "chrf": {}})
    writer = csv.DictWriter(text, ["direction", *titles], lineterminator="\n")
    writer.writeheader()
    for direction, ranking in rankings.items():
        rows = [row.model_dump(by_alias=True) for row in ranking.rows]
        floor = {metric: {"mean": score} for metric, score in ranking.copied_source.items()}
        for row in [*rows, {"row": FLOOR, "seeds": [], **floor}]:
            writer.writerow({"direction": direction, **_csv_row(row)})
    return text.getvalue()
