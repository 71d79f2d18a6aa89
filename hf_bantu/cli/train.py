"""`hf-bantu train`."""

import argparse
from typing import Any

from hf_bantu.cli.data import add_data_options
from hf_bantu.cli.publish import add_push_options
from hf_bantu.cli.score import print_scores
from hf_bantu.errors import SettingsError
from hf_bantu.models.defaults import SIZES
from hf_bantu.plan.recipes import recipe_names
from hf_bantu.system.devices import DEVICES


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "train a model by a recipe; the same command again resumes it"
    parser = subparsers.add_parser("train", help=summary, description=summary)
    parser.add_argument("recipe", metavar="NAME|FILE.py", help=", ".join(recipe_names()))
    add_run_options(parser)
    parser.add_argument("--output", metavar="DIR", help="default: runs/NAME")
    parser.add_argument("--seed", type=int, metavar="N", help="default: 1")
    parser.add_argument("--init", metavar="MODEL", help="start from a run or a pretrained model")
    parser.add_argument("--teacher", metavar="MODEL", help="the model that `distil` learns from")
    parser.add_argument("--push-to-hub", metavar="OWNER/NAME", help="push the finished model to the Hub")
    add_push_options(parser)
    parser.set_defaults(run=_train)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """Those that a study has too."""
    add_data_options(parser)
    parser.add_argument(
        "--mono",
        action="append",
        metavar="FILE",
        help="monolingual text, in the language that its name gives or else the target's; repeatable",
    )
    parser.add_argument(
        "--limit",
        type=_assignment,
        action="append",
        metavar="en-zu=N",
        help="train on at most N pairs of two languages; repeatable",
    )
    parser.add_argument("--pair", metavar="en-zu", help="the source and the target language (default: en-zu)")
    parser.add_argument("--related", metavar="xh", help="default: the closest relative in the data")
    parser.add_argument("--distant", metavar="sn", help="default: a language in the data that is not close")
    parser.add_argument(
        "--size",
        choices=(*SIZES, "auto"),
        help="default: thesis, or auto for `recommended` and `distil`; small suits minutes on a laptop",
    )
    add_budget_options(parser, "with neither: until dev stops improving")
    add_machine_options(parser, "a training or model setting, such as save_steps=100")


def add_budget_options(parser: argparse.ArgumentParser, without_budget: str) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--steps", type=int, metavar="N", help="a reproducible budget for the whole run")
    budget.add_argument("--minutes", type=float, metavar="M", help=without_budget)


def add_machine_options(parser: argparse.ArgumentParser, settings: str) -> None:
    parser.add_argument("--device", choices=DEVICES, help="default: auto, a GPU where there is one")
    parser.add_argument(
        "--set",
        type=_assignment,
        action="extend",
        nargs="+",
        dest="settings",
        metavar="KEY=VALUE",
        help=f"{settings}; repeatable",
    )


def given_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """As keyword arguments."""
    options = {name: value for name, value in vars(arguments).items() if value is not None and name != "run"}
    for name, option in (("limit", "--limit"), ("settings", "--set")):
        if name in options:
            options[name] = _one_value_each(options[name], option)
    return options


def _one_value_each(assignments: list[tuple[str, str]], option: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for key, value in assignments:
        if values.setdefault(key, value) != value:
            raise SettingsError(f"{option} gives {key} twice, as {values[key]} and as {value}. Give it once.")
    return values


def _assignment(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE, such as save_steps=100")
    return key.strip(), value.strip()


def _train(arguments: argparse.Namespace) -> None:
    from hf_bantu.runner.train import train

    if results := train(**given_options(arguments)):
        print_scores(results["scores"])
