"""Time whole translation commands, start-up included, and print a table. Needs Linux, and a quiet machine.

    python benchmarks/translate.py RUN DATA [--pair en-zu] [--lines 3000]

DATA holds {test,dev,train}/NAME.PAIR.LANGUAGE. Its distinct lines are taken in that order, so chrF here
compares engines; it is not a test score. RUN must be one model, not a pivot.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BASELINES = [sys.executable, str(Path(__file__).with_name("translate_baselines.py"))]
HF_BANTU = [sys.executable, "-m", "hf_bantu"]


class Timing(NamedTuple):
    seconds: float
    first_line: float
    megabytes: float
    translations: list[str]


def read_pairs(data: Path, pair: str, count: int) -> dict[str, str]:
    source, target = pair.split("-")
    pairs: dict[str, str] = {}
    for split in ("test", "dev", "train"):
        for file in sorted((data / split).glob(f"*.{pair}.{source}")):
            sides = (side.read_bytes().splitlines() for side in (file, file.with_suffix(f".{target}")))
            pairs.update((left.decode(), right.decode()) for left, right in zip(*sides, strict=True))
    return dict(list(pairs.items())[:count])


def measure(command: list[str], lines: list[str], scratch: Path) -> Timing:
    (scratch / "input").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    with (scratch / "input").open("rb") as stdin:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE)
        output = [process.stdout.readline()]
        first_line = time.perf_counter() - started
        output += process.stdout.readlines()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status or len(output) != len(lines):
        sys.exit(f"{' '.join(command)} gave {len(output)} lines for {len(lines)}, with status {status}.")
    return Timing(
        seconds, first_line, usage.ru_maxrss * 1024 / 1e6, [line.decode().strip() for line in output]
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run")
    parser.add_argument("data", type=Path)
    parser.add_argument("--pair", default="en-zu")
    parser.add_argument("--lines", type=int, default=3000)
    arguments = parser.parse_args()
    pairs = read_pairs(arguments.data, arguments.pair, arguments.lines)
    lines, (source, target) = list(pairs), arguments.pair.split("-")
    options = ["--from", source, "--to", target, "--beams", "4"]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        commands = {"Plain `generate`": [*BASELINES, "generate", arguments.run, target]}
        for name, flags in {"float32": [], "int8": ["--int8"]}.items():
            export = str(scratch / name)
            subprocess.run(
                [*HF_BANTU, "export", arguments.run, export, *flags], check=True, stdout=sys.stderr
            )
            commands[f"Bare CTranslate2, {name}"] = [*BASELINES, "ctranslate2", export, target]
            commands[f"`hf-bantu translate`, {name}"] = ours = [*HF_BANTU, "translate", export, *options]
        timings = {name: measure(command, lines, scratch) for name, command in commands.items()}
        # A line that repeats within a batch is translated once, so each copy begins with its own number.
        tenfold = measure(ours, [f"{copy} {line}" for copy in range(10) for line in lines], scratch)
    report(timings, tenfold, list(pairs.values()))


def report(timings: dict[str, Timing], tenfold: Timing, references: list[str]) -> None:
    from sacrebleu import CHRF  # only now: a child's peak memory starts from that of its parent

    plain = next(iter(timings.values()))
    print(f"{len(references):,} distinct lines, beam 4, {len(os.sched_getaffinity(0))} cores.\n")
    print("| Command | Seconds | Speed | First line, s | Peak MB | chrF |\n|---|--:|--:|--:|--:|--:|")
    for name, (seconds, first_line, megabytes, translations) in timings.items():
        chrf = CHRF().corpus_score(translations, [references]).score
        speed = plain.seconds / seconds
        print(f"| {name} | {seconds:.1f} | {speed:.1f}x | {first_line:.2f} | {megabytes:.0f} | {chrf:.2f} |")
    seconds, first_line, megabytes, _ = tenfold
    print(f"| The last, on ten times the input | {seconds:.1f} | | {first_line:.2f} | {megabytes:.0f} | |")


if __name__ == "__main__":
    main()
