import random
from pathlib import Path

import pytest

from hf_bantu.corpus import DataOptions
from hf_bantu.corpus.sources.reading import read


@pytest.fixture(scope="session")
def pairs_in():
    """The en-zu pairs of a source, as read."""

    def pairs_in(source, languages=("en", "zu"), **options):
        bitexts = read([source], DataOptions(**options))
        return [(p.source, p.target) for b in bitexts if b.languages == languages for p in b.pairs]

    return pairs_in


@pytest.fixture(scope="session")
def sentences():
    """Made-up sentences. Those of one number are translations of each other, and about as long."""

    def sentence(language, number):
        letters = random.Random(f"{language} {number}")
        words = random.Random(number).randint(2, 20)
        return " ".join("".join(letters.choices("abdeiklmnostu", k=5)) for _ in range(words))

    return lambda language, numbers: [sentence(language, number) for number in numbers]


@pytest.fixture(scope="session")
def write_sides():
    def write_sides(stem, **sides):
        stem.parent.mkdir(parents=True, exist_ok=True)
        for language, lines in sides.items():
            Path(f"{stem}.{language}").write_bytes("".join(f"{line}\n" for line in lines).encode())
        return stem

    return write_sides
