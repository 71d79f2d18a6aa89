"""Training speed at the thesis size: ours, an ordinary Seq2SeqTrainer script, JoeyNMT, and the limit.

Speed is source and target tokens a second, without padding. Uses a GPU where there is one.
A machine's speed drifts, so the systems take turns for several rounds and are compared within each.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import torch
from datasets import interleave_datasets
from tabulate import tabulate
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    PrinterCallback,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.languages import Direction
from hf_bantu.training.machine import precision

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HALF = precision(torch.device(DEVICE))  # what the defaults compute in, and so the ordinary script too
DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, None: torch.float32}
ORDINARY = f"Ordinary Seq2SeqTrainer script in {HALF or 'fp32'}"
LIMIT = f"The {HALF or 'fp32'} matrix-multiply limit"
DROPOUT = 0.1
LIKE_FOR_LIKE = ("optim=adamw_torch_fused", f"dropout={DROPOUT}")
FULL_PRECISION = ("bf16=false", "fp16=false")


def run_ours(
    data: Path, steps: int, work: Path, *settings: str, size: str = "thesis", evaluations: int = 1
) -> tuple[dict[str, Any], float]:
    """The results and the peak memory in GB of the real command, scored on one pair to save time."""
    one_pair = work.with_suffix(".tsv")
    one_pair.write_text("en\txh\tzu\nGood morning.\tMolo.\tSawubona.\n", "utf-8")
    command = [sys.executable, "-m", "hf_bantu", "train", "multilingual_a", "--size", size]
    command += ["--data", data, "--test", one_pair]
    # The other systems see sentences of every length from their first step.
    command += [
        "--steps",
        steps,
        "--output",
        work,
        "--set",
        f"eval_steps={steps // evaluations}",
        "short_first=false",
    ]
    command += settings
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The training failed.")
    return json.loads((work / "results.json").read_text()), usage.ru_maxrss / 2**20


def run_ordinary(
    data: Path, run: Path, shares: dict[str, float], steps: int, *, batch: int = 32
) -> tuple[float, float]:
    """Tokens a second with random batches, and the share of them that are source tokens."""
    tokenizer, corpus = AutoTokenizer.from_pretrained(run), prepare(DataOptions(data=[data]))
    parts = []
    for direction in map(Direction.parse, shares):
        rows = corpus.pairs("train", direction)
        sources = [f"<2{direction.target}> {text}" for text in rows["source"]]
        parts.append(type(rows).from_dict(tokenizer(sources, text_target=rows["target"][:])))
    mixture = interleave_datasets(parts, list(shares.values()), seed=1)
    mixture = mixture.select([row % len(mixture) for row in range(batch * steps)])
    model = AutoModelForSeq2SeqLM.from_config(AutoConfig.from_pretrained(run, dropout=DROPOUT))
    arguments = Seq2SeqTrainingArguments(
        str(run / "ordinary"),
        per_device_train_batch_size=batch,
        bf16=HALF == "bf16",
        fp16=HALF == "fp16",
        num_train_epochs=1,
        label_smoothing_factor=0.1,
        save_strategy="no",
        disable_tqdm=True,
        use_cpu=DEVICE == "cpu",
    )
    collator = DataCollatorForSeq2Seq(tokenizer, model)
    trainer = Seq2SeqTrainer(model, arguments, data_collator=collator, train_dataset=mixture)
    trainer.remove_callback(PrinterCallback)
    seconds = trainer.train().metrics["train_runtime"]
    source, target = (sum(map(len, mixture[side])) for side in ("input_ids", "labels"))
    return (source + target) / seconds, source / (source + target)


def run_joey(python: Path, data: Path, vocabulary: int) -> float:
    command = [
        python,
        Path(__file__).with_name("joey.py"),
        "--data",
        data,
        "--size",
        "thesis",
        "--speed-only",
    ]
    command += ["--minutes", 0.7, "--dropout", DROPOUT, "--vocabulary", vocabulary] + ["--gpu"] * (
        DEVICE == "cuda"
    )
    result = json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)
    return result["tokens"] / result["seconds"]


def operations_a_second() -> float:
    """The best of ten products of two large matrices."""
    size = 2048 if DEVICE == "cpu" else 8192
    matrix, seconds = torch.randn(size, size, device=DEVICE, dtype=DTYPES[HALF]), []
    for _ in range(10):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()  # reading waits for a GPU
        seconds.append(time.perf_counter() - started)
    return 2 * size**3 / min(seconds)


def operations_a_token(config: Any, source_share: float) -> float:
    """Six for each weight that a token meets, forward and backward. Attention itself is not counted."""
    square, feed_forward = config.d_model**2, 2 * config.d_model * config.encoder_ffn_dim
    source = config.encoder_layers * (4 * square + feed_forward) + config.decoder_layers * 2 * square
    target = config.decoder_layers * (6 * square + feed_forward) + config.d_model * config.vocab_size
    return 6 * (source_share * source + (1 - source_share) * target)


def measure_round(options: argparse.Namespace, work: Path, *, is_first: bool) -> dict[str, float]:
    """Each system's tokens a second."""
    variants: dict[str, tuple[str, ...]] = {"like for like": LIKE_FOR_LIKE}
    if HALF:
        variants["defaults in fp32"] = FULL_PRECISION
    variants["defaults"] = ()
    speeds = {}
    for name, settings in variants.items():
        run = work / name
        results, memory = run_ours(options.data, options.steps, run, *settings)
        if is_first:  # later, a child's peak would count what this process used for the ordinary script
            print(f"{name}: peak memory {memory:.2f} GiB, on {results['machine']}")
        speeds[f"hf_bantu, {name}"] = results["training"]["tokens"] / results["training"]["seconds"]
    shares, config = results["stages"][0]["sampling"], AutoConfig.from_pretrained(run)
    speeds[ORDINARY], source_share = run_ordinary(options.data, run, shares, options.steps)
    if options.joey:
        speeds["JoeyNMT in fp32"] = run_joey(options.joey, options.data, config.vocab_size)
    speeds[LIMIT] = operations_a_second() / operations_a_token(config, source_share)
    return speeds


def spread(values: list[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a corpus with en-zu, en-xh and xh-zu")
    parser.add_argument(
        "--joey", type=Path, help="the Python of an environment with joeynmt-requirements.txt"
    )
    parser.add_argument("--steps", type=int, default=40 if DEVICE == "cpu" else 400)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rounds = []
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as work:
            rounds.append(measure_round(options, Path(work), is_first=not rounds))
    rows = [
        [
            name,
            round(median(speeds[name] for speeds in rounds)),
            spread([speeds[name] / speeds[ORDINARY] for speeds in rounds], ".2f"),
            spread([speeds[name] / speeds[LIMIT] for speeds in rounds], ".0%"),
        ]
        for name in rounds[0]
    ]
    print(
        tabulate(rows, ["System", "Tokens a second", "Times ordinary", "Of the limit"], "github", intfmt=",")
    )


if __name__ == "__main__":
    main()
