"""Train one stage, from its last checkpoint if it has one, and leave the best weights in the model."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from safetensors import SafetensorError
from torch import nn
from transformers import PrinterCallback, Seq2SeqTrainer, Seq2SeqTrainingArguments
from transformers.integrations import get_reporting_integration_callbacks

from hf_bantu.errors import SettingsError
from hf_bantu.settings import Settings, TrainerSettings
from hf_bantu.system.files import writing
from hf_bantu.training.callbacks import FollowSchedule, Forecast, KeepTimeForScoring, ShowProgress
from hf_bantu.training.checkpoints import STAGING, Checkpoints
from hf_bantu.training.data.mixture import Mixture
from hf_bantu.training.final_state import FinalState, moments_of
from hf_bantu.training.forecast import likely_tokens
from hf_bantu.training.learner import FixedShapeLearner, Learner
from hf_bantu.training.progress import Progress
from hf_bantu.training.schedule import Budget, Schedule
from hf_bantu.training.steps.graph_step import GraphStep
from hf_bantu.training.steps.lanes import has_lanes
from hf_bantu.training.steps.muon import Muon
from hf_bantu.training.steps.step import LaneStep, PlainStep, Step
from hf_bantu.training.trainer import MixtureTrainer, ScoreDev

logger = logging.getLogger(__name__)

NO_LIMIT = 10**9


def fit(
    learner: Learner,
    mixture: Mixture,
    settings: Settings,
    *,
    budget: Budget,
    rate: tuple[float, float],
    seed: int,
    score_dev: ScoreDev,
    time_scoring: Callable[[], float],
    folder: Path,
    log_folder: Path,
    set_up_seconds: float,
    continues: Path | None,
) -> tuple[Progress, FinalState]:
    earlier = FinalState.read(continues) if continues else FinalState()
    seed = (seed + 7919 * earlier.steps) % 2**32  # so that the pairs come in a fresh order
    # Set-up is paid from the budget, but never leaves less than a fifth of it.
    set_up = min(set_up_seconds, 0.8 * (budget.seconds or NO_LIMIT))
    start = Progress(
        elapsed=set_up, set_up=set_up, earlier_steps=earlier.steps, earlier_passes=earlier.passes
    )
    checkpoints = Checkpoints(folder, settings, start)
    progress = checkpoints.progress
    schedule = Schedule(settings, budget, progress, rate)
    arguments = _arguments(settings, seed=seed, folder=folder / STAGING, steps=budget.steps)
    model = learner.model.to(arguments.device)
    muon = _muon(model, settings) if settings.optim == "muon" else None
    step = _choose_step(learner, schedule, muon, arguments)
    if step.updates:  # it has its own precision and clipping
        on_its_own = settings.model_copy(update={"fp16": False, "max_grad_norm": 0})
        arguments = _arguments(on_its_own, seed=seed, folder=folder / STAGING, steps=budget.steps)
    trainer = MixtureTrainer(
        step=step,
        mixture=mixture,
        score_dev=score_dev,
        checkpoints=checkpoints,
        args=arguments,
        optimizers=(muon, None),
        callbacks=[checkpoints, FollowSchedule(schedule), KeepTimeForScoring(schedule, time_scoring)],
    )
    trainer.remove_callback(PrinterCallback)  # it writes to stdout
    for tracker in trainer.callback_handler.callbacks:
        if getattr(tracker, "logging_dir", "") is None:  # TensorBoard would write among the checkpoints
            tracker.logging_dir = str(log_folder)
    if trainer.accelerator.scaler is None:
        checkpoints.forget_loss_scale()
    if checkpoints.resumed:
        logger.info("Resuming from step %d.", progress.steps)
    elif earlier.optim == settings.optim:
        earlier.restore(trainer.create_optimizer(), model)
    if budget == Budget():
        trainer.add_callback(
            Forecast(
                schedule, likely_tokens(mixture.lengths.mean() * mixture.rows_a_pass, settings.batch_tokens)
            )
        )
    shown = ShowProgress(schedule, quiet=settings.disable_tqdm or arguments.process_index > 0)
    trainer.add_callback(shown)
    with shown.bar, closing(step), _explained(trainer, folder):
        trainer.train(resume_from_checkpoint=str(checkpoints.resumed) if checkpoints.resumed else None)
    model.load_state_dict(checkpoints.best, strict=False)  # tied weights are held once
    # LoRA's adapters are merged away, and the next training starts new ones.
    moments = {} if hasattr(model, "peft_config") else moments_of(trainer.optimizer, model)
    steps, passes = progress.earlier_steps + progress.steps, progress.earlier_passes + progress.passes
    return progress, FinalState(steps, passes, settings.optim, moments)


def check_settings(settings: Settings, folder: Path) -> None:
    """Refuse an optimiser, tracker or precision that transformers does not offer here."""
    try:
        arguments = _arguments(settings, seed=0, folder=folder, steps=None)
        Seq2SeqTrainer.get_optimizer_cls_and_kwargs(arguments)
        for tracker in get_reporting_integration_callbacks(settings.report_to):
            tracker()
    except (ValueError, ImportError, RuntimeError) as error:
        raise SettingsError(f"transformers refuses these settings: {error}") from None


def _choose_step(
    learner: Learner, schedule: Schedule, muon: Muon | None, arguments: Seq2SeqTrainingArguments
) -> Step:
    if schedule.settings.cuda_graph:
        if muon and isinstance(learner, FixedShapeLearner) and arguments.world_size == 1:
            return GraphStep(learner, schedule, arguments.seed, muon)
        logger.warning("cuda_graph needs our Transformer, Muon and one process, so it is not used.")
    if schedule.settings.torch_compile:
        logger.warning("torch_compile is a part of the step of cuda_graph=true, so it is not used.")
    kind = LaneStep if has_lanes(arguments.device) and learner.runs_in_lanes else PlainStep
    return kind(learner, schedule, arguments.seed)


@contextmanager
def _explained(trainer: Seq2SeqTrainer, folder: Path) -> Iterator[None]:
    """Name a failure to write a checkpoint as that, and keep a false alarm about reading one quiet."""

    def is_news(record: logging.LogRecord) -> bool:
        # A checkpoint holds tied weights once and no fixed positions, which Trainer calls missing.
        return "missing keys" not in record.getMessage()

    trainers_logger = logging.getLogger("transformers.trainer")
    trainers_logger.addFilter(is_news)
    try:
        yield
    except (OSError, SafetensorError, RuntimeError):
        if trainer.control.should_save and not trainer.control.should_evaluate:
            with writing(folder):
                raise
        raise
    finally:
        trainers_logger.removeFilter(is_news)


def _arguments(settings: Settings, *, seed: int, folder: Path, steps: int | None) -> Seq2SeqTrainingArguments:
    return Seq2SeqTrainingArguments(
        output_dir=str(folder),
        seed=seed,
        max_steps=steps or NO_LIMIT,
        optim="adamw_torch" if settings.optim == "muon" else settings.optim,
        save_strategy="no",  # FollowSchedule decides
        logging_nan_inf_filter=False,  # it would wait for the device at every step
        disable_tqdm=True,
        use_cpu=settings.use_cpu,
        **settings.part(TrainerSettings),
    )


def _muon(model: nn.Module, settings: Settings) -> Muon:
    return Muon(
        model,
        lr=settings.learning_rate,
        weight_decay=settings.weight_decay,
        betas=(settings.adam_beta1, settings.adam_beta2),
        eps=settings.adam_epsilon,
        bf16=settings.bf16,
    )
