"""On a GPU: the thesis's model trained to convergence, and the speed of each kind of step.

Without a GPU it runs the same code on the CPU, uncaptured. To try that quickly, give
`--size tiny --steps 20 --set early_stopping_patience=1 lr_scheduler_type=constant`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import DEVICE, run_ordinary, run_ours
from tabulate import tabulate
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

ORDINARY_BATCH = 128
STEPS = {
    "Plain": ["cuda_graph=false"],
    "Captured": ["cuda_graph=true"],
    "Compiled and captured": ["cuda_graph=true", "torch_compile=true"],
}
RECIPE = Path(__file__).parents[1] / "recipes" / "multilingual_a.py"


def converge(options: argparse.Namespace) -> dict:
    settings = ["disable_tqdm=true", "cuda_graph=true", *options.set]
    command = [sys.executable, "-m", "accelerate.commands.launch", RECIPE, "--data", options.data]
    command += ["--size", options.size, "--output", options.output, "--set", *settings]
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    results = json.loads((options.output / "results.json").read_text())
    scores, training = results["scores"]["en-zu"], results["training"]
    print(f"multilingual_a on {results['machine']['device']}: {seconds:.0f} s in all,", end=" ")
    print(f"{training['steps']:,} steps in {training['seconds']:.0f} s,", end=" ")
    print(f"BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f}", flush=True)
    return results


def translate_with_auto_classes(run: Path, text: str) -> str:
    tokenizer, model = AutoTokenizer.from_pretrained(run), AutoModelForSeq2SeqLM.from_pretrained(run)
    output = model.to(DEVICE).generate(**tokenizer(text, return_tensors="pt").to(DEVICE))
    return tokenizer.decode(output[0], skip_special_tokens=True)


def speed_of(results: dict) -> float:
    return results["training"]["tokens"] / results["training"]["seconds"]


def steady_speed(options: argparse.Namespace, run: Path, settings: list[str]) -> float:
    """Of the second half of a run, which has nothing left to compile or capture."""
    results, _ = run_ours(options.data, options.steps, run, *settings, size=options.size, evaluations=2)
    half, *_, end = results["stages"][0]["curve"]
    return (end["tokens"] - half["tokens"]) / (end["seconds"] - half["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a corpus with en-zu, en-xh and xh-zu")
    parser.add_argument("--output", type=Path, default=Path("runs/gpu"), help="a new folder")
    parser.add_argument("--size", default="thesis")
    parser.add_argument("--steps", type=int, default=300, help="for each speed")
    parser.add_argument("--set", nargs="*", default=[])
    options = parser.parse_args()
    if options.output.exists():
        sys.exit(f"{options.output} exists, and a resumed run would not be timed whole.")

    results = converge(options)
    print(translate_with_auto_classes(options.output, "<2zu> The people came to the city."), flush=True)
    shares = results["stages"][0]["sampling"]
    ordinary, _ = run_ordinary(options.data, options.output, shares, options.steps, batch=ORDINARY_BATCH)
    speeds = {f"The ordinary script, in batches of {ORDINARY_BATCH}": ordinary, "That run": speed_of(results)}
    print(f"It is {speed_of(results) / ordinary:.1f} times as fast as the ordinary script.", flush=True)
    with tempfile.TemporaryDirectory() as work:
        for name, settings in STEPS.items():
            speeds[name] = steady_speed(options, Path(work) / name, settings)
    rows = [[name, round(speed), speed / ordinary] for name, speed in speeds.items()]
    print(tabulate(rows, ["Step", "Tokens a second", "Times ordinary"], "github", ".1f", ","))


if __name__ == "__main__":
    main()
