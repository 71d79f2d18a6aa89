"""`hf-bantu data find`."""

import argparse
import json
import logging
import shlex
from typing import TYPE_CHECKING

from hf_bantu.errors import DataError

if TYPE_CHECKING:
    from hf_bantu.corpus.sources.finding import Offer

logger = logging.getLogger(__name__)


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "list the text that the catalogue, OPUS and the Hub hold for a pair and its relatives"
    parser = commands.add_parser("find", help=summary, description=summary)
    parser.add_argument("--pair", default="en-zu", metavar="en-zu", help="default: en-zu")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.set_defaults(run=_find)


def _find(arguments: argparse.Namespace) -> None:
    from tabulate import tabulate

    from hf_bantu.corpus.sources.finding import find
    from hf_bantu.languages import Direction

    pair = Direction.parse(arguments.pair)
    if not (offers := find(pair)):
        raise DataError(f"Found no public text for {pair}. `hf-bantu data align` makes pairs from documents.")
    if arguments.json:
        print(
            json.dumps(
                [{**offer._asdict(), "pairs": list(map(str, offer.pairs))} for offer in offers], indent=2
            )
        )
        return
    headers = "Pair", "Size", "Licence", "Give", "Note"
    print(tabulate(map(_row, offers), headers, colalign=("left", "right"), disable_numparse=True))
    if offers[0].within:
        print(f"\nTo learn from the catalogue beside your own text, give: --background {offers[0].within}")
    logger.info(
        "\nSizes are pairs before cleaning, or the Hub's class for a whole dataset. "
        "Read a source's own terms before you publish a model of it."
    )


def _row(offer: "Offer") -> list[str]:
    first, *others = offer.pairs
    notes = ["test set: do not train on it"] * offer.is_test_set + ["gated"] * offer.is_gated
    notes += [f"in {offer.within}"] if offer.within else []
    return [
        f"{first} +{len(others)}" if others else str(first),
        f"{offer.size:,}" if isinstance(offer.size, int) else offer.size or "?",
        offer.licence or "unknown",
        f"{'--test' if offer.is_test_set else '--background'} {shlex.quote(offer.source)}",
        "; ".join(notes),
    ]
