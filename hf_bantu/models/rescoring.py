"""A network and a statistical system together.

Each offers translations, and a weighted sum of what both think of each one picks the best. That one then
takes over the words of the others, wherever they raise its score.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from hf_bantu.errors import RunError
from hf_bantu.languages import Direction
from hf_bantu.models.statistical.compiling import side_by_side
from hf_bantu.models.statistical.engine import EDGES, StatisticalEngine
from hf_bantu.models.statistical.fluency import FLUENCY
from hf_bantu.models.statistical.overlap import AGREEMENT, agreement, comparable
from hf_bantu.records import MANIFEST
from hf_bantu.translation.engines.engine import Alignment, Engine, RescoringNetwork, Translation
from hf_bantu.translation.engines.paired import PairedEngine

DRAWS = 30  # of the statistical system's translations
SHORTLIST = 4  # of the translations that the network judges, which is most of the time taken
EDITS = 20  # likewise, of the changes to the best of them
WORDS_AFTER_EDIT = 1  # that the network reads. Later ones hardly feel it.
SENTENCES_AT_ONCE = 256
# Tuning starts from these. The order is that of a translation's features.
DEFAULT_WEIGHTS = {
    "network": 0.53,  # its log probability
    "tokens": 0.4,
    **dict(zip(FLUENCY, (0.18, 0.0, -1.6), strict=True)),
    # Tuning moves these two together, so it would not find that few long words are better.
    "words": -1.3,
    "characters": 0.13,
    "statistical": 0.22,  # how far its score is below that system's best
    "not_statistical": -0.8,  # 1 where that system did not offer it, and so gave no score
    # How much of it each system's offers share.
    **{f"statistical_{kind}": weight for kind, weight in zip(AGREEMENT, (2.2, 1.1, 0.33), strict=True)},
    **{f"network_{kind}": 0.0 for kind in AGREEMENT},
}
FEATURES = tuple(DEFAULT_WEIGHTS)
OF_NETWORK = 2  # the first features; the others are cheap


class Edit(NamedTuple):
    """Other words in the place of some of a translation's."""

    start: int
    end: int
    words: tuple[str, ...]


@dataclass
class Candidates:
    """Of one sentence."""

    drawn: Mapping[str, float]  # by the statistical system, with its scores, the best first
    offered: list[str]  # by the two systems
    votes: np.ndarray  # (offered, systems): each system's one vote, shared among its own
    judged: dict[str, np.ndarray] = field(default_factory=dict)  # all the features, by translation

    @property
    def top_score(self) -> float:
        return self.drawn[self.offered[0]]

    @property
    def favourites(self) -> list[str]:
        """Each system's own choice."""
        return [self.offered[0], self.offered[len(self.drawn)]]

    def best(self, weights: np.ndarray) -> str:
        return max(self.judged, key=lambda text: self.judged[text] @ weights)


@dataclass(frozen=True)
class Rescorer(PairedEngine):
    network: RescoringNetwork
    statistical: StatisticalEngine
    weights: Mapping[str, float]  # a feature that is absent has none

    @classmethod
    def of(cls, network: Engine, statistical: Engine, weights: Mapping[str, float]) -> "Rescorer":
        if not (isinstance(network, RescoringNetwork) and isinstance(statistical, StatisticalEngine)):
            raise RunError(
                f"{MANIFEST} asks for rescoring by models that cannot do it. Restore it from a copy."
            )
        return cls(network, statistical, weights)

    @cached_property
    def weight_vector(self) -> np.ndarray:
        return np.array([self.weights.get(name, 0.0) for name in FEATURES])

    @property
    def partner(self) -> Engine:
        return self.statistical

    def align(self, source: str, translation: str, direction: Direction) -> Alignment | None:
        return self.network.align(source, translation, direction)

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        translations: list[Translation] = []
        for start in range(0, len(texts), SENTENCES_AT_ONCE):
            batch = texts[start : start + SENTENCES_AT_ONCE]
            found = self.candidates(batch, direction, beams)
            self.search(batch, direction, found)
            translations += map(self._translation, batch, found)
        return translations

    def _translation(self, source: str, candidates: Candidates) -> Translation:
        """Its score is that of the surer system, since a network finds most of the other's words unlikely."""
        best = candidates.best(self.weight_vector)
        log_prob, tokens = candidates.judged[best][:OF_NETWORK]
        subwords = len(self.statistical.source_subwords.split(source)) + EDGES
        on_our_scale = self.low_score / self.statistical.low_score
        score = float(max(log_prob / max(1, tokens), on_our_scale * candidates.top_score / subwords))
        firsts = (candidates.offered[row] for row in candidates.votes.argmax(0))  # of each system
        return Translation(best, score, fuzz.ratio(*firsts) / 100)

    def candidates(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Candidates]:
        """What the two systems offer, whatever the weights."""
        drawn = side_by_side(lambda text: self.statistical.candidates(text, DRAWS), texts, None)
        return list(map(_offered, drawn, self.network.candidates(texts, direction, beams)))

    def search(self, texts: Sequence[str], direction: Direction, found: Sequence[Candidates]) -> None:
        """Judge the likeliest offers, then single edits of the best, then all its good edits together."""
        offers = [[*own.favourites, *self._likeliest(own, own.offered, SHORTLIST)] for own in found]
        new = [
            [text for text in likely if text not in own.judged]
            for own, likely in zip(found, offers, strict=True)
        ]
        for own, of_network in zip(found, self._log_probs(texts, direction, new), strict=True):
            self._keep(own, of_network)
        bases = [own.best(self.weight_vector) for own in found]
        edits = list(map(self._likeliest_edits, found, bases))
        self._judge_edits(texts, direction, found, bases, edits)
        for own, base, edited in zip(found, bases, edits, strict=True):
            self._join_good_edits(own, base, edited)

    def _likeliest_edits(self, candidates: Candidates, base: str) -> dict[str, Edit]:
        words = base.split()
        edited = {_edited(words, [edit]): edit for edit in _edits(words, candidates.offered)}
        return {text: edited[text] for text in self._likeliest(candidates, list(filter(None, edited)), EDITS)}

    def _likeliest(self, candidates: Candidates, texts: list[str], most: int) -> list[str]:
        """By all that can be known without the network."""
        scores = self._cheap_features(candidates, texts) @ self.weight_vector[OF_NETWORK:]
        return [texts[index] for index in np.argsort(-scores, kind="stable")[:most]]

    def _cheap_features(self, candidates: Candidates, texts: list[str]) -> np.ndarray:
        if not texts:
            return np.zeros((0, len(FEATURES) - OF_NETWORK))
        plain = [comparable(text) for text in texts]
        votes = np.vstack([np.zeros((len(texts), candidates.votes.shape[1])), candidates.votes])
        agreed = agreement([*plain, *map(comparable, candidates.offered)], votes)[: len(texts)]
        drawn, top = candidates.drawn, candidates.top_score
        own = [
            (len(text.split()), len(text), drawn.get(text, top) - top, text not in drawn) for text in texts
        ]
        return np.hstack([self.statistical.fluency.of(plain), own, agreed.reshape(len(texts), -1)])

    def _judge_edits(
        self,
        texts: Sequence[str],
        direction: Direction,
        found: Sequence[Candidates],
        bases: Sequence[str],
        edits: Sequence[Mapping[str, Edit]],
    ) -> None:
        """The network reads the sentence only to just past an edit, with it and without."""
        openings = [
            {text: _openings(base.split(), edit) for text, edit in edited.items() if text not in own.judged}
            for own, base, edited in zip(found, bases, edits, strict=True)
        ]
        log_probs = self._log_probs(texts, direction, [list(chain(*own.values())) for own in openings])
        for own, base, pairs, of in zip(found, bases, openings, log_probs, strict=True):
            of_base = own.judged[base][:OF_NETWORK]
            self._keep(own, {text: of_base + of[new] - of[old] for text, (old, new) in pairs.items()})

    def _join_good_edits(self, candidates: Candidates, base: str, edits: Mapping[str, Edit]) -> None:
        gains = {text: candidates.judged[text] - candidates.judged[base] for text in edits}
        taken: dict[str, Edit] = {}
        for text in sorted(edits, key=lambda text: -gains[text] @ self.weight_vector):
            edit = edits[text]
            # Edits that touch were each judged beside the words that the other replaces.
            is_apart = all(edit.start > other.end or edit.end < other.start for other in taken.values())
            if is_apart and gains[text] @ self.weight_vector > 0:
                taken[text] = edit
        joined = _edited(base.split(), taken.values()) or base
        if joined not in candidates.judged:
            features = candidates.judged[base] + sum(gains[text] for text in taken)
            self._keep(candidates, {joined: features[:OF_NETWORK]})

    def _log_probs(
        self, texts: Sequence[str], direction: Direction, wanted: Sequence[Sequence[str]]
    ) -> list[dict[str, np.ndarray]]:
        asked = [list(dict.fromkeys(offers)) for offers in wanted]
        answers = self.network.log_probs(texts, asked, direction)
        return [dict(zip(*own, strict=True)) for own in zip(asked, map(np.array, answers), strict=True)]

    def _keep(self, candidates: Candidates, of_network: Mapping[str, np.ndarray]) -> None:
        cheap = self._cheap_features(candidates, list(of_network))
        for (text, first), others in zip(of_network.items(), cheap, strict=True):
            candidates.judged[text] = np.append(first, others)


def _offered(drawn: Mapping[str, float], of_network: Sequence[str]) -> Candidates:
    written = [" ".join(text.split()) for text in of_network]
    votes = np.zeros((len(drawn) + len(written), 2))
    votes[: len(drawn), 0], votes[len(drawn) :, 1] = 1 / len(drawn), 1 / len(written)
    return Candidates(drawn, [*drawn, *written], votes)


def _edits(words: list[str], others: Iterable[str]) -> list[Edit]:
    """Each place in which another translation differs. Stretches of equal length go word for word too."""
    edits = []
    matcher = SequenceMatcher(b=words, autojunk=False)
    for other in map(str.split, others):
        matcher.set_seq1(other)
        for kind, first, last, start, end in matcher.get_opcodes():
            if kind != "equal":
                edits.append(Edit(start, end, tuple(other[first:last])))
            if kind == "replace" and last - first == end - start:
                edits += [Edit(at, at + 1, (word,)) for at, word in enumerate(other[first:last], start)]
    return list(dict.fromkeys(edits))


def _edited(words: list[str], edits: Iterable[Edit]) -> str:
    words = words.copy()
    for start, end, others in sorted(edits, reverse=True):
        words[start:end] = others
    return " ".join(words)


def _openings(words: list[str], edit: Edit) -> tuple[str, str]:
    opening = words[: edit.end + WORDS_AFTER_EDIT]
    return " ".join(opening), _edited(opening, [edit])
