"""What the neural families share: vocabulary, mixture, training and dev scoring."""

import logging
import math
import time
from collections.abc import Iterable, Sequence
from functools import partial
from statistics import fmean

from datasets import Dataset
from torch import nn

from hf_bantu.corpus.private_names import without_private_names
from hf_bantu.corpus.triangulation import triangulated_pairs
from hf_bantu.errors import SettingsError
from hf_bantu.languages import Direction
from hf_bantu.models.family import Fitted, Job
from hf_bantu.records.results import MOSTLY
from hf_bantu.scoring.scores import score
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training import fit
from hf_bantu.training.data.auxiliary_tasks import AuxiliaryTask, texts_by_language
from hf_bantu.training.data.mixture import Mixture
from hf_bantu.training.data.placeholder_examples import span_examples
from hf_bantu.training.progress import LAST_STRETCH
from hf_bantu.training.schedule import Budget, Schedule
from hf_bantu.training.trainer import DevScores
from hf_bantu.translation.drafts import fallback_share
from hf_bantu.translation.engines.transformers_engine import TransformersEngine
from hf_bantu.translation.translator import Hop, Translator

logger = logging.getLogger(__name__)

TIMED_SENTENCES = 64
CTRANSLATE2_SPEED_UP = 3


def new_vocabulary(job: Job, more_targets: Iterable[str] = ()) -> Vocabulary:
    targets = [*(direction.target for direction in job.lineage), *more_targets]
    texts = texts_by_language(job.lineage)
    if job.settings.hide_names:
        texts = without_private_names(texts, job.lineage, job.private)
    return Vocabulary.train(texts, targets=targets, size=job.settings.vocab_size)


def train(job: Job, engine: TransformersEngine, auxiliary_tasks: Sequence[AuxiliaryTask] = ()) -> Fitted:
    """Leave the stage's best weights in the engine's model."""
    # Weights that were trained before have already learnt from short sentences.
    settings = (
        job.settings.model_copy(update={"short_first": False}) if job.parent or job.base else job.settings
    )
    if job.unpaired:
        raise SettingsError("A network has no language model for `unpaired` text. Use a Generate stage.")
    if job.parent:
        _unmap(engine.model)
    if job.monolingual:
        from hf_bantu.models.embeddings import start_embeddings

        start_embeddings(job, engine)
    real = {direction: _with_triangulated_pairs(direction, job) for direction in job.train}
    triangulated = sum(map(len, real.values())) - sum(map(len, job.train.values()))
    train = {
        direction: _with_span_examples(rows, settings.span_examples, job.seed)
        for direction, rows in real.items()
    }
    examples = sum(map(len, train.values())) - sum(map(len, job.train.values()))
    related = job.related.keys() & train.keys() if train.keys() - job.related.keys() else set()
    mixture = Mixture(
        train,
        engine,
        temperature=settings.temperature,
        synthetic=job.synthetic,
        synthetic_ratio=settings.synthetic_ratio,
        auxiliary_tasks=auxiliary_tasks,
        related=related,
    )
    parameters = engine.model.num_parameters(only_trainable=True)
    vocabulary = len(engine.model.get_input_embeddings().weight)
    logger.info(
        "%s parameters, %s tokens in the vocabulary; sampling %s%s.",
        f"{parameters:,}",
        f"{vocabulary:,}",
        ", ".join(
            f"{name} {share:.0%}" for name, share in zip(mixture.names, mixture.probabilities(), strict=True)
        ),
        ", but less of the related pairs if time is short" if related and job.budget != Budget() else "",
    )
    progress, final_state = fit.fit(
        engine,
        mixture,
        settings,
        budget=job.budget,
        rate=job.rate,
        seed=job.seed,
        score_dev=partial(_score_dev, job, engine),
        time_scoring=partial(_scoring_seconds, job, engine),
        folder=job.checkpoints,
        log_folder=job.logs,
        set_up_seconds=time.perf_counter() - job.started,
        continues=job.continues,
    )
    shares = mixture.probabilities(Schedule(settings, job.budget, progress).expected_tokens())
    counts = ("steps", "tokens", "seconds", "passes", "best_step", "curve")
    record = {
        "pairs": mixture.pair_count - examples,
        **({"joined_pairs": triangulated} if job.related else {}),
        "too_long": mixture.too_long,
        "sampling": dict(zip(mixture.names, shares.tolist(), strict=True)),
        "parameters": parameters,
        "vocabulary": vocabulary,
        **{name: getattr(progress, name) for name in counts},
        "still_improving": job.budget != Budget()
        and progress.has_improved_since(LAST_STRETCH * progress.steps),
    }
    return Fitted(record, engine.save, final_state.save)


def _with_triangulated_pairs(direction: Direction, job: Job) -> Dataset:
    rows = job.train[direction]
    if not (triangulated := triangulated_pairs(direction, rows, job.related)):
        return rows
    logger.info(
        "%s gains %s pairs, triangulated through a related language.", direction, f"{len(triangulated):,}"
    )
    sources, targets = zip(*triangulated, strict=True)
    return Dataset.from_dict(
        {"source": [*rows["source"][:], *sources], "target": [*rows["target"][:], *targets]}
    )


def _with_span_examples(rows: Dataset, share: float, seed: int) -> Dataset:
    if not share:
        return rows
    sources, targets = rows["source"][:], rows["target"][:]
    for source, target in span_examples(sources, targets, share, seed):
        sources.append(source)
        targets.append(target)
    return Dataset.from_dict({"source": sources, "target": targets})


def _unmap(model: nn.Module) -> None:
    """Loaded weights are views of their file, which Windows and NFS could then not delete."""
    for tensor in (*model.parameters(), *model.buffers()):
        tensor.data = tensor.data.clone()


def _scoring_seconds(job: Job, engine: TransformersEngine) -> float:
    """What the stage's share of the run's final scoring will take, judged from a few sentences."""
    direction = (job.watch or list(job.train))[0]
    rows = job.dev.get(direction) or job.train[direction]
    count = min(TIMED_SENTENCES, len(rows), math.ceil(job.budget.scored / 8))
    sources = [rows[index * len(rows) // count]["source"] for index in range(count)]
    translator, started = Translator({direction: [Hop(engine, direction)]}), time.perf_counter()
    translator.translate(sources, to=direction.target)
    speed_up = CTRANSLATE2_SPEED_UP if job.settings.scoring_engine == "ctranslate2" else 1
    return (time.perf_counter() - started) * job.budget.scored / count / speed_up


def _score_dev(job: Job, engine: TransformersEngine) -> tuple[float | None, DevScores]:
    metric = job.settings.metric_for_best_model
    scores: DevScores = {}
    for direction, rows in job.dev.items():
        sources, references = rows["source"][:], rows["target"][:]
        measured = vars(engine.likelihood(sources, references, direction))
        if measured["loss"] is None:
            continue
        figures = scores[str(direction)] = {
            name: measured[name] for name in ("loss", "perplexity", "bits_per_character", "accuracy")
        }
        if metric not in figures:
            translator = Translator({direction: [Hop(engine, direction)]})
            drafts = translator.draft(sources, to=direction.target, beams=1)
            is_its_own = fallback_share(drafts) <= MOSTLY
            figures[metric] = (
                score([draft.text for draft in drafts], references)[metric] if is_its_own else 0.0
            )
    watched = [scores[str(direction)][metric] for direction in job.watch if str(direction) in scores]
    if not watched:
        return None, scores
    return (-1 if metric == "loss" else 1) * fmean(watched), scores
