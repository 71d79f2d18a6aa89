"""`hf-bantu extend`, `correct` and `refit`."""

import argparse
from pathlib import Path

from hf_bantu.cli.score import print_scores
from hf_bantu.cli.train import add_budget_options, add_machine_options, given_options
from hf_bantu.models.finding import find_model
from hf_bantu.records import Json, read_results

A_TENTH = "with neither: a tenth of the run's steps, from 100 to 1,000"


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "train a finished run further, into a new folder"
    extend = subparsers.add_parser("extend", help=summary, description=summary)
    _add_options(extend, "one of the two is needed")
    _add_sources(extend)
    extend.set_defaults(run=_extend)

    summary = "train a finished run further on corrections, with its earlier text mixed in"
    correct = subparsers.add_parser("correct", help=summary, description=summary)
    _add_options(correct, A_TENTH)
    _add_sources(correct)
    correct.add_argument(
        "corrections", nargs="+", metavar="SOURCE", help="a corrected review sheet, or any pairs"
    )
    correct.add_argument(
        "--pair", metavar="en-zu", help="the corrections' languages, if they do not name them"
    )
    correct.add_argument("--columns", metavar="source=en,target=zu", help="the corrections' columns")
    correct.add_argument(
        "--allow-other-numbers",
        action="store_true",
        help="accept corrections whose numbers differ from their sources'",
    )
    correct.set_defaults(run=_correct)

    summary = "a last fit, on the run's own dev and test pairs too; it keeps the run's scores"
    refit = subparsers.add_parser("refit", help=summary, description=summary)
    _add_options(refit, A_TENTH)
    refit.set_defaults(run=_refit)


def _add_options(parser: argparse.ArgumentParser, without_budget: str) -> None:
    parser.add_argument("model", metavar="RUN", help="it is left as it is")
    parser.add_argument("--output", metavar="DIR", required=True)
    add_budget_options(parser, without_budget)
    add_machine_options(parser, "a setting of this machine, such as threads=1")


def _add_sources(parser: argparse.ArgumentParser) -> None:
    earlier = parser.add_argument_group("for a run that has not kept its text, the sources that it was given")
    for name in ("data", "train", "background", "dev", "test", "mono"):
        earlier.add_argument(f"--{name}", action="append", metavar="SOURCE")


def _extend(arguments: argparse.Namespace) -> None:
    from hf_bantu.runner.extend import extend

    options = given_options(arguments)
    _print_both(arguments.model, extend(options.pop("model"), **options))


def _correct(arguments: argparse.Namespace) -> None:
    from hf_bantu.runner.extend import correct

    options = given_options(arguments)
    _print_both(arguments.model, correct(options.pop("model"), **options))


def _refit(arguments: argparse.Namespace) -> None:
    from hf_bantu.runner.extend import refit

    options = given_options(arguments)
    if results := refit(options.pop("model"), **options):
        print_scores(results["scores"])


def _print_both(run: str | Path, results: Json) -> None:
    """The old and the new scores, which are of the same test set."""
    if not results:
        return
    before, after = read_results(find_model(run)).as_json()["scores"], results["scores"]
    rows = {
        f"{direction} {when}": scores[direction]
        for direction in after
        for when, scores in (("before", before), ("after", after))
        if direction in scores
    }
    print_scores(rows)
