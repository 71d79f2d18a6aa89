"""Does dropping the least likely pairs help? Train the statistical system without them, and score it on dev.

python benchmarks/dropping.py corpora/mixed corpora/flores/dev runs/dropping 0.05 0.15
"""

import sys
from pathlib import Path

import numpy as np
from datasets import Dataset, DatasetDict

import hf_bantu
from hf_bantu.corpus import DataOptions, prepare
from hf_bantu.corpus.alignment.evidence import Evidence
from hf_bantu.languages import Direction

PAIR = Direction("en", "zu")


def evidence_of(pairs):
    """For each pair, with the lexicon learnt from all of them."""
    evidence = Evidence(pairs["source"][:], pairs["target"][:])
    evidence.learn(np.arange(len(pairs)), np.arange(len(pairs)))
    blocks = (slice(start, start + 100) for start in range(0, len(pairs), 100))
    return np.concatenate([evidence.between((1, 1), block, block).diagonal() for block in blocks])


def named(pairs: Dataset) -> Dataset:
    return pairs.rename_columns({"source": PAIR.source, "target": PAIR.target})


def main(data, second_dev, output, *shares):
    corpus = prepare(DataOptions(data=[data]))
    train, dev = corpus.pairs("train", PAIR), corpus.pairs("dev", PAIR)
    least_likely_first = np.argsort(evidence_of(train))
    trials = {"slips-kept": prepare(DataOptions(data=[data], no_filter=["misaligned"])).pairs("train", PAIR)}
    for share in (0, *map(float, shares)):
        trials[f"dropping-{share:g}"] = train.select(np.sort(least_likely_first[int(share * len(train)) :]))
    for name, pairs in trials.items():
        folder = Path(output) / name
        splits = DatasetDict(train=named(pairs), dev=named(dev))
        options = {"no_filter": ["all"], "settings": {"threads": 1}}
        results = hf_bantu.train("statistical", data=splits, test=second_dev, output=folder, **options)
        both = hf_bantu.evaluate(folder, data=named(dev))[str(PAIR)], results["scores"][str(PAIR)]
        print(
            name, len(pairs), *(f"{column['bleu']:.1f} / {column['chrf']:.1f}" for column in both), flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
