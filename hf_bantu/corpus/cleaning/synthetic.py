"""Which of the pairs that a model generated are worth training on."""

from collections import Counter
from collections.abc import Sequence

from hf_bantu.corpus.bitext import Bitext, Pair, Removed, Source
from hf_bantu.corpus.cleaning.filters import clean, sift
from hf_bantu.corpus.cleaning.leaks import without_leaks
from hf_bantu.languages import Direction

TAG = "<bt>"
MOST_REPEATS = 3  # a weak model gives one stock sentence for many inputs


def filter_synthetic(
    texts: Sequence[str],
    translations: Sequence[str],
    direction: Direction,
    *,
    filters: set[str],
    held_out: set[int],
) -> tuple[dict[str, list[str]], dict[str, int]]:
    """The sides of the good pairs by language, and how many were removed for each reason."""
    pairs = [Pair(*sides, line) for line, sides in enumerate(zip(texts, translations, strict=True), 1)]
    removed: list[Removed] = []
    bitext = clean(Bitext(Source("synthetic"), "synthetic", direction, "train", pairs), filters, removed)
    [bitext] = without_leaks([bitext], held_out, removed)
    if "duplicate" in filters:
        repeats = Counter(pair.target_key for pair in bitext.pairs)
        bitext = sift(
            bitext, lambda pair: "duplicate" if repeats[pair.target_key] > MOST_REPEATS else None, removed
        )
    return bitext.sides(), {reason: len(faulty.pairs) for reason, faulty in removed}
