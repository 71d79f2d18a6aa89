"""How many training pairs a study has, by the option that gave them."""

from collections import Counter

from hf_bantu.corpus import Corpus
from hf_bantu.languages import Direction


def pairs_by_role(corpus: Corpus, direction: Direction) -> Counter[str]:
    """Only those of --data can be cut to a smaller size."""
    counts: Counter[str] = Counter()
    for bitext in corpus.bitexts:
        if bitext.split == "train" and set(bitext.languages) == set(direction):
            counts[bitext.role] += len(bitext.pairs)
    return counts
