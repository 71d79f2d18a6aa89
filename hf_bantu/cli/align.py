"""`hf-bantu data align`."""

import argparse
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from hf_bantu.errors import DataError, SettingsError

if TYPE_CHECKING:
    from hf_bantu.documents.aligning import Found, Unpaired
    from hf_bantu.languages import Direction

logger = logging.getLogger(__name__)


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "find the sentence pairs in two versions of a document, and print them as JSON Lines"
    parser = commands.add_parser("align", help=summary, description=summary)
    parser.add_argument(
        "first", type=Path, metavar="A", help="a document or PDF in the source language, or a folder"
    )
    parser.add_argument("second", type=Path, metavar="B", help="the same in the target language")
    parser.add_argument("--pair", default="en-zu", metavar="en-zu", help="the languages of A and B")
    parser.add_argument("--model", metavar="RUN", help="a model of either direction, for more evidence")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="a new .jsonl, or an .xlsx to check; --data reads both"
    )
    parser.add_argument(
        "--min-confidence", type=float, default=0.9, metavar="P", help="from 0.5 to below 1 (default: 0.9)"
    )
    parser.add_argument("--column", metavar="NAME", help="the column of a table that has the text")
    parser.add_argument("--wrapped", action="store_true", help="join lines of text up to each blank line")
    parser.set_defaults(run=_align)


def _align(arguments: argparse.Namespace) -> None:
    from hf_bantu.documents.aligning import align_documents
    from hf_bantu.languages import Direction
    from hf_bantu.loading import load

    _check(arguments.output, arguments.min_confidence)
    direction = Direction.parse(arguments.pair)
    found, unpaired = align_documents(
        arguments.first,
        arguments.second,
        direction,
        translator=load(arguments.model) if arguments.model else None,
        least=arguments.min_confidence,
        column=arguments.column,
        wrapped=arguments.wrapped,
    )
    if not found:
        raise DataError(
            f"Found no sure pair in {arguments.first} and {arguments.second}. If they translate "
            "each other in order, try --model, --wrapped or a lower --min-confidence."
        )
    _write(found, unpaired, direction, arguments.output)
    left_out = (f"{sum(sentence.language == code for sentence in unpaired):,} {code}" for code in direction)
    logger.info(
        f"{len(found):,} pairs. Left out as untranslated or doubtful: {' and '.join(left_out)} sentences."
    )


def _check(output: Path | None, least: float) -> None:
    if not 0.5 <= least < 1:
        raise SettingsError(f"--min-confidence must be from 0.5 to below 1, not {least}.")
    if output and output.suffix.casefold() not in (".xlsx", ".jsonl"):
        raise SettingsError(f"--output must end in .xlsx or .jsonl, which {output} does not.")
    if output and output.exists():
        raise SettingsError(f"{output} exists, and may hold somebody's corrections. Give a new name.")


def _write(
    found: list["Found"], unpaired: list["Unpaired"], direction: "Direction", output: Path | None
) -> None:
    from hf_bantu.corpus.corpus import json_line
    from hf_bantu.corpus.formats.tables import UNPAIRED
    from hf_bantu.documents.sheets import Column, write_sheets
    from hf_bantu.system.files import write_text

    source, target = direction
    if output and output.suffix.casefold() == ".xlsx":
        pairs = [Column(f"Source ({source})", 60), Column(f"Target ({target})", 60)]
        pairs += [Column("Confidence", 12), Column("Document", 25)]
        rest = [Column("Document", 25), Column("Language", 10), Column(UNPAIRED, 90)]
        rows = [pair._replace(confidence=round(pair.confidence, 4)) for pair in found]
        write_sheets(output, {"Pairs": (pairs, rows), "Left out": (rest, unpaired)})
        return
    lines = "".join(
        json_line(
            {
                "translation": {source: pair.source, target: pair.target},
                "confidence": round(pair.confidence, 4),
                "document": pair.document,
            }
        )
        for pair in found
    )
    if output:
        write_text(output, lines)
    else:
        sys.stdout.buffer.write(lines.encode())
