"""What the rest of the package needs of one trained model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from hf_bantu.languages import Direction

if TYPE_CHECKING:
    from hf_bantu.tokenization import Vocabulary

ENGINES = ("transformers", "ctranslate2")


class Translation(NamedTuple):
    text: str
    # Higher is surer, within one model: a network's mean log probability of a token, or the statistical
    # system's score for each source subword.
    score: float
    agreement: float | None = None  # between two systems that made it together, from 0 to 1


class LogProb(NamedTuple):
    total: float
    tokens: int


@dataclass(frozen=True)
class Likelihood:
    """The figures are None where every pair was longer than the model's positions."""

    loss: float | None = None
    perplexity: float | None = None
    bits_per_character: float | None = None
    accuracy: float | None = None
    too_long: int = 0


@dataclass(frozen=True)
class Alignment:
    """A sentence and its translation in pieces, and for each target piece a weight on each source piece."""

    source: list[str]
    target: list[str]
    weights: list[list[float]]


class Engine(ABC):
    low_score = -1.5  # a translation that scores less is doubted

    @property
    def prefers_curly_quotes(self) -> bool:
        """Whether its training text had curly apostrophes, and not straight ones."""
        return False

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        """The ids that the model reads. One that ignores case, and so needs no recasing, may give none."""
        return [[] for _ in texts]

    @abstractmethod
    def fits(self, text: str, direction: Direction) -> bool:
        """Whether the text is short enough to be translated in one piece."""

    @abstractmethod
    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        """Translate texts that fit. Without `beams`, as the model was saved to."""

    def likelihood(
        self, sources: Sequence[str], references: Sequence[str], direction: Direction
    ) -> Likelihood | None:
        """How well the model predicts the references, if it gives probabilities."""
        return None

    def align(self, source: str, translation: str, direction: Direction) -> Alignment | None:
        """Where in the source the model looks for each piece of a translation, if it can tell."""
        return None


class RescoringNetwork(Engine):
    """A network that offers several translations, and judges those of another system."""

    @abstractmethod
    def candidates(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[list[str]]:
        """For each text, up to a translation for each beam, the best first."""

    @abstractmethod
    def log_probs(
        self, texts: Sequence[str], candidates: Sequence[Sequence[str]], direction: Direction
    ) -> list[list[LogProb]]:
        """Of each text's candidates. What lies beyond the model's positions is not counted."""


def fits(vocabulary: "Vocabulary", positions: int, text: str, target: str) -> bool:
    """A piece may take half the model's positions, so that a longer translation has room."""
    limit = positions // 2
    # No token is shorter than a byte, so most text need not be tokenized. 3: the tag, a space and </s>.
    return len(text.encode()) + 3 <= limit or len(vocabulary.encode_sources([text], target)[0]) <= limit


def prefers_curly_quotes(vocabulary: "Vocabulary") -> bool:
    """Only what training text often had has become one token."""
    curly, straight = vocabulary.encode(["’", "'s"])
    return len(curly) < len(straight)


def output_limit(source_tokens: int, positions: int) -> int:
    """The length past which a translation can only be running away."""
    return min(3 * source_tokens + 10, positions - 1)
