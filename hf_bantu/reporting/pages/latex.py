"""A ranking as a table for a paper."""

from collections.abc import Iterable, Mapping

from hf_bantu.evaluation.comparison.records import Ranking
from hf_bantu.reporting.pages.document import Cell
from hf_bantu.reporting.tables import DETAILS, SCORES, legend, scores_table
from hf_bantu.reporting.words import languages

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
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


def as_latex(rankings: Mapping[str, Ranking]) -> str:
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for direction, ranking in rankings.items():
        table = scores_table(ranking, {**SCORES, **DETAILS})
        *rows, floor = map(_line, table.cells)
        caption = f"{languages(direction)}, {ranking.sentences:,} test sentences. {legend(ranking)}"
        lines += [r"\begin{table*}", r"\centering", r"\resizebox{\linewidth}{!}{%"]
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\toprule"]
        lines += [_line(map(Cell, table.header)), r"\midrule", *rows, r"\midrule", floor, r"\bottomrule"]
        lines += [r"\end{tabular}}", rf"\caption{{{_escape(caption)}}}", rf"\label{{tab:{direction}}}"]
        lines += [r"\end{table*}", ""]
    return "\n".join(lines)


def _line(cells: Iterable[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{_escape(cell.text)}}}" if cell.is_best else _escape(cell.text)
    return f"{text} {_escape(cell.interval)}".strip()


def _escape(text: str) -> str:
    return "".join(_ESCAPES.get(mark, mark) for mark in " ".join(text.split()))
