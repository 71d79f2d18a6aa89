"""`hf-bantu data`, and the options that say which text another command reads."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hf_bantu.corpus import DataOptions

_SOURCE = "a file, a folder, hf:OWNER/NAME[:CONFIG][@REVISION] or opus:CORPUS[@VERSION]"


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    pass


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        action="append",
        metavar="SOURCE",
        help=f"{_SOURCE}; repeatable (default: the bundled phrasebook)",
    )
    _add_columns(parser)


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser)
    _add_preparation_options(parser)


def data_options(arguments: argparse.Namespace) -> "DataOptions":
    from hf_bantu.corpus import DataOptions

    names = ("data", "dev", "test", "pair", "columns", "split", "no_filter")
    return DataOptions(
        **{name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    )


def _add_columns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        metavar="NAME=en,NAME=zu",
        help="a table's columns, by name or number, and their languages",
    )


def _add_preparation_options(parser: argparse.ArgumentParser) -> None:
    for split in ("dev", "test"):
        parser.add_argument(
            f"--{split}",
            action="append",
            metavar="SOURCE",
            help=f"the {split} set, never filtered; repeatable",
        )
    parser.add_argument(
        "--split",
        metavar="70/15/15",
        help="train/dev/test shares, or dev/test numbers of pairs (500/1000), where no such set is given",
    )
    parser.add_argument(
        "--no-filter",
        action="extend",
        type=lambda names: names.split(","),
        metavar="NAME",
        help="turn off normalise, empty, copy, ratio, language, duplicate or all; repeatable",
    )
