"""One system's scores over its seeds."""

from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np

from hf_bantu.evaluation.comparison.records import Spread, Standing
from hf_bantu.evaluation.comparison.systems import Output, System, seen_by_any
from hf_bantu.languages import Direction, off_target
from hf_bantu.scoring.counts import REPORTED, corpus_score, overlap_scores
from hf_bantu.scoring.significance import estimate, resample

TESTED = ("bleu", "chrf")


class Scored:
    def __init__(
        self, system: System, direction: Direction, counts: np.ndarray, rows: np.ndarray, groups: np.ndarray
    ) -> None:
        """`counts` is (seeds, sentences, counts) for the whole test set, of which `rows` are compared.

        `groups` are the `independent_groups` of those rows.
        """
        self.system, self.name, self.direction, self.rows = system, system.name, direction, rows
        self.whole_counts, self.counts = counts, counts[:, rows]
        self.resampled = {metric: resample(self.counts, metric, groups) for metric in TESTED}

    def mean(self, metric: str) -> float:
        return float(corpus_score(self.counts, metric).mean())

    def standing(self) -> Standing:
        system = self.system
        # A likelihood is stored as one figure, which holds only for the sentences that it was taken on.
        alike = [output.scores for output in system.outputs if self._is_of_these_rows(output)]
        seen = int(seen_by_any([system]).sum())
        whole_set = {metric: float(corpus_score(self.whole_counts, metric).mean()) for metric in REPORTED}
        return Standing(
            row=self.name,
            recipe=system.recipe or self.name,
            seeds=[output.seed for output in system.outputs],
            bleu=self._score("bleu"),
            chrf=self._score("chrf"),
            chrf_plus=self._score("chrf++"),
            bleu_lower=self._score("bleu_lower"),
            length_ratio=spread([overlap_scores(counts)["length_ratio"] for counts in self.counts]),
            off_target=spread([self._off_target(output) for output in system.outputs]),
            perplexity=spread([scores.perplexity for scores in alike]),
            bits_per_character=spread([scores.bits_per_character for scores in alike]),
            seconds=spread([output.seconds for output in system.outputs]),
            still_improving=system.still_improving,
            seen_in_training=seen if seen or system.knows_training else None,
            whole_set=whole_set if len(self.rows) < self.whole_counts.shape[1] else None,
        )

    def _score(self, metric: str) -> Spread:
        found = spread(corpus_score(self.counts, metric).tolist())
        assert found
        if metric in TESTED:
            interval = estimate(self.resampled[metric])
            found.low, found.high = interval.low, interval.high
        return found

    def _is_of_these_rows(self, output: Output) -> bool:
        return int((~output.seen).sum()) == len(self.rows)

    def _off_target(self, output: Output) -> float | None:
        if output.scores.off_target is None or self._is_of_these_rows(output):
            return output.scores.off_target
        return off_target([output.translations[row] for row in self.rows], self.direction).rate


def spread(values: Sequence[float | None]) -> Spread | None:
    known = [value for value in values if value is not None and np.isfinite(value)]
    if not known:
        return None
    return Spread(mean=fmean(known), deviation=stdev(known) if len(known) > 1 else None)
