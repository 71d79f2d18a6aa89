"""What a run's model has seen: its own training text, and that of the models it builds on."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path

from hf_bantu.corpus import Corpus
from hf_bantu.corpus.bitext import Bitext, Pair, Source, stored
from hf_bantu.corpus.triangulation import triangulated_pairs
from hf_bantu.evaluation.fingerprints import Fingerprints
from hf_bantu.plan import Plan
from hf_bantu.runner.spec.run_spec import RunSpec

logger = logging.getLogger(__name__)


def inherited_fingerprints(models: Iterable[Path]) -> Fingerprints:
    """Of the folders of a base, a teacher, or a run that is continued."""
    joined = Fingerprints.of([])
    for folder in models:
        joined |= Fingerprints.read(folder)
    return joined


def own_fingerprints(plan: Plan, corpus: Corpus) -> Fingerprints:
    def sentences() -> Iterator[str]:
        for direction in plan.directions:
            rows = corpus.pairs("train", direction)
            yield from (*rows["source"][:], *rows["target"][:])
        for language in plan.monolingual_languages:
            yield from corpus.text_in(language)
        for language in plan.borrowed_languages:
            yield from corpus.sentences(language)

    return Fingerprints.of(sentences())


def text_of_parts(spec: RunSpec, parts: Iterable[str]) -> Corpus:
    """The corpus with only the training pairs that these parts learnt to translate.

    They do not know the words of the other pairs, and the manifest may lack those pairs' terms.
    """
    corpus, stages = spec.corpus, [spec.plan.parts()[part] for part in sorted(parts)]
    read = {stored(direction) for stage in stages for direction in spec.plan.lineage_directions(stage)}
    bitexts = [bitext for bitext in corpus.bitexts if bitext.split != "train" or bitext.languages in read]
    for stage in stages:
        related = {direction: corpus.pairs("train", direction) for direction in stage.related}
        for direction in map(stored, stage.directions if related else ()):
            sides = triangulated_pairs(direction, corpus.pairs("train", direction), related)
            pairs = [Pair(source, target, 0) for source, target in sides]
            bitexts.append(Bitext(Source("triangulated"), "", direction, "train", pairs, background=True))
    return replace(corpus, bitexts=bitexts)


def without_seen_dev(corpus: Corpus, inherited: Fingerprints) -> Corpus:
    """A dev pair that the base has learnt would choose the checkpoint that has forgotten the least."""
    bitexts = [
        bitext.having(compress(bitext.pairs, ~inherited.seen(*bitext.sides().values())))
        if bitext.split == "dev"
        else bitext
        for bitext in corpus.bitexts
    ]
    return replace(corpus, bitexts=bitexts)


def warn_of_seen(corpus: Corpus, inherited: Fingerprints) -> None:
    """Before training, while the user can still choose other held-out sets."""
    for split, outcome in (("dev", "are not used"), ("test", "are left out of the scores")):
        seen = [
            inherited.seen(*bitext.sides().values()) for bitext in corpus.bitexts if bitext.split == split
        ]
        if number := sum(int(flags.sum()) for flags in seen):
            logger.warning(
                f"The model that this run builds on was trained on {number:,} of the "
                f"{sum(map(len, seen)):,} {split} pairs. They {outcome}."
            )
    if not inherited.is_complete:
        logger.warning(
            "The training text of the model that this run builds on is not known. If it holds dev or test "
            "sentences, the scores will be too high."
        )
