"""The command line. It parses and prints; each command imports whatever is slow to import."""

import errno
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from hf_bantu.cli import continuing, data, publish, score, serve, study, train, translate
from hf_bantu.cli.parser import Parser
from hf_bantu.errors import HfBantuError


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(
        prog="hf-bantu", description="Translation models for isiZulu, isiXhosa, chiShona and their relatives."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (train, continuing, study, translate, serve, score, publish, data):
        module.add_commands(commands)
    arguments = parser.parse_args(argv)
    _log_to_stderr()
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except HfBantuError as error:
        print(f"hf-bantu: error: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(
            f"hf-bantu: error: This command needs {error.name}, which an installation for translating "
            "lacks. Install hf-bantu again, without --no-deps.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        print("\nhf-bantu: interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        _drop_output()
        return 141
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _drop_output()
        print(
            f"hf-bantu: error: Cannot write the output: {error.strerror}. Make room, and try again.",
            file=sys.stderr,
        )
        return 1
    return 0


def _drop_output() -> None:
    """Or Python would try to write it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run_recipe(file: str | Path) -> None:
    """Train the recipe in `file` with the options on the command line, then exit."""
    sys.exit(main(["train", str(file), *sys.argv[1:]]))


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(
            f"{'Warning: ' if record.levelno >= logging.WARNING else ''}{self.format(record)}",
            file=sys.stderr,
        )


def _log_to_stderr() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logger = logging.getLogger("hf_bantu")
    logger.handlers = [_Stderr()]
    # Of several processes, one speaks.
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
