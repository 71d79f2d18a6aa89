"""Studies of format 1, without training: a row's translations are the references with some words replaced."""

import json
import random

from sacrebleu import BLEU, CHRF

from hf_bantu.evaluation.study.folder import StudyFolder
from hf_bantu.languages import Direction
from hf_bantu.records.study import Row


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def sentences(language, count):
    chance = random.Random(language)
    words = [
        "".join(chance.choices("aeioubhklmnsz" if language != "en" else "cdfgprtvy", k=5)) for _ in range(99)
    ]
    return [" ".join(chance.choices(words, k=4 + index % 7)).capitalize() for index in range(count)]


class MadeUpStudy:
    def __init__(self, path, count=40, **plan):
        self.path, self.folder, self.count, self.tests = path, StudyFolder(path), count, {}
        side = {"words": 900, "distinct_words": 99, "median_characters": 40, "max_characters": 60}
        source = {"name": "words", "title": "Made-up words", "licence": "CC0-1.0", "credit": "A generator"}
        splits = {"test": {"pairs": count, "sha256": "0"}}
        self.plan = {
            "format_version": 1,
            "pair": "en-zu",
            "roles": {"source": "en", "target": "zu", "related": "xh"},
            "size": "tiny",
            "steps": 40,
            "minutes": None,
            "set": {},
            "equal_data": None,
            "seeds": [1, 2, 3],
            "rows": [],
            "skipped": [],
            "budget_rule": "Every run takes 40 steps.",
            "train_pairs": 300,
            "corpus": {"pairs": {"en-zu": {"train": {"sentences": 300, "en": side, "zu": side}}}},
            "data": {"pairs": {"en-zu": splits}, "sources": [{**source, "splits": ["train"]}]},
            **plan,
        }
        write(path / "study.json", self.plan)

    def test_set(self, direction):
        if direction not in self.tests:
            source, target = (sentences(language, self.count) for language in Direction.parse(direction))
            self.tests[direction] = {"source": source, "target": target}
        write(self.path / "test" / f"{direction}.json", self.tests[direction])
        return self.tests[direction]

    def add(self, name, right=None, *, seeds=(1, 2, 3), directions=("en-zu",), change=str, **fields):
        """`right` is the share of words that stay; without it the row's runs are pending."""
        stages = fields.pop("stages", [])
        usual = {"name": name, "recipe": name, "pair": directions[0], "description": "A row."}
        row = Row(**{**usual, **fields}, seeds=list(seeds))
        self.plan["rows"].append(row.as_json())
        write(self.path / "study.json", self.plan)
        for seed in seeds if right is not None else ():
            chance = random.Random(f"{name} {seed}")
            scores = {pair: self._translate(row, seed, pair, right, change, chance) for pair in directions}
            results = {"format_version": 1, "scores": scores, "training": {"seconds": 120}, "stages": stages}
            write(self.folder.run(row, seed) / "results.json", results)
        return row

    def _translate(self, row, seed, direction, right, change, chance):
        references = self.test_set(direction)["target"]
        words = " ".join(references).split()
        lines = [
            change(
                " ".join(word if chance.random() < right else chance.choice(words) for word in line.split())
            )
            for line in references
        ]
        name = f"test.{direction}.{Direction.parse(direction).target}"
        write(self.folder.run(row, seed) / "translations" / name, "".join(f"{line}\n" for line in lines))
        return self.score(lines, references)

    def score(self, lines, references):
        bleu, chrf = (metric.corpus_score(lines, [references]) for metric in (BLEU(), CHRF()))
        figures = {
            "bleu": bleu.score,
            "chrf": chrf.score,
            "chrf++": chrf.score - 1,
            "length_ratio": bleu.ratio,
        }
        return {**figures, "perplexity": None, "bits_per_character": 2.0, "off_target": 0.0}
