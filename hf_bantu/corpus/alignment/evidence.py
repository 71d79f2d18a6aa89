"""How much likelier two runs of sentences are as translations of each other than as strangers, in nats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hf_bantu.corpus.alignment import lengths
from hf_bantu.corpus.alignment.clues import Links, clues
from hf_bantu.corpus.alignment.paths import PRIORS

SPANS = (1, 2, 3)  # sentences that may stand for one
LENGTH_WEIGHT = 0.8


class Runs(NamedTuple):
    """One side's runs of so many sentences, each in the row of its first."""

    links: sparse.csr_array  # its product with the other side's is what the answered cues add
    alone: np.ndarray  # what does not depend on the other side
    lengths: np.ndarray


class Evidence:
    def __init__(
        self,
        source: Sequence[str],
        target: Sequence[str],
        translated_source: Sequence[str] | None = None,
        translated_target: Sequence[str] | None = None,
    ) -> None:
        self._forward, self._backward = clues((source, target), (translated_source, translated_target))
        self._lengths = [
            {span: lengths.log_lengths(side, span) for span in SPANS} for side in (source, target)
        ]
        self.learn(np.empty(0, int), np.empty(0, int))

    def learn(self, sources: np.ndarray, targets: np.ndarray) -> None:
        """Fit the lexicon, the rates and the ratio of lengths to the pairs with these rows."""
        forward = [clue.links(sources, targets) for clue in self._forward]
        backward = [clue.links(targets, sources) for clue in self._backward]
        left, right = self._lengths
        if len(sources) >= 20:
            self._ratio = float(np.median(right[1][targets] - left[1][sources]))
        else:  # a text of a few lines says little, and most languages are about as long
            self._ratio = float(right[1].mean() - left[1].mean()) * len(left[1]) / (len(left[1]) + 5)
        self._runs = {}
        for a, b in PRIORS:
            source_cues, source_alone = _cues(forward, a, b)
            target_cues, target_alone = _cues(backward, b, a)
            source = sparse.hstack([source_cues, _answers(backward, a)], format="csr")
            target = sparse.hstack([_answers(forward, b), target_cues], format="csr")
            self._runs[a, b] = (
                Runs(source, source_alone + lengths.surprise(left[a]) / 2, left[a]),
                Runs(target, target_alone + lengths.surprise(right[b]) / 2, right[b]),
            )

    def between(self, shape: tuple[int, int], rows: slice, columns: slice) -> np.ndarray:
        """For runs of `shape` sentences that start in `rows` of the source and `columns` of the target."""
        source, target = self._runs[shape]
        total = (source.links[rows] @ target.links[columns].T).toarray()
        total += lengths.agreement(source.lengths[rows, None], target.lengths[columns], self._ratio)
        return total + source.alone[rows, None] + target.alone[columns]

    def fit(self, sources: range, targets: range) -> float:
        """How well two runs translate each other by themselves. A doubtful pair is near 0, or below."""
        shape, row, column = (len(sources), len(targets)), sources[0], targets[0]
        source, target = (runs.lengths[at] for runs, at in zip(self._runs[shape], (row, column), strict=True))
        total = self.between(shape, slice(row, row + 1), slice(column, column + 1))[0, 0]
        expected, found = lengths.agreement(source, np.array([source + self._ratio, target]), self._ratio)
        # A long pair gathers much evidence even if a part of it is missing, which its lengths then show.
        return float(total / np.exp(source / 2) - LENGTH_WEIGHT * (expected - found))


def _cues(all_links: list[Links], span: int, other_span: int) -> tuple[sparse.csr_array, np.ndarray]:
    """What each cue gains by an answer, and what each run loses if none of its cues has one."""
    gains, losses = [], []
    for cues, answers, rate, weight in all_links:
        chance = 1 - (1 - answers.sum(axis=0) / (answers.shape[0] + 1)) ** other_span
        unanswered = np.log1p(-rate)
        answered = np.log1p(rate * (1 - chance) / chance)
        cues = _joined(cues, span)
        gains.append(cues * (weight * (answered - unanswered)).astype(np.float32))
        losses.append(cues @ (weight * unanswered))
    return sparse.hstack(gains, format="csr"), np.array(losses, np.float32).sum(axis=0)


def _answers(all_links: list[Links], span: int) -> sparse.csr_array:
    return _joined(sparse.hstack([links.answers for links in all_links], format="csr"), span)


def _joined(presence: sparse.csr_array, span: int) -> sparse.csr_array:
    """Each row with what the next rows of its run have too."""
    if span == 1:
        return presence
    size = presence.shape[0]
    runs = sum(sparse.eye_array(size, k=k, dtype=np.float32, format="csr") for k in range(min(span, size)))
    return (runs @ presence).sign()
