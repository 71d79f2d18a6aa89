"""`hf-bantu push` and `hf-bantu export`, and the options that say how a model is pushed."""

import argparse
from pathlib import Path

TRANSFORMER_ONLY = "leave out the statistical system, even where the run translates with it"


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "push a run or an export to the Hugging Face Hub"
    push = subparsers.add_parser("push", help=summary, description=summary)
    push.add_argument("folder", type=Path, metavar="DIR")
    push.add_argument("repo", metavar="OWNER/NAME")
    add_push_options(push)
    add_finished_run_options(push)
    push.add_argument("--dry-run", action="store_true", help="list the files, and send nothing")
    push.set_defaults(run=_push)

    summary = "write the system that a run translates with, to run fast and without torch"
    export = subparsers.add_parser("export", help=summary, description=summary)
    export.add_argument("model", metavar="MODEL", help="a run, or OWNER/NAME on the Hub")
    export.add_argument("output", type=Path, metavar="OUT", help="a new or empty folder")
    export.add_argument("--int8", action="store_true", help="smaller and faster, and a little less exact")
    export.add_argument(
        "--sample",
        type=Path,
        metavar="FILE",
        help="sentences to check it on (default: the bundled phrasebook)",
    )
    export.add_argument("--transformer-only", action="store_true", help=TRANSFORMER_ONLY)
    export.set_defaults(run=_export)


def add_push_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--private", action="store_true", help="make the Hub repository private")
    parser.add_argument(
        "--license",
        "--licence",
        dest="licence",
        metavar="ID",
        help="the pushed model's licence, such as cc-by-4.0 (default: as on its card)",
    )
    parser.add_argument(
        "--allow-phrasebook", action="store_true", help="push even a model trained on the bundled phrasebook"
    )
    parser.add_argument(
        "--allow-training-text",
        action="store_true",
        default=argparse.SUPPRESS,
        help="publish the parts that give training text away, whatever its sources say",
    )


def add_finished_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--transformer-only", action="store_true", help=TRANSFORMER_ONLY)
    parser.add_argument(
        "--text-license",
        "--text-licence",
        dest="text_licence",
        action="append",
        default=[],
        metavar="[SOURCE=]LICENCE",
        help="state the licence of your own training text, if it had none; repeatable",
    )


def _push(arguments: argparse.Namespace) -> None:
    from hf_bantu.publishing.hub import push

    options = {name: value for name, value in vars(arguments).items() if name != "run"}
    print(*push(**options), sep="\n")


def _export(arguments: argparse.Namespace) -> None:
    from hf_bantu.publishing.exporting import describe, export

    check = export(**{name: value for name, value in vars(arguments).items() if name != "run"})
    print(*describe(check), sep="\n")
