"""A statistical model as the rest of the package uses it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hf_bantu.languages import Direction
from hf_bantu.models.statistical.compiling import side_by_side
from hf_bantu.models.statistical.decoder import FARTHEST, paths, search
from hf_bantu.models.statistical.fluency import Fluency
from hf_bantu.models.statistical.options import FEATURES, Model, source_pieces
from hf_bantu.models.statistical.subwords import ANY_NUMBER, UNKNOWN, SourceSubwords, Subword, join
from hf_bantu.translation.engines.engine import Alignment, Engine, Translation
from hf_bantu.translation.sentences import has_words, plain_sentences

LONGEST = 2000  # characters. Search takes linear time, but keeps all its hypotheses until the end.
EDGES = 2  # a sentence pays for its start and end too, which would make every short one look doubtful


class Paths(NamedTuple):
    """Distinct translations of one sentence, the best first."""

    source: list[Subword]
    features: np.ndarray  # (translations, features)
    starts: np.ndarray  # of each one's pieces
    pieces: np.ndarray  # (all pieces, 3): the id, and the start and end of its phrase in the source


@dataclass(frozen=True)
class StatisticalEngine(Engine):
    source_subwords: SourceSubwords
    target_texts: Sequence[str]  # of the subwords, by id
    model: Model
    weights: Mapping[str, float]  # a feature that is absent has none
    beams: int
    distortion_limit: int
    low_score = -4.0

    def with_weights(self, weights: Mapping[str, float]) -> "StatisticalEngine":
        return replace(self, weights=weights)

    @cached_property
    def weight_vector(self) -> np.ndarray:
        return np.array([self.weights.get(name, 0.0) for name in FEATURES], float)

    @property
    def prefers_curly_quotes(self) -> bool:
        return " ’" in self.source_subwords.words and " '" not in self.source_subwords.words

    def fits(self, text: str, direction: Direction) -> bool:
        return len(text) <= LONGEST

    def search(self, source: list[Subword], beams: int | None = None, draws: int = 0, seed: int = 0) -> Paths:
        pieces, limit = source_pieces(source), min(FARTHEST, self.distortion_limit)
        lattice = search(self.model, self.weight_vector, pieces, beams or self.beams, limit)
        return Paths(source, *paths(self.model, pieces, lattice, draws, seed))

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        def translate(text: str) -> Translation:
            found = self.search(self.source_subwords.split(text), beams)
            score = float(found.features[0] @ self.weight_vector)
            return Translation(join(self.subwords_of(found), text), score / (len(found.source) + EDGES))

        return side_by_side(translate, texts, None)

    def candidates(self, text: str, draws: int) -> dict[str, float]:
        """Distinct translations with their scores, the best first."""
        found = self.search(self.source_subwords.split(text), draws=draws)
        scores = (found.features @ self.weight_vector).tolist()
        distinct: dict[str, float] = {}
        for rank in sorted(range(len(scores)), key=lambda rank: -scores[rank]):
            distinct.setdefault(join(self.subwords_of(found, rank), text), scores[rank])
        return distinct

    @cached_property
    def fluency(self) -> Fluency:
        return Fluency(self.model, self.target_texts)

    def subwords_of(self, found: Paths, rank: int = 0) -> list[Subword]:
        """With the source's own text for what is copied, and its numbers."""
        subwords, used = [], set()
        for token, start, end in found.pieces[found.starts[rank] : found.starts[rank + 1]].tolist():
            text = found.source[start].text if token == UNKNOWN else self.target_texts[token]
            if ANY_NUMBER in text and self.model.pieces[token]["numbers"]:
                left = [at for at in range(start, end) if found.source[at].is_number and at not in used]
                first, *rest = text.split(ANY_NUMBER)
                used.update(left[: len(rest)])
                text = first + "".join(
                    found.source[at].text.strip() + after for at, after in zip(left, rest, strict=False)
                )
            subwords.append(Subword(token, text))
        return subwords

    def align(self, source: str, translation: str, direction: Direction) -> Alignment | None:
        """The phrases that the model used, if this is its own translation at its saved number of beams."""
        for sentences in (plain_sentences(source, direction.source), [source]):
            alignment = self._phrase_alignment(sentences)
            if _letters("".join(alignment.target)) == _letters(translation):
                return alignment
        return None

    def _phrase_alignment(self, sentences: Sequence[str]) -> Alignment:
        source: list[Subword] = []
        target: list[tuple[str, range]] = []
        for sentence in sentences:
            at = len(source)
            if has_words(sentence):
                found = self.search(self.source_subwords.split(sentence))
                source += found.source
                for subword, (_, start, end) in zip(
                    self.subwords_of(found), found.pieces.tolist(), strict=True
                ):
                    target.append((subword.text, range(at + start, at + end)))
            else:
                source.append(Subword(UNKNOWN, f" {sentence}"))
                target.append((f" {sentence}", range(at, at + 1)))
        weights = [[(index in span) / len(span) for index in range(len(source))] for _, span in target]
        return Alignment([subword.text for subword in source], [text for text, _ in target], weights)


def _letters(text: str) -> str:
    return "".join(text.split()).casefold()
