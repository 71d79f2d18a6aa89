"""Other tasks on a stage's own text, in which only the tag says what language to write.

Where each source language always leads to one target, a model learns to ignore the tag, and so cannot
translate a direction that it was not trained on.
"""

import random
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from datasets import Dataset

from hf_bantu.languages import Direction

DROPPED_WORDS = 0.3
SHUFFLED_WITHIN = 3  # words


class AuxiliaryTask(NamedTuple):
    name: str
    direction: Direction
    rows: Dataset
    ratio: float  # how often it is drawn, for each of the stage's pairs that is


def reversals(pairs: Mapping[Direction, Dataset], ratio: float) -> list[AuxiliaryTask]:
    """The directions backwards, where they are not trained so already."""
    lacking = [direction for direction in pairs if ratio and direction.reversed() not in pairs]
    return [
        AuxiliaryTask(
            f"{direction} reversed",
            direction.reversed(),
            Dataset.from_dict(
                {"source": pairs[direction]["target"][:], "target": pairs[direction]["source"][:]}
            ),
            ratio / len(lacking),
        )
        for direction in lacking
    ]


def denoisings(pairs: Mapping[Direction, Dataset], ratio: float, seed: int) -> list[AuxiliaryTask]:
    """Each language's sentences, restored from damaged copies. The scarcest language is drawn most."""
    if not ratio:
        return []
    draw, tasks, texts = random.Random(seed), [], texts_by_language(pairs)
    scarcity = sum(1 / len(lines) for lines in texts.values())
    for language, lines in texts.items():
        rows = Dataset.from_dict({"source": [_damaged(line, draw) for line in lines], "target": lines})
        tasks.append(
            AuxiliaryTask(
                f"{language} denoised", Direction(language, language), rows, ratio / len(lines) / scarcity
            )
        )
    return tasks


def texts_by_language(pairs: Mapping[Direction, Dataset]) -> dict[str, list[str]]:
    """The distinct sentences of each."""
    texts: dict[str, list[str]] = defaultdict(list)
    for direction, rows in pairs.items():
        texts[direction.source] += rows["source"][:]
        texts[direction.target] += rows["target"][:]
    return {language: list(dict.fromkeys(lines)) for language, lines in texts.items()}


def _damaged(sentence: str, draw: random.Random) -> str:
    words = sentence.split()
    kept = [word for word in words if draw.random() > DROPPED_WORDS] or words
    places = [place + SHUFFLED_WITHIN * draw.random() for place in range(len(kept))]
    return " ".join(word for _, word in sorted(zip(places, kept, strict=True)))
