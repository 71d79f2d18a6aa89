"""Two models together: one drafts, and a network translates with an eye on that draft.

Only runs of release 0.2 are guided. New ones are rescored: see `models/rescoring.py`.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from hf_bantu.languages import Direction
from hf_bantu.translation.engines.engine import Alignment, Engine, Translation
from hf_bantu.translation.engines.paired import PairedEngine


class GuidableEngine(Engine):
    @abstractmethod
    def translate_towards(
        self,
        texts: Sequence[str],
        direction: Direction,
        beams: int | None,
        drafts: Sequence[str],
        strength: float,
    ) -> list[Translation]:
        """Prefer the wording of each text's draft. The scores are the network's own, without that pull."""


@dataclass(frozen=True)
class GuidedEngine(PairedEngine):
    network: GuidableEngine
    guide: Engine
    strength: float

    @property
    def partner(self) -> Engine:
        return self.guide

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        drafts = [draft.text for draft in self.guide.translate(texts, direction, None)]
        return self.network.translate_towards(texts, direction, beams, drafts, self.strength)

    def align(self, source: str, translation: str, direction: Direction) -> Alignment | None:
        return self.network.align(source, translation, direction)
