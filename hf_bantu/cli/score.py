"""`hf-bantu score`, `evaluate` and `compare`."""

import argparse
import json
from pathlib import Path
from typing import Any

from hf_bantu.cli.data import add_reading_options
from hf_bantu.cli.translate import MODEL
from hf_bantu.system.devices import DEVICES

COLUMNS = {
    "bleu": ("BLEU", ".2f"),
    "chrf": ("chrF", ".2f"),
    "chrf++": ("chrF++", ".2f"),
    "length_ratio": ("Length ratio", ".2f"),
    "off_target": ("Off target", ".1%"),
    "perplexity": ("Perplexity", ".2f"),
    "bits_per_character": ("Bits/char", ".3f"),
    "sentences": ("Sentences", ","),
    "seen_in_training": ("Seen in training", ","),
}
OF_PROBABILITIES = ("perplexity", "bits_per_character")  # which only a network alone gives


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    files: dict[str, Any] = {"type": Path, "action": "append", "metavar": "FILE"}
    summary = "score files of translations against files of references"
    score = subparsers.add_parser("score", help=summary, description=summary)
    score.add_argument("--hyp", **files, required=True, help="one translation a line; repeatable")
    score.add_argument("--ref", **files, required=True, help="one reference a line; repeatable")
    score.set_defaults(run=_score)

    summary = "translate a test set with a model, and score the rows that it was not trained on"
    evaluate = subparsers.add_parser("evaluate", help=summary, description=summary)
    evaluate.add_argument("model", metavar="MODEL", help=MODEL)
    evaluate.add_argument("--pair", metavar="en-zu", help="default: all that both model and data have")
    evaluate.add_argument("--output", metavar="DIR", help="save the translations, sources and references")
    evaluate.set_defaults(run=_evaluate)

    summary = "compare systems on one test set, and write a report"
    compare = subparsers.add_parser("compare", help=summary, description=summary)
    compare.add_argument(
        "systems",
        nargs="+",
        metavar="[NAME=]SYSTEM",
        help="a file of translations, a run, or a model on the Hub; the first is the baseline",
    )
    compare.add_argument("--pair", metavar="en-zu", help="default: en-zu")
    compare.add_argument("--output", default="runs/comparison", metavar="DIR", help="default: %(default)s")
    compare.set_defaults(run=_compare)

    for parser in (evaluate, compare):
        add_reading_options(parser)
        parser.add_argument("--src", metavar="FILE", help="instead of --data: one source sentence a line")
        parser.add_argument("--ref", **files, help="references for --src, or more for --data; repeatable")
        parser.add_argument("--beams", type=int, metavar="N", help="default: as the model was saved")
        parser.add_argument("--device", choices=DEVICES, help="default: a GPU where there is one")
    for parser in (score, evaluate, compare):
        parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def print_scores(scores: dict[str, dict[str, Any]]) -> None:
    from tabulate import tabulate

    if not scores:
        return
    first = next(iter(scores.values()))
    columns = {
        key: column
        for key, column in COLUMNS.items()
        if key in first and (key not in OF_PROBABILITIES or any(row.get(key) for row in scores.values()))
    }

    def cell(figures: dict[str, Any], key: str) -> str:
        if figures.get(key) is None:
            return "-"
        interval = (figures.get("intervals") or {}).get(key)
        return format(figures[key], columns[key][1]) + (
            " ({:.1f}-{:.1f})".format(*interval) if interval else ""
        )

    def cells(figures: dict[str, Any]) -> list[str]:
        return [cell(figures, key) for key in columns]

    rows, notes = [], []
    for name, figures in scores.items():
        if whole_set := figures.get("whole_set"):
            rows += [[f"{name}, unseen", *cells(figures)], [f"{name}, whole set", *cells(whole_set)]]
            notes.append(
                f"{name}, whole set: For comparing with papers only. It has rows that were trained on."
            )
        else:
            rows.append([name, *cells(figures)])
        rows += [
            [f"{name}, {source}", *cells(own)] for source, own in (figures.get("by_source") or {}).items()
        ]
        notes += [
            f"{name}, {COLUMNS[key][0].lower()}: {note}" for key, note in figures.get("notes", {}).items()
        ]
    if any(figures.get("intervals") for figures in scores.values()):
        notes.append(
            "In brackets: the 95% interval, which shows how much a score depends on these sentences."
        )
    notes += [f"{COLUMNS[key][0]}: {signature}" for key, signature in first["signatures"].items()]
    headers, aligned = ["", *(title for title, _ in columns.values())], ["left", *["right"] * len(columns)]
    print(tabulate(rows, headers, disable_numparse=True, colalign=aligned), "", *notes, sep="\n")


def print_summary(results: dict[str, Any], folder: Path) -> None:
    print(*results["summary"], f"\nThe report is {folder / 'report.html'}.", sep="\n")


def _score(arguments: argparse.Namespace) -> None:
    from hf_bantu.evaluation.testset import read_aligned
    from hf_bantu.scoring.scores import score

    lines = read_aligned([*arguments.ref, *arguments.hyp])
    references = [lines[file] for file in arguments.ref]
    scores = {str(file): score(lines[file], references) for file in arguments.hyp}
    if not arguments.json:
        print_scores(scores)
    elif len(scores) > 1:
        print(json.dumps(scores, indent=2))
    else:
        print(json.dumps(*scores.values(), indent=2))


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("data", "src", "ref", "pair", "columns", "beams", "device", "output")
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _evaluate(arguments: argparse.Namespace) -> None:
    from hf_bantu.evaluation.evaluating import evaluate

    scores = evaluate(arguments.model, **_given(arguments))
    if arguments.json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores)


def _compare(arguments: argparse.Namespace) -> None:
    from hf_bantu.reporting.comparison import compare

    results = compare(arguments.systems, **_given(arguments))
    if arguments.json:
        print(json.dumps(results, indent=2))
    else:
        print_summary(results, Path(arguments.output))
