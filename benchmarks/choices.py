"""What each default is worth: train `recommended` once for each change, for equal steps, and score it on dev.

    python benchmarks/choices.py DATA OUTPUT [--steps 700] [CHANGE ...]

A change is settings joined by commas, such as optim=adamw_torch_fused,learning_rate=0.002. Runs take one
thread each, side by side, and finished ones are reused.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tabulate import tabulate


def measure(options: argparse.Namespace, change: str) -> list[str | float]:
    folder = options.output / (change or "defaults")
    command = [
        sys.executable,
        "-m",
        "hf_bantu",
        "train",
        options.recipe,
        "--size",
        "small",
        "--output",
        folder,
    ]
    command += ["--data", options.data, "--test", options.data / "dev", "--steps", options.steps]
    command += ["--set", "threads=1", "disable_tqdm=true", *filter(None, change.split(","))]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    scores = json.loads((folder / "results.json").read_text())["scores"]["en-zu"]
    return [folder.name, *(scores[name] for name in ("bleu", "chrf", "length_ratio", "bits_per_character"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("changes", nargs="*")
    parser.add_argument("--recipe", default="recommended")
    parser.add_argument("--steps", type=int, default=700)
    options = parser.parse_intermixed_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(lambda change: measure(options, change), ["", *options.changes]))
    headers = ["Change", "BLEU", "chrF", "Length ratio", "Bits per character"]
    print(tabulate(rows, headers, "github", floatfmt=["", ".1f", ".1f", ".2f", ".3f"]))


if __name__ == "__main__":
    main()
