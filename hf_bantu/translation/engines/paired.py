"""What a network and a second system have in common, however they are combined."""

from abc import abstractmethod
from collections.abc import Sequence

from hf_bantu.languages import Direction
from hf_bantu.translation.engines.engine import Engine


class PairedEngine(Engine):
    """A text is spelt for the network, and must fit both."""

    network: Engine

    @property
    @abstractmethod
    def partner(self) -> Engine: ...

    @property
    def prefers_curly_quotes(self) -> bool:
        return self.network.prefers_curly_quotes

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self.network.encode_sources(texts, direction)

    def fits(self, text: str, direction: Direction) -> bool:
        return self.network.fits(text, direction) and self.partner.fits(text, direction)
