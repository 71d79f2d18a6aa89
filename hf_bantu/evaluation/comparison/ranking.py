"""Every system against every other, on the sentences that none of them was trained on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations, pairwise, product
from pathlib import Path

import numpy as np
import sacrebleu

from hf_bantu.errors import DataError
from hf_bantu.evaluation.comparison.cache import cached
from hf_bantu.evaluation.comparison.records import Lead, LengthGroup, Ranking
from hf_bantu.evaluation.comparison.scored import TESTED, Scored
from hf_bantu.evaluation.comparison.systems import System, seen_by_any
from hf_bantu.evaluation.testset import TestSet
from hf_bantu.scoring.counts import COLUMNS, corpus_score, count
from hf_bantu.scoring.significance import LEVEL, estimate, holm, independent_groups

LENGTH_GROUPS, FEWEST_IN_GROUP = 5, 20


class Comparison:
    def __init__(
        self,
        test: TestSet,
        systems: Sequence[System],
        *,
        folder: Path,
        baseline: str | None = None,
        questions: Mapping[str, Collection[tuple[str, str]]] | None = None,
        left_out: np.ndarray | None = None,
    ) -> None:
        """`questions` are pairs of systems that were chosen before any score was seen.

        Counts are cached in `folder`. `left_out` replaces the sentences that these systems have seen.
        """
        self.unranked = [system.name for system in systems if system.is_mostly_fallback]
        if not (writing := [system for system in systems if not system.is_mostly_fallback]):
            raise DataError(
                f"There is nothing to rank: {' and '.join(self.unranked)} gave nothing for most sentences."
            )
        self.test, self.baseline = test, None if baseline in self.unranked else baseline
        self._folder, self._questions = folder, questions or {}
        self.rows = np.flatnonzero(~(seen_by_any(systems) if left_out is None else left_out))
        if not len(self.rows):
            raise DataError("Each test sentence is in some system's training text. Compare on another set.")
        self._groups = independent_groups(test.sources, *test.references)[self.rows]
        # By BLEU, then by chrF. Rounding keeps equal scores equal.
        self.ranked = sorted(
            map(self._score, writing),
            key=lambda scored: [-round(scored.mean(metric), 9) for metric in TESTED],
        )
        self.leads = list(self._all_leads())
        self.ranking = self._ranking()

    @property
    def systems(self) -> list[System]:
        """The best first."""
        return [scored.system for scored in self.ranked]

    def lead(self, row: str, against: str, metric: str) -> Lead:
        """How far `row` is above `against`, whichever ranks first."""
        [found] = (x for x in self.leads if {x.row, x.against} == {row, against} and x.metric == metric)
        return found if found.row == row else found.reversed()

    def by_length(self) -> list[LengthGroup]:
        """Groups of about equal size, so that the longest sentences are not a handful."""
        words = np.array([len(self.test.sources[row].split()) for row in self.rows])
        shares = np.linspace(0, 1, min(LENGTH_GROUPS, len(words) // FEWEST_IN_GROUP) + 1)[1:]
        edges = sorted({-1, *np.quantile(words, shares, method="lower")})
        groups = []
        for below, most in pairwise(edges):
            inside = (below < words) & (words <= most)
            scores = {
                scored.name: {x: float(corpus_score(scored.counts[:, inside], x).mean()) for x in TESTED}
                for scored in self.ranked
            }
            span = int(words[inside].min()), int(most)
            groups.append(LengthGroup(words=span, sentences=int(inside.sum()), scores=scores))
        return groups if len(groups) > 1 else []

    def _count(self, translations: list[str]) -> np.ndarray:
        references = self.test.references
        inputs = ["counts", sacrebleu.__version__, references, translations]
        return np.array(
            cached(self._folder, inputs, lambda: count(translations, references, lower_cased=True).tolist())
        )

    def _score(self, system: System) -> Scored:
        counts = np.stack([self._count(output.translations) for output in system.outputs])
        return Scored(system, self.test.direction, counts, self.rows, self._groups)

    def _question(self, names: set[str]) -> str:
        """The winner is chosen by its score, so its leads are corrected among all the remaining pairs."""
        if self.baseline in names:
            return "baseline"
        asked = (question for question, pairs in self._questions.items() if names in map(set, pairs))
        return next(asked, "ranking")

    def _all_leads(self) -> Iterator[Lead]:
        """Every pair once for each metric. The pairs of one question are corrected together."""
        by_question = defaultdict(list)
        for first, second in combinations(self.ranked, 2):
            by_question[self._question({first.name, second.name})].append((first, second))
        for (question, pairs), metric in product(by_question.items(), TESTED):
            estimates = [estimate(one.resampled[metric], other.resampled[metric]) for one, other in pairs]
            corrected = holm([lead.p for lead in estimates])
            for (first, second), found, p_holm in zip(pairs, estimates, corrected, strict=True):
                yield Lead(
                    direction=str(self.test.direction),
                    metric=metric,
                    row=first.name,
                    against=second.name,
                    **asdict(found),
                    p_holm=p_holm,
                    question=question,
                    corrected_for=len(pairs),
                    significant=p_holm < LEVEL,
                    counts_seeds=first.system.counts_seeds and second.system.counts_seeds,
                    still_improving=[
                        scored.name for scored in (first, second) if scored.system.still_improving
                    ],
                )

    def _ranking(self) -> Ranking:
        standings = [scored.standing() for scored in self.ranked]
        for standing in standings:
            if self.baseline and standing.row != self.baseline:
                standing.bleu_gain = self.lead(standing.row, self.baseline, "bleu")
                standing.chrf_gain = self.lead(standing.row, self.baseline, "chrf")
        copied = self._count(self.test.sources)[self.rows]
        return Ranking(
            sentences=len(self.rows),
            left_out=len(self.test) - len(self.rows),
            baseline=self.baseline,
            rows=standings,
            unranked=self.unranked,
            copied_source={metric: float(corpus_score(copied, metric)) for metric in COLUMNS},
        )
