"""A ranking as a table for a paper."""

from collections.abc import Iterable, Mapping

from hf_bantu.evaluation.comparison.records import Ranking
from hf_bantu.reporting.pages.document import Cell
from hf_bantu.reporting.tables import SCORES, Columns, legend, scores_table
from hf_bantu.reporting.words import counted, difference, languages

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#{}"},
    "_": r"\_\allowbreak{}",
    **{mark: f"{{{mark}}}" for mark in "[]"},  # after \\, a bracket would be an argument
    **{mark: f"${mark}$" for mark in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "–": "--",
    "*": "$^{*}$",
    "†": r"$^{\dagger}$",
    "‡": r"$^{\ddagger}$",
}


# What a page has room for. table.csv has the rest.
COLUMNS: Columns = {
    "BLEU": SCORES["BLEU"],
    "BLEU gain": lambda row: difference(row.bleu_gain).text,
    "chrF": SCORES["chrF"],
    "chrF gain": lambda row: difference(row.chrf_gain).text,
}


def as_latex(rankings: Mapping[str, Ranking]) -> str:
    lines = [r"% Needs \usepackage{booktabs,tabularx}"]
    for direction, ranking in rankings.items():
        table = scores_table(ranking, COLUMNS)
        *rows, floor = map(_line, table.cells)
        header = ["System", *("Gain" if title.endswith("gain") else title for title in table.header[1:])]
        caption = f"{languages(direction)}, {_extent(ranking)}. {legend(ranking)}"
        # The names wrap, so the table is as wide as the text, and its type is never scaled.
        layout = r">{\raggedright\arraybackslash}X" + "r" * (len(header) - 1)
        lines += [r"\begin{table*}", r"\centering\small", rf"\begin{{tabularx}}{{\linewidth}}{{{layout}}}"]
        lines += [
            r"\toprule",
            _line(map(Cell, header)),
            r"\midrule",
            *rows,
            r"\midrule",
            floor,
            r"\bottomrule",
        ]
        lines += [r"\end{tabularx}", rf"\caption{{{_escape(caption)}}}", rf"\label{{tab:{direction}}}"]
        lines += [r"\end{table*}", ""]
    return "\n".join(lines)


def _extent(ranking: Ranking) -> str:
    sentences, seeds = counted(ranking.sentences, "test sentence"), {len(row.seeds) for row in ranking.rows}
    if max(seeds) == 1:
        return sentences
    return f"{sentences}, means over {'up to ' if len(seeds) > 1 else ''}{max(seeds)} seeds"


def _line(cells: Iterable[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{_escape(cell.text)}}}" if cell.is_best else _escape(cell.text)
    return rf"{text} {{\scriptsize {_escape(cell.interval)}}}" if cell.interval else text


def _escape(text: str) -> str:
    return "".join(_ESCAPES.get(mark, mark) for mark in " ".join(text.split()))
