"""Text to ids and back in an export, which has neither torch nor transformers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from hf_bantu.languages import Direction
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engines.engine import fits, output_limit, prefers_curly_quotes


class Tokens(ABC):
    suppressed: list[int]  # the ids that no translation holds

    @property
    def prefers_curly_quotes(self) -> bool:
        return False

    @abstractmethod
    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]: ...

    @abstractmethod
    def decode(self, sequences: Sequence[Sequence[int]]) -> list[str]: ...

    def prefix(self, direction: Direction) -> list[int]:
        """What every translation is forced to begin with."""
        return []

    def fits(self, text: str, direction: Direction, positions: int) -> bool:
        return len(self.encode_sources([text], direction)[0]) <= positions // 2

    def output_limit(self, source_tokens: int, positions: int) -> int:
        return output_limit(source_tokens, positions)


class OwnTokens(Tokens):
    """Of a vocabulary that hf_bantu learnt."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary.open(folder)
        self.suppressed = self.vocabulary.control_ids

    @cached_property
    def prefers_curly_quotes(self) -> bool:
        return prefers_curly_quotes(self.vocabulary)

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self.vocabulary.encode_sources(texts, direction.target)

    def encode_targets(self, texts: Sequence[str]) -> list[list[int]]:
        """Without the closing </s>, which CTranslate2 adds."""
        return [ids[:-1] for ids in self.vocabulary.encode(texts)]

    def decode(self, sequences: Sequence[Sequence[int]]) -> list[str]:
        return self.vocabulary.decode(sequences)

    def fits(self, text: str, direction: Direction, positions: int) -> bool:
        return fits(self.vocabulary, positions, text, direction.target)
