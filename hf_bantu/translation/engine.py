"""What a translator needs of one trained model."""

from collections.abc import Sequence
from typing import Protocol


class Engine(Protocol):
    def fits(self, text: str, target: str) -> bool:
        """Whether the text is short enough to be translated in one piece."""
        ...

    def translate(self, texts: Sequence[str], target: str, beams: int | None) -> list[str]:
        """Translate texts that fit. Without `beams`, as the model was saved to."""
        ...


def source_limit(positions: int) -> int:
    """The most tokens in one piece: half the model's positions, so that a longer translation has room."""
    return positions // 2


def output_limit(source_tokens: int, positions: int) -> int:
    """The length past which a translation can only be running away."""
    return min(3 * source_tokens + 10, positions - 1)
