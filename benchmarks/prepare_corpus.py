"""Time and memory of `hf-bantu data prepare` on a corpus and on one a tenth of its size.

python benchmarks/prepare_corpus.py ENGLISH_FILE ISIZULU_FILE [--pairs 1000000]

Each made-up pair joins the first half of one given pair to the second half of another, so the text has
real words and lengths, and is nearly all distinct. It is given unsplit, which is the most work.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hf_bantu.corpus import read_lines

PREPARE = """
import sys, pathlib
from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.corpus.writing import write_folder
corpus = prepare(DataOptions(data=[sys.argv[1]]))
write_folder(corpus, pathlib.Path(sys.argv[2]))
print("  kept", sum(len(bitext.pairs) for bitext in corpus.bitexts), corpus.removed_counts([("en", "zu")]))
"""


def write_corpus(folder: Path, sides: dict[str, list[str]], pairs: int) -> None:
    for language, lines in sides.items():
        words = [line.split() for line in lines]
        choose = random.Random(0).choice  # the same rows for both sides
        with (folder / f"made-up.{language}").open("w", encoding="utf-8") as file:
            for _ in range(pairs):
                first, second = choose(words), choose(words)
                print(*first[: len(first) // 2], *second[len(second) // 2 :], file=file)


def measure(sides: dict[str, list[str]], pairs: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_corpus(folder, sides, pairs)
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-c", PREPARE, folder / "made-up", folder / "prepared"])
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit("Preparing failed.")
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{pairs:,} pairs: {seconds:.1f} s ({cpu:.1f} s of CPU), {gigabytes:.2f} GB")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path)
    parser.add_argument("isizulu", type=Path)
    parser.add_argument("--pairs", type=int, default=1_000_000)
    arguments = parser.parse_args()
    sides = {"en": read_lines(arguments.english), "zu": read_lines(arguments.isizulu)}
    small, large = (measure(sides, pairs) for pairs in (arguments.pairs // 10, arguments.pairs))
    print(f"Ten times the pairs took {large / small:.1f} times as long.")


if __name__ == "__main__":
    main()
