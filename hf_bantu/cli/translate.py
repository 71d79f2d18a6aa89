"""`hf-bantu translate`."""

import argparse
import sys
from pathlib import Path

from hf_bantu.errors import DataError


def add_commands(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "translate text, one line out for each line in"
    parser = subparsers.add_parser("translate", help=summary, description=summary)
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("--to", required=True, metavar="zu", help="the language to translate into")
    parser.add_argument("--from", dest="source", metavar="en", help="default: the model's own source")
    parser.add_argument("--beams", type=int, metavar="N", help="default: as the model was saved")
    parser.add_argument("--input", type=Path, metavar="FILE", help="default: standard input")
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")
    parser.set_defaults(run=_translate)


def _translate(arguments: argparse.Namespace) -> None:
    from hf_bantu.corpus import read_lines
    from hf_bantu.files import write_text
    from hf_bantu.translation.loading import load

    translator = load(arguments.model)
    options = {"to": arguments.to, "source": arguments.source, "beams": arguments.beams}
    translator.translate([], **options)  # refuse a wrong language before waiting for input
    try:
        lines = (
            read_lines(arguments.input)
            if arguments.input
            else [line.decode("utf-8-sig").rstrip("\r\n") for line in sys.stdin.buffer]
        )
    except UnicodeDecodeError:
        raise DataError("The input is not UTF-8 text. Save it as UTF-8.") from None
    text = "".join(f"{line}\n" for line in translator.translate(lines, **options))
    if arguments.output:
        write_text(arguments.output, text)
    else:
        sys.stdout.buffer.write(text.encode())
