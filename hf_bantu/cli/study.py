"""`hf-bantu study` and `hf-bantu report`."""

import argparse
from pathlib import Path

from hf_bantu.cli.score import print_summary
from hf_bantu.cli.train import add_run_options, given_options


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "find the best recipe for your data; the same command again resumes it"
    study = subparsers.add_parser("study", help=summary, description=summary)
    study.add_argument(
        "--recipes",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="names or files (default: the thesis's, with pivot, recommended and statistical)",
    )
    study.add_argument(
        "--systems",
        nargs="+",
        action="extend",
        metavar="[NAME=]SYSTEM",
        help="further rows: translations of the study's test sources, runs, or models on the Hub",
    )
    study.add_argument("--seeds", type=int, metavar="N", help="train each with seeds 1 to N (default: 3)")
    study.add_argument(
        "--train-sizes",
        type=int,
        nargs="+",
        action="extend",
        metavar="N",
        help="repeat --recipes, or else multilingual_a and transfer_related, on N of the scarce pairs",
    )
    study.add_argument(
        "--equal-data", action="store_true", help="as many pairs of the related language as of the distant"
    )
    study.add_argument("--shard", metavar="I/N", help="do every Nth run, beside others on the same --output")
    study.add_argument(
        "--jobs", type=int, metavar="N", help="runs at once (default: up to 4 on a large GPU, and else 1)"
    )
    study.add_argument(
        "--dry-run", action="store_true", help="print the plan and the time estimate, and stop"
    )
    study.add_argument("--output", default="runs/study", metavar="DIR", help="default: runs/study")
    study.add_argument(
        "--init", metavar="MODEL", help="a pretrained model, for the rows fine_tune and untouched"
    )
    study.add_argument("--teacher", metavar="MODEL", help="the model that the row distil learns from")
    add_run_options(study)
    study.set_defaults(run=_study)

    summary = "rebuild the report of a study or a comparison, with its ratings"
    report = subparsers.add_parser("report", help=summary, description=summary)
    report.add_argument("folder", type=Path, metavar="DIR")
    report.add_argument(
        "--no-sentences", action="store_true", help="leave out the corpus's text, to publish the report"
    )
    report.set_defaults(run=_report)


def _study(arguments: argparse.Namespace) -> None:
    from hf_bantu.study.running import run_study

    if results := run_study(**given_options(arguments)):
        print_summary(results, Path(arguments.output))


def _report(arguments: argparse.Namespace) -> None:
    from hf_bantu.reporting.study import report

    print_summary(report(arguments.folder, sentences=not arguments.no_sentences), arguments.folder)
