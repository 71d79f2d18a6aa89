"""How many pairs does `data align` find, and how many are right, when 6% of each side is missing?

python benchmarks/aligning.py corpora/mixed/train/ntrex.en-zu [--lines 30] [--damage] [--model RUN]
"""

import argparse
import random
import resource
import tempfile
import time
from pathlib import Path

import hf_bantu
from hf_bantu.corpus import read_lines
from hf_bantu.documents.aligning import align_documents
from hf_bantu.languages import Direction

MISSING, DAMAGED = 0.06, 0.03


def damaged(target, pairs, chance):
    draw, words = chance.random(), target.split()
    if draw < DAMAGED:
        return chance.choice(pairs)[1]
    return " ".join(words[: max(2, len(words) * 2 // 3)]) if draw < 2 * DAMAGED else target


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("stem", help="such as news.en-zu, for news.en-zu.en and news.en-zu.zu")
    parser.add_argument("--first", type=int, help="take only so many pairs")
    parser.add_argument("--lines", type=int, help="align each piece of so many lines by itself")
    parser.add_argument(
        "--damage", action="store_true", help="also replace 3%% of the targets, and cut 3%% short"
    )
    parser.add_argument("--model")
    arguments = parser.parse_args()
    direction = Direction.parse(arguments.stem.rpartition(".")[2])
    sides = [
        [" ".join(line.split()) for line in read_lines(f"{arguments.stem}.{code}")] for code in direction
    ]
    pairs = list(zip(*sides, strict=True))[: arguments.first]
    translator = hf_bantu.load(arguments.model) if arguments.model else None
    chance, size = random.Random(1), arguments.lines or len(pairs)
    given = right = possible = 0
    graded = []
    started = time.process_time()
    for start in range(0, len(pairs), size):
        piece = pairs[start : start + size]
        kept = [[chance.random() >= MISSING for _ in direction] for _ in piece]
        shown = (
            [(source, damaged(target, pairs, chance)) for source, target in piece]
            if arguments.damage
            else piece
        )
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch) / f"{code}.txt" for code in direction]
            for side, path in enumerate(paths):
                lines = (pair[side] for pair, keeps in zip(shown, kept, strict=True) if keeps[side])
                path.write_text("\n".join(lines), encoding="utf-8")
            found, _ = align_documents(*paths, direction, translator=translator)
        given += len(found)
        right += len({(pair.source, pair.target) for pair in found} & set(piece))
        known = set(piece)
        graded += [(round(pair.confidence, 4), (pair.source, pair.target) not in known) for pair in found]
        possible += sum(map(all, kept))
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{right / given:.1%} right, {right / possible:.1%} found, {seconds:.0f} CPU s, {peak:.2f} GB")
    wrong = [is_wrong for _, is_wrong in sorted(graded, key=lambda pair: pair[0])]
    print(f"The least confident tenth holds {sum(wrong[: len(wrong) // 10])} of the {sum(wrong)} wrong pairs")


if __name__ == "__main__":
    main()
