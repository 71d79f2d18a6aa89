"""What the checks found in a whole text."""

from collections.abc import Iterable
from dataclasses import dataclass

from hf_bantu.translation.drafts import Draft

FEWEST_WORDS = 20  # a shorter text says little about its field


@dataclass
class Tally:
    unknown_shares: tuple[float, float] | None = None  # of a text's words: in dev, and in one that is far
    sentences: int = 0
    faulty: int = 0
    doubtful: int = 0  # the faulty ones too
    words: int = 0
    unknown_words: int = 0

    def add(self, drafts: Iterable[Draft]) -> None:
        for sentence in (sentence for draft in drafts for sentence in draft.sentences):
            self.sentences += 1
            self.faulty += sentence.is_faulty
            self.doubtful += bool(sentence.doubts)
            self.words += sentence.words
            self.unknown_words += len(sentence.unknown_words)

    @property
    def findings(self) -> str:
        return (
            f"Sentences with faults: {self.faulty:,} of {self.sentences:,}. "
            f"Others that may be wrong: {self.doubtful - self.faulty:,}."
        )

    @property
    def distance(self) -> str:
        """A sentence, if the text is far from what the model was trained on."""
        if not self.unknown_shares or self.words < FEWEST_WORDS:
            return ""
        (usual, far), share = self.unknown_shares, self.unknown_words / self.words
        if share <= far:
            return ""
        return (
            f"This text is far from the model's training text: {share:.0%} of its words are new, "
            f"against {usual:.0%} in the dev set."
        )
