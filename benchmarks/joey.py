"""Train JoeyNMT for a number of minutes, and print its speed and its en-zu scores as JSON.

Runs in an environment of its own, made from joeynmt-requirements.txt. All the minutes go to training steps.
The last line has the test scores of the weights with the best dev chrF.
Export TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1, and OMP_NUM_THREADS=1 for one core.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import sacrebleu
import sentencepiece
from joeynmt.config import parse_global_args
from joeynmt.prediction import predict, prepare
from joeynmt.training import TrainManager

# Width, heads, encoder layers, decoder layers.
SIZES = {"small": (128, 4, 3, 2), "thesis": (256, 8, 6, 6)}
NEVER = 10**9


def read_pairs(folder: Path, source: str, target: str) -> list[tuple[str, str]]:
    sides = [
        [
            line
            for path in sorted(folder.glob(f"*.{source}-{target}.{language}"))
            for line in path.read_text("utf-8").rstrip("\n").split("\n")
        ]
        for language in (source, target)
    ]
    return [(f"<2{target}> {left}", right) for left, right in zip(*sides, strict=True)]


def write_pairs(stem: Path, pairs: list[tuple[str, str]]) -> None:
    for suffix, lines in zip((".src", ".trg"), zip(*pairs, strict=True), strict=True):
        stem.with_suffix(suffix).write_text("\n".join(lines) + "\n", "utf-8")


def write_data(options: argparse.Namespace, work: Path) -> None:
    corpora = [read_pairs(options.data / "train", *name.split("-")) for name in options.directions]
    largest = max(map(len, corpora))
    # JoeyNMT has no sampling temperature, so the smaller pairs are repeated in its file.
    mixture = []
    for pairs in corpora:
        copies, rest = divmod(
            round(largest * (len(pairs) / largest) ** (1 / options.temperature)), len(pairs)
        )
        mixture += pairs * copies + random.Random(0).sample(pairs, rest)
    write_pairs(work / "train", mixture)
    for split in ("dev", "test"):
        write_pairs(work / split, read_pairs(options.data / split, "en", "zu"))
    sentencepiece.SentencePieceTrainer.train(
        input=f"{work}/train.src,{work}/train.trg",
        model_prefix=work / "pieces",
        model_type="bpe",
        vocab_size=options.vocabulary,
        character_coverage=1.0,
        user_defined_symbols=["<2zu>", "<2xh>"],
        minloglevel=2,
    )
    pieces = [line.split("\t")[0] for line in (work / "pieces.vocab").read_text("utf-8").splitlines()]
    (work / "vocabulary.txt").write_text("\n".join(pieces) + "\n", "utf-8")


def configuration(options: argparse.Namespace, work: Path) -> dict[str, Any]:
    width, heads, encoder_layers, decoder_layers = SIZES[options.size]
    side = {
        "level": "bpe",
        "voc_file": str(work / "vocabulary.txt"),
        "tokenizer_cfg": {"model_file": str(work / "pieces.model")},
    }
    stack = {
        "type": "transformer",
        "num_heads": heads,
        "hidden_size": width,
        "ff_size": 4 * width,
        "dropout": options.dropout,
        "layer_norm": "pre",
        "embeddings": {"embedding_dim": width, "scale": True},
    }
    (work / "model").mkdir()
    return {
        "name": "benchmark",
        "model_dir": str(work / "model"),
        "use_cuda": options.gpu,
        "data": {
            "dataset_type": "plain",
            **{split: str(work / split) for split in ("train", "dev", "test")},
            "src": {"lang": "src", **side},
            "trg": {"lang": "trg", **side},
        },
        "testing": {
            "beam_size": 4,
            "beam_alpha": 1.0,
            "max_output_length": 130,
            "batch_size": 600 if options.gpu else 32,
        },
        "training": {
            "optimizer": "adamw",
            "adam_betas": [0.9, 0.98],
            "learning_rate": options.learning_rate,
            "learning_rate_min": 1e-9,
            "learning_rate_warmup": options.warmup,
            "scheduling": "warmupinversesquareroot",
            "label_smoothing": 0.1,
            "normalization": "tokens",
            "clip_grad_norm": 1.0,
            "batch_type": "token",
            "batch_size": options.batch,
            "epochs": NEVER,
            "validation_freq": NEVER,
        },
        "model": {
            "initializer": "xavier_uniform",
            "embed_initializer": "xavier_uniform",
            "tied_embeddings": True,
            "tied_softmax": True,
            "encoder": {**stack, "num_layers": encoder_layers},
            "decoder": {**stack, "num_layers": decoder_layers},
        },
    }


class TimedTrainManager(TrainManager):
    """It stops at the deadline, which `pause` moves by the time that it takes."""

    deadline = 0.0
    tokens = 0
    every: int | None = None
    pause: Callable[[], None]

    def _train_step(self, batch: Any) -> Any:
        if self.every and self.stats.steps and self.stats.steps % self.every == 0:
            paused = time.perf_counter()
            self.pause()
            self.deadline += time.perf_counter() - paused
        self.tokens += int(batch.src_length.sum()) + int(batch.ntokens)
        self.stats.is_max_update = time.perf_counter() > self.deadline
        return super()._train_step(batch)

    def _save_checkpoint(self, *_: Any) -> None:
        """The model is scored from memory."""


def run(options: argparse.Namespace, work: Path) -> None:
    write_data(options, work)
    args = parse_global_args(configuration(options, work), rank=0, mode="train")
    model, train, dev, test = prepare(args, rank=0, mode="train")
    machine = {"device": args.device, "n_gpu": args.n_gpu, "rank": 0, "autocast": args.autocast}
    manager = TimedTrainManager(
        model=model,
        model_dir=args.model_dir,
        seed=args.seed,
        train_args=args.train,
        dev_args=args.test,
        **machine,
    )

    checkpoints: list[tuple[float, dict[str, Any], dict[str, Any]]] = []

    def scores(split: str, data: Any) -> dict[str, float]:
        output = predict(model=model, data=data, args=args.test, **machine)[2]
        references = [[target for _, target in read_pairs(options.data / split, "en", "zu")]]
        bleu = sacrebleu.corpus_bleu(output, references)
        chrf = sacrebleu.corpus_chrf(output, references)
        return {"bleu": bleu.score, "chrf": chrf.score, "length_ratio": bleu.ratio}

    def report() -> None:
        seconds = time.perf_counter() - (manager.deadline - 60 * options.minutes)
        result: dict[str, Any] = {"steps": manager.stats.steps, "tokens": manager.tokens, "seconds": seconds}
        if not options.speed_only:
            result["dev"] = scores("dev", dev)
            checkpoints.append((result["dev"]["chrf"], result, deepcopy(model.state_dict())))
        print(json.dumps(result), flush=True)

    manager.every, manager.pause = options.score_every, report
    manager.deadline = time.perf_counter() + 60 * options.minutes
    manager.train_and_validate(train_data=train, valid_data=dev)
    report()
    if checkpoints:
        _, best, weights = max(checkpoints, key=lambda checkpoint: checkpoint[0])
        model.load_state_dict(weights)
        print(json.dumps({**best, "test": scores("test", test)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--directions", nargs="+", default=["en-zu", "en-xh", "xh-zu"])
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--minutes", type=float, default=12)
    parser.add_argument("--learning-rate", type=float, default=2e-3)
    parser.add_argument("--warmup", type=int, default=400)
    parser.add_argument("--batch", type=int, default=1500)
    parser.add_argument("--vocabulary", type=int, default=2000)
    parser.add_argument("--temperature", type=float, default=2)
    parser.add_argument("--dropout", type=float, default=0)
    parser.add_argument("--score-every", type=int, metavar="STEPS", help="to see where it levels off")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--speed-only", action="store_true")
    with tempfile.TemporaryDirectory() as work:
        run(parser.parse_args(), Path(work))


if __name__ == "__main__":
    main()
