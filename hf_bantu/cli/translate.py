"""`hf-bantu translate`."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from hf_bantu.errors import SettingsError
from hf_bantu.system.devices import DEVICES
from hf_bantu.translation.engines.engine import ENGINES

if TYPE_CHECKING:
    from hf_bantu.translation.translator import Translator

logger = logging.getLogger(__name__)

MODEL = "a run, an export or a pretrained model: a folder, or OWNER/NAME on the Hub"


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "translate text, one line out for each line in, or a document"
    translate = subparsers.add_parser("translate", help=summary, description=summary)
    add_model_options(translate)
    translate.add_argument("--to", required=True, metavar="zu", help="the language to translate into")
    translate.add_argument(
        "--from", dest="source", metavar="en", help="default: the model's own source, or en"
    )
    translate.add_argument("--beams", type=int, metavar="N", help="default: as the model was saved")
    translate.add_argument(
        "--input",
        type=Path,
        metavar="FILE",
        help="text, Word, PDF, HTML, Markdown, SRT, VTT, PO, XLIFF, CSV or Excel; default: standard input",
    )
    translate.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="in the input's format; for a PDF, .docx, .md or .txt; default: standard output",
    )
    translate.add_argument(
        "--wrapped",
        action="store_true",
        help="the text is hard-wrapped: translate whole paragraphs, and rewrap",
    )
    translate.add_argument(
        "--column", metavar="NAME", help="of a table; default: the one named for the source language"
    )
    translate.add_argument(
        "--review", type=Path, metavar="FILE.xlsx", help="also write a sheet on which to correct the drafts"
    )
    translate.set_defaults(run=_translate)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Those that `serve` has too."""
    parser.add_argument("model", metavar="MODEL", help=MODEL)
    parser.add_argument("--engine", choices=ENGINES, help="default: transformers, unless MODEL is an export")
    parser.add_argument("--device", choices=DEVICES, default="auto", help="default: a GPU if there is one")
    for option, meaning in ("--memory", "approved sentences"), ("--glossary", "approved terms"):
        parser.add_argument(
            option, action="append", metavar="SOURCE", help=f"{meaning}, in any format of --data; repeatable"
        )


def open_model(
    arguments: argparse.Namespace, to: str | None = None, source: str | None = None
) -> "Translator":
    """`to` and `source` tell the languages of a memory or a glossary that does not name its own."""
    from hf_bantu.loading import load

    translator = load(arguments.model, engine=arguments.engine, device=arguments.device)
    pair = str(translator.direction(to, source)) if to else None
    return translator.using(memory=arguments.memory, glossary=arguments.glossary, pair=pair)


def _translate(arguments: argparse.Namespace) -> None:
    from hf_bantu.documents.files import check_files, translate_and_tally

    for approved in (*(arguments.memory or []), *(arguments.glossary or [])):
        if arguments.output and arguments.output.resolve() == Path(approved).resolve():
            raise SettingsError(
                f"{approved} is approved text, which would be lost. Give --output another name."
            )
    check_files(arguments.input, arguments.output, arguments.review, arguments.column)
    tally = translate_and_tally(
        open_model(arguments, arguments.to, arguments.source),
        arguments.input,
        arguments.output,
        to=arguments.to,
        source=arguments.source,
        beams=arguments.beams,
        column=arguments.column,
        wrapped=arguments.wrapped,
        sheet=arguments.review,
    )
    if arguments.review:
        logger.info(" ".join(filter(None, (f"Wrote {arguments.review}.", tally.findings, tally.distance))))
    elif tally.doubtful or tally.distance:
        hint = "--review FILE.xlsx lists them, and says why." if tally.doubtful else ""
        logger.info(" ".join(filter(None, (tally.findings, hint, tally.distance))))
