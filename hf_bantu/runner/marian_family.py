"""Fit a Marian model: vocabulary, mixture, training and dev scoring joined."""

import logging
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from transformers import MarianMTModel, set_seed

from hf_bantu.manifest import Json
from hf_bantu.models.marian import new_model, open_model, save_model, set_decoding
from hf_bantu.runner.family import Job
from hf_bantu.scoring.likelihood import measure_likelihood
from hf_bantu.scoring.scores import score
from hf_bantu.settings import Architecture
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training import fit as training
from hf_bantu.training.mixture import Mixture
from hf_bantu.training.trainer import DevScores
from hf_bantu.translation.transformers_engine import TransformersEngine
from hf_bantu.translation.translator import Leg, Translator

logger = logging.getLogger(__name__)


@dataclass
class FittedMarian:
    model: MarianMTModel
    vocabulary: Vocabulary
    record: Json

    def save(self, folder: Path) -> None:
        save_model(self.model, self.vocabulary, folder)


def fit(job: Job) -> FittedMarian:
    # A child has already learnt from the short sentences.
    settings = job.settings.model_copy(update={"short_first": False}) if job.parent else job.settings
    model, vocabulary = (open_model(job.parent), Vocabulary.open(job.parent)) if job.parent else _start(job)
    set_decoding(model, vocabulary, beams=settings.num_beams, length_penalty=settings.length_penalty)
    mixture = Mixture(
        job.train, vocabulary, temperature=settings.temperature, positions=settings.max_position_embeddings
    )
    shares = dict(zip(map(str, job.train), mixture.probabilities.tolist(), strict=True))
    logger.info(
        "%s parameters, %s tokens in the vocabulary; sampling %s.",
        f"{model.num_parameters(only_trainable=True):,}",
        f"{len(vocabulary):,}",
        ", ".join(f"{direction} {share:.0%}" for direction, share in shares.items()),
    )
    progress = training.fit(
        model,
        mixture,
        settings,
        budget=job.budget,
        rate=job.rate,
        seed=job.seed,
        score_dev=partial(_score_dev, job, vocabulary),
        folder=job.checkpoints,
        log_folder=job.logs,
        set_up_seconds=time.perf_counter() - job.started,
    )
    counts = ("steps", "tokens", "seconds", "passes", "best_step", "curve")
    record = {
        "pairs": len(mixture.dataset),
        "too_long": mixture.too_long,
        "sampling": shares,
        "parameters": model.num_parameters(only_trainable=True),
        "vocabulary": len(vocabulary),
        **{name: getattr(progress, name) for name in counts},
    }
    return FittedMarian(model, vocabulary, record)


def _start(job: Job) -> tuple[MarianMTModel, Vocabulary]:
    texts: dict[str, list[str]] = defaultdict(list)
    for direction, rows in job.lineage.items():
        texts[direction.source] += rows["source"][:]
        texts[direction.target] += rows["target"][:]
    vocabulary = Vocabulary.train(
        {language: list(dict.fromkeys(lines)) for language, lines in texts.items()},
        targets=[direction.target for direction in job.lineage],
        size=job.settings.vocab_size,
    )
    set_seed(job.seed)
    dropouts = job.settings.model_dump(include={"attention_dropout", "activation_dropout"})
    return new_model(vocabulary, **job.settings.part(Architecture), **dropouts), vocabulary


def _score_dev(job: Job, vocabulary: Vocabulary, model: MarianMTModel) -> tuple[float | None, DevScores]:
    metric = job.settings.metric_for_best_model
    scores: DevScores = {}
    for direction, rows in job.dev.items():
        sources, references = rows["source"][:], rows["target"][:]
        measured = vars(measure_likelihood(model, vocabulary, sources, references, direction.target))
        if measured["loss"] is None:
            continue
        figures = scores[str(direction)] = {
            name: measured[name] for name in ("loss", "perplexity", "accuracy")
        }
        if metric not in figures:
            translator = Translator({direction: [Leg(TransformersEngine(model, vocabulary), direction)]})
            figures[metric] = score(translator.translate(sources, to=direction.target, beams=1), references)[
                metric
            ]
    watched = [scores[str(direction)][metric] for direction in job.watch if str(direction) in scores]
    if not watched:
        return None, scores
    return (-1 if metric == "loss" else 1) * fmean(watched), scores
