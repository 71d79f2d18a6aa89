"""What a translator needs of one trained model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from hf_bantu.tokenization import Vocabulary

ENGINES = ("transformers", "ctranslate2")


class Engine(Protocol):
    def fits(self, text: str, target: str) -> bool:
        """Whether the text is short enough to be translated in one piece."""
        ...

    def translate(self, texts: Sequence[str], target: str, beams: int | None) -> list[str]:
        """Translate texts that fit. Without `beams`, as the model was saved to."""
        ...


def fits(vocabulary: "Vocabulary", positions: int, text: str, target: str) -> bool:
    """A piece may take half the model's positions, so that a longer translation has room."""
    limit = positions // 2
    # No token is shorter than a byte, so most text need not be tokenized. 3: the tag, a space and </s>.
    return len(text.encode()) + 3 <= limit or len(vocabulary.encode_sources([text], target)[0]) <= limit


def output_limit(source_tokens: int, positions: int) -> int:
    """The length past which a translation can only be running away."""
    return min(3 * source_tokens + 10, positions - 1)
