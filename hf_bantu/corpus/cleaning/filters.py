"""The filters: why a pair is not worth training on."""

from collections import defaultdict
from collections.abc import Callable

from hf_bantu.corpus.alignment.slips import slipped_rows
from hf_bantu.corpus.bitext import Bitext, Pair, Removed
from hf_bantu.corpus.cleaning.wrong_language import wrong_lines
from hf_bantu.corpus.text import add_keys, normalise
from hf_bantu.languages import Direction

MAX_RATIO = 3
RATIO_SLACK = 10  # characters added to both sides, since "No." can be "Cha, akunjalo."


def sift(bitext: Bitext, fault: Callable[[Pair], str | None], removed: list[Removed]) -> Bitext:
    """Keep the pairs without a fault, and add the others to `removed`. Nothing is dropped any other way."""
    by_reason = defaultdict(list)
    for pair in bitext.pairs:
        by_reason[fault(pair)].append(pair)
    removed += [Removed(reason, bitext.having(pairs)) for reason, pairs in by_reason.items() if reason]
    return bitext.having(by_reason[None])


def clean(bitext: Bitext, filters: set[str], removed: list[Removed]) -> Bitext:
    """Judge each pair by itself alone, so that adding rows changes no verdict."""
    if "normalise" in filters:
        for pair in bitext.pairs:
            pair.source, pair.target = normalise(pair.source), normalise(pair.target)
    add_keys(bitext.pairs)
    sides, (source, target) = bitext.sides(), bitext.languages
    wrong_sources = wrong_lines(sides[source], source, target, filters)
    wrong_targets = wrong_lines(sides[target], target, source, filters)

    def fault(pair: Pair) -> str | None:
        is_wrong = pair.source in wrong_sources or pair.target in wrong_targets
        return _fault(pair, filters) or ("language" if is_wrong else None)

    return sift(bitext, fault, removed)


def slipped(bitext: Bitext) -> list[Pair]:
    """The pairs in stretches where a sentence's translation is in another row."""
    filled = bitext.having(pair for pair in bitext.pairs if not pair.is_blank)
    return [filled.pairs[row] for row in slipped_rows(*filled.sides().values())]


def without(pairs: list[Pair], reason: str, bitexts: list[Bitext], removed: list[Removed]) -> list[Bitext]:
    unwanted = set(map(id, pairs))
    return [
        sift(bitext, lambda pair: reason if id(pair) in unwanted else None, removed) for bitext in bitexts
    ]


def without_duplicates(bitexts: list[Bitext], removed: list[Removed]) -> list[Bitext]:
    seen: dict[Direction, set[int]] = defaultdict(set)

    def unseen(bitext: Bitext) -> Bitext:
        known = seen[bitext.languages]

        def fault(pair: Pair) -> str | None:
            both = pair.source_key << 64 | pair.target_key
            if both in known:
                return "duplicate"
            known.add(both)
            return None

        return sift(bitext, fault, removed)

    return [unseen(bitext) for bitext in bitexts]


def _fault(pair: Pair, filters: set[str]) -> str | None:
    if not (pair.source_key and pair.target_key):
        return "empty" if "empty" in filters else None
    if "copy" in filters and pair.source_key == pair.target_key:
        return "copy"
    shorter, longer = sorted((len(pair.source), len(pair.target)))
    if "ratio" in filters and longer + RATIO_SLACK > MAX_RATIO * (shorter + RATIO_SLACK):
        return "ratio"
    return None
