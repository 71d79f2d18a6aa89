"""What each stage of a run is given: its text, its settings and its part of the budget."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from datasets import Dataset

from hf_bantu.corpus.cleaning.synthetic import TAG
from hf_bantu.corpus.relevance import with_less_background
from hf_bantu.evaluation.measuring import SAMPLE_PAIRS, sample
from hf_bantu.languages import Direction
from hf_bantu.models import find_family
from hf_bantu.models.family import Job
from hf_bantu.plan import Best, Generate, Stage, Train
from hf_bantu.runner.spec.run_spec import RunSpec
from hf_bantu.runner.stages.budget import distinct_test_sources, scored_sentences, share_budget
from hf_bantu.settings import CommonSettings
from hf_bantu.system.files import read_json
from hf_bantu.training.schedule import Budget

# Of the time of the training that follows, and pays for it.
GENERATING_SHARE, QUICK_SHARE = 0.5, 0.3
# Where a network cannot win in the time: its steps, and the share of the whole time that the others get.
TOKEN_STEPS, WINNERS_SHARE = 10, 0.8
RESCORING_COST = 3  # of a sentence, in those that a network translates alone
DEV_PASSES = 4  # two rounds of tuning, and the scores before and after the length is corrected
PAIRS = "pairs.json"  # what a Generate stage leaves


class Jobs:
    def __init__(
        self,
        spec: RunSpec,
        settings: Mapping[str, CommonSettings],
        products: Mapping[Stage, Path],
        logs: Path,
        private: set[str],
    ) -> None:
        self.spec, self.settings, self.products, self.logs = spec, settings, products, logs
        self.plan, self.request, self.private = spec.plan, spec.request, private
        self.corpus = replace(spec.corpus, bitexts=[*spec.corpus.bitexts, *spec.repeated])
        self._budgets = share_budget(
            spec.budgeted, steps=self.request.steps, minutes=self.request.minutes, scored=self._scored()
        )

    def budget(self, stage: Train | Generate) -> Budget:
        if self._is_token(stage):
            return Budget(steps=TOKEN_STEPS)
        if self.spec.minutes_needed and isinstance(stage, Train):
            return Budget(seconds=60 * (self.request.minutes or 0) * WINNERS_SHARE * self._turn(stage))
        if isinstance(stage, Train) and stage in self._budgets:
            return self._budgets[stage]
        later = self.plan.stages[self.plan.stages.index(stage) :]
        seconds = next((budget.seconds for stage, budget in self._budgets.items() if stage in later), None)
        share = QUICK_SHARE * self._turn(stage) if isinstance(stage, Train) else GENERATING_SHARE
        return Budget(seconds=seconds and seconds * share)

    def _is_token(self, stage: Stage) -> bool:
        """Of a network that cannot win in the time."""
        return bool(self.spec.minutes_needed) and stage in self._budgets

    def _turn(self, stage: Train) -> float:
        """Quick stages run on one clock, so each ends at its own part of their time."""
        quick = [other for other in self.plan.trainings if other not in self._budgets]
        return (quick.index(stage) + 1) / len(quick)

    def of(self, stage: Train, started: float, checkpoints: Path) -> Job:
        job = self.alone(stage, self.budget(stage), started, checkpoints)
        corpus = self.corpus
        related = () if self._is_token(stage) else stage.related
        return replace(
            job,
            synthetic=synthetic_pairs(
                {generation: self.products[generation] for generation in stage.synthetic}, stage.directions
            ),
            lineage={
                direction: corpus.pairs("train", direction)
                for direction in self.plan.lineage_directions(stage)
            },
            monolingual={
                language: corpus.sentences(language) + corpus.text_in(language)
                for language in stage.embeddings_from
            },
            parent=self.products[stage.start_from] if stage.start_from else None,
            base=None if stage.start_from or stage.family else self.spec.base,
            related={direction: corpus.pairs("train", direction) for direction in related},
            continues=self.spec.states.get(stage),
            only_into=stage.only_into,
            unpaired=corpus.text_in(stage.directions[0].target) if stage.unpaired else (),
        )

    def alone(self, stage: Train, budget: Budget, started: float, checkpoints: Path) -> Job:
        """For a stage that builds on nothing but its own pairs."""
        corpus = self.corpus
        train = {direction: corpus.pairs("train", direction) for direction in stage.directions}
        if stage.background is not None:
            train = {
                direction: with_less_background(rows, stage.background) for direction, rows in train.items()
            }
        if self._is_token(stage):
            train = {direction: sample(rows) for direction, rows in train.items()}
        dev_pairs = find_family(self.spec.family_of(stage)).dev_pairs
        with_dev = [direction for direction in stage.directions if direction in corpus.sizes("dev")]
        own = [direction for direction in with_dev if set(direction) == set(self.request.pair)]
        return Job(
            train=train,
            synthetic={},
            dev={direction: sample(corpus.pairs("dev", direction), dev_pairs) for direction in with_dev},
            lineage=train,
            monolingual={},
            watch=(own or with_dev) if self.spec.chooses_on_dev else [],
            parent=None,
            base=None,
            settings=self.settings[self.spec.family_of(stage)],
            budget=budget,
            rate=stage.rate,
            seed=self.request.seed,
            started=started,
            checkpoints=checkpoints,
            logs=self.logs / checkpoints.name,
            private=self.private,
        )

    def _scored(self) -> float:
        """A Best stage tunes two models together on dev, and has them translate dev and test."""
        sentences = scored_sentences(self.spec.routes, self.corpus)
        if isinstance(last := self.plan.stages[-1], Best):
            for candidate in last.stages[1:]:
                direction = candidate.directions[0]
                dev = min(self.corpus.sizes("dev").get(direction, 0), SAMPLE_PAIRS)
                sentences += RESCORING_COST * (
                    DEV_PASSES * dev + distinct_test_sources(self.corpus, direction)
                )
        return sentences


def synthetic_pairs(
    folders: Mapping[Generate, Path], directions: Iterable[Direction]
) -> dict[Direction, Dataset]:
    """The pairs that Generate stages saved, for each of the directions that has some."""
    saved = {stage: read_json(folder / PAIRS) for stage, folder in folders.items()}
    found = {}
    for direction in directions:
        sources, targets = [], []
        for stage, sides in saved.items():
            # A teacher's output is a model to follow only in the direction that it wrote.
            if stage.direction == direction or (stage.direction == direction.reversed() and not stage.distil):
                tag = "" if stage.distil else f"{TAG} "
                sources += [tag + line for line in sides[direction.source]]
                targets += sides[direction.target]
        if sources:
            found[direction] = Dataset.from_dict({"source": sources, "target": targets})
    return found
