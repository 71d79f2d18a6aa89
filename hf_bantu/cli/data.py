"""`hf-bantu data`, and the options that say which text another command reads."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hf_bantu.cli import align, find
from hf_bantu.cli.publish import add_push_options
from hf_bantu.errors import DataError, SettingsError

if TYPE_CHECKING:
    from hf_bantu.corpus import DataOptions

_SOURCE = "a file, a folder, open:PAIR, hf:OWNER/NAME[:CONFIG][@REVISION] or opus:CORPUS[:PAIR][@VERSION]"


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    data = subparsers.add_parser("data", help="find, look at, align, prepare and publish corpora")
    commands = data.add_subparsers(required=True, metavar="COMMAND")

    def add(
        name: str, run: Callable[[argparse.Namespace], None], summary: str, pair: str
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("data", nargs="+", metavar="SOURCE", help=_SOURCE)
        command.add_argument("--pair", metavar="en-zu", help=pair)
        _add_columns(command)
        command.set_defaults(run=run)
        return command

    add(
        "cat",
        _cat,
        "print the pairs as read, before cleaning, as JSON Lines",
        "the pair to print (default: all)",
    )
    align.add_command(commands)
    find.add_command(commands)
    stats = add("stats", _stats, "count sentences and words, as read", "compare vocabularies with its target")
    stats.add_argument("--json", action="store_true", help="print JSON instead of tables")
    prepare = add(
        "prepare",
        _prepare,
        "write a clean, split, leak-free corpus",
        "for files that do not name their languages",
    )
    prepare.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    _add_preparation_options(prepare)
    prepare.add_argument(
        "--mono",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a file or a folder of monolingual text, to rid of leaks; repeatable",
    )
    summary = "push a prepared corpus to the Hugging Face Hub, as a dataset"
    push = commands.add_parser("push", help=summary, description=summary)
    push.add_argument("folder", type=Path, metavar="DIR", help="a folder that `data prepare` wrote")
    push.add_argument("repo", metavar="OWNER/NAME")
    add_push_options(push)
    push.add_argument("--dry-run", action="store_true", help="list the files, and send nothing")
    push.set_defaults(run=_push)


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

    names = ("data", "train", "background", "dev", "test", "pair", "columns", "split", "no_filter")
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
    parser.add_argument(
        "--train",
        action="append",
        metavar="SOURCE",
        help="terms or corrections: trained on whole, unfiltered, and never held out; repeatable",
    )
    parser.add_argument(
        "--background",
        action="append",
        metavar="SOURCE",
        help="other kinds of text to learn from, such as open:en-zu; never held out; repeatable",
    )
    for split in ("dev", "test"):
        parser.add_argument(
            f"--{split}",
            action="append",
            metavar="SOURCE",
            help=f"the {split} set, instead of one from --data; repeatable",
        )
    parser.add_argument(
        "--split",
        metavar="70/15/15",
        help="train/dev/test shares, or dev/test numbers of pairs (500/1000), where no such set is given "
        "(default: 70/15/15, but at most 2,000 dev and 2,000 test pairs)",
    )
    parser.add_argument(
        "--no-filter",
        action="extend",
        type=lambda names: names.split(","),
        metavar="NAME",
        help="normalise, empty, copy, ratio, language, misaligned, duplicate, dev or all; repeatable",
    )


def _cat(arguments: argparse.Namespace) -> None:
    from hf_bantu.corpus.bitext import stored
    from hf_bantu.corpus.cleaning.checks import slips_in
    from hf_bantu.corpus.corpus import json_line
    from hf_bantu.corpus.sources.reading import read

    options = data_options(arguments)
    bitexts = read(options.data, options)
    wanted = [bitext for bitext in bitexts if not options.pair or bitext.languages == stored(options.pair)]
    if not wanted:
        found = ", ".join(sorted({str(bitext.languages) for bitext in bitexts}))
        raise DataError(f"The data has no {options.pair} pairs. Give --pair one of {found}.")
    slips_in(wanted)
    for bitext in wanted:
        sides, languages = bitext.sides(), options.pair or bitext.languages
        for texts in zip(sides[languages.source], sides[languages.target], strict=True):
            # As bytes, since JSON Lines is UTF-8 whatever the terminal's encoding.
            sys.stdout.buffer.write(
                json_line({"translation": dict(zip(languages, texts, strict=True))}).encode()
            )


def _stats(arguments: argparse.Namespace) -> None:
    from hf_bantu.corpus.cleaning.checks import slips_in
    from hf_bantu.corpus.sources.reading import read
    from hf_bantu.corpus.statistics import statistics

    options = data_options(arguments)
    bitexts = read(options.data, options)
    slips_in(bitexts)
    figures = statistics(bitexts, options.pair.target if options.pair else None)
    if arguments.json:
        print(json.dumps(figures, indent=2))
        return
    counts = [
        [pair, split, entry["sentences"], language, *entry[language].values()]
        for pair, splits in figures["pairs"].items()
        for split, entry in splits.items()
        for language in pair.split("-")
    ]
    _print_table(
        counts, "Pair", "Split", "Sentences", "Side", "Words", "Distinct", "Median chars", "Max chars"
    )
    shared = [
        [language, words, f"{distinct:.1%}", f"{running:.1%}"]
        for language, shared_words in figures["shared_vocabulary"].items()
        for words, distinct, running in [shared_words.values()]
    ]
    target = figures["target"]
    _print_table(
        shared, "Language", f"Words shared with {target}", f"Of {target}'s words", f"Of {target}'s text"
    )
    sources = [
        [source["name"], source["licence"] or "unknown", source["credit"]] for source in figures["sources"]
    ]
    _print_table(sources, "Source", "Licence", "Credit")


def _prepare(arguments: argparse.Namespace) -> None:
    from hf_bantu.corpus import prepare, read_lines
    from hf_bantu.corpus.bitext import stored
    from hf_bantu.corpus.monolingual import files_in
    from hf_bantu.corpus.options import SPLITS
    from hf_bantu.corpus.writing import check_free, write_folder
    from hf_bantu.publishing.dataset.card import make_card

    check_free(arguments.output)
    paths = [path for given in arguments.mono for path in files_in(given.expanduser())]
    monolingual = {path.name: read_lines(path) for path in paths}
    if len(monolingual) < len(paths):
        raise SettingsError("Two --mono files have the same name. Rename one.")
    options = data_options(arguments)
    corpus = prepare(options)
    first_pair = str(stored(options.pair or ("en", "zu")))
    write_folder(corpus, arguments.output, monolingual, card=make_card, first_pair=first_pair)
    pairs = sorted(
        {bitext.languages for bitext in (*corpus.bitexts, *(removal.bitext for removal in corpus.removed))}
    )
    reasons = list(corpus.removed_counts(pairs))
    rows = [
        [str(pair)]
        + [corpus.sizes(split).get(pair, 0) for split in SPLITS]
        + [corpus.removed_counts([pair]).get(reason, 0) for reason in reasons]
        for pair in pairs
    ]
    _print_table(rows, "Pair", *SPLITS, *(f"removed:\n{reason}" for reason in reasons))
    print(
        f"Wrote {arguments.output}. The removed pairs are in removed.jsonl, near copies in near-copies.jsonl."
    )


def _push(arguments: argparse.Namespace) -> None:
    from hf_bantu.publishing.contents import PushOptions
    from hf_bantu.publishing.dataset.hub import push_corpus

    options = PushOptions(
        private=arguments.private,
        licence=arguments.licence,
        allow_phrasebook=arguments.allow_phrasebook,
        allow_training_text=getattr(arguments, "allow_training_text", False),
    )
    print(*push_corpus(arguments.folder, arguments.repo, options, dry_run=arguments.dry_run), sep="\n")


def _print_table(rows: list[list[Any]], *headers: str) -> None:
    from tabulate import tabulate

    print(tabulate(rows, headers, intfmt=","), end="\n\n")
