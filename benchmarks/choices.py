"""What each default is worth: train `recommended` once for each change, for equal steps, and score it on dev.

    python benchmarks/choices.py DATA OUTPUT [--size small] [--steps 500] [--jobs 1] [CHANGE ...]

A change is settings joined by commas, such as optim=adamw_torch_fused,learning_rate=0.002. It may include
steps=N, to give a cheaper step equal time.
Each run takes one thread, and finished ones are reused. With several jobs, the seconds do not compare.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from tabulate import tabulate

FIGURES = {"bleu": "BLEU", "chrf": "chrF", "length_ratio": "Length ratio", "bits_per_character": "Bits"}


def train(options: argparse.Namespace, change: str, settings: dict[str, str]) -> dict[str, Any]:
    folder = options.output / (change or "defaults")
    command = [sys.executable, "-m", "hf_bantu", "train", options.recipe, "--output", folder]
    command += ["--data", options.data, "--test", options.data / "dev"]
    command += ["--size", options.size, "--steps", settings.get("steps", options.steps)]
    command += ["--set", "threads=1", "disable_tqdm=true"]
    command += [f"{name}={value}" for name, value in settings.items() if name != "steps"]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    results = json.loads((folder / "results.json").read_text())
    # The network's own scores, even where the run chose another system.
    scores = results["parts"]["."]["test"] if results.get("parts") else results["scores"]
    return {**scores["en-zu"], "seconds": results["training"]["seconds"]}


def measure(options: argparse.Namespace, change: str) -> list[Any]:
    settings = dict(assignment.split("=") for assignment in change.split(",") if assignment)
    scores = train(options, change, settings)
    return [change or "defaults", *(scores[name] for name in FIGURES), scores.get("seconds")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("changes", nargs="*")
    parser.add_argument("--recipe", default="recommended")
    parser.add_argument("--size", default="small")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_intermixed_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = list(pool.map(partial(measure, options), ["", *options.changes]))
    headers = ["Change", *FIGURES.values(), "Seconds"]
    print(tabulate(rows, headers, "github", floatfmt=["", ".1f", ".1f", ".2f", ".3f", ".0f"]))


if __name__ == "__main__":
    main()
