"""What pairs with a third language hold for a direction."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from hf_bantu.corpus.text import key
from hf_bantu.languages import Direction

if TYPE_CHECKING:
    from datasets import Dataset

FEWEST_WORDS = 3  # a shorter sentence may be the same in the third language and mean something else


def triangulated_pairs(
    direction: Direction, own: "Dataset", related: Mapping[Direction, "Dataset"]
) -> list[tuple[str, str]]:
    """New pairs, whose two sides translate one sentence of a third language.

    A sentence that `own`, the direction's real pairs, has already is not used.
    """
    if not related:
        return []
    used = {key(text) for side in ("source", "target") for text in own[side][:]}
    triangulated = []
    for other in sorted({language for direction in related for language in direction} - set(direction)):
        sources = {key(middle): source for middle, source in _pairs(related, other, direction.source)}
        for middle, target in _pairs(related, other, direction.target):
            source = sources.get(key(middle))
            if (
                source
                and len(middle.split()) >= FEWEST_WORDS
                and used.isdisjoint(keys := (key(source), key(target)))
            ):
                used.update(keys)
                triangulated.append((source, target))
    return triangulated


def sentences_in(language: str, related: Mapping[Direction, "Dataset"]) -> list[str]:
    """The distinct sentences of one language."""
    others = sorted({language for direction in related for language in direction} - {language})
    return list(dict.fromkeys(text for other in others for _, text in _pairs(related, other, language)))


def _pairs(related: Mapping[Direction, "Dataset"], first: str, second: str) -> list[tuple[str, str]]:
    """Whichever way round they were given."""
    for direction, sides in (
        (Direction(first, second), ("source", "target")),
        (Direction(second, first), ("target", "source")),
    ):
        if direction in related:
            return list(zip(*(related[direction][side][:] for side in sides), strict=True))
    return []
