"""Keep the clock, tell Trainer when to evaluate, save and stop, and show the progress."""

import logging
import sys
import time
from collections.abc import Callable
from typing import Any

from tqdm.auto import tqdm
from transformers import TrainerCallback, TrainerControl, TrainerState

from hf_bantu.training.forecast import in_words
from hf_bantu.training.machine import agreed
from hf_bantu.training.schedule import Schedule

logger = logging.getLogger(__name__)

TIMED_AT, MOST_KEPT = 0.4, 0.45  # shares of a stage's time


class FollowSchedule(TrainerCallback):
    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self.progress = schedule, schedule.progress
        self.saved_at = self.progress.elapsed
        self.stage_started = self.step_started = 0.0

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self.step_started = time.perf_counter()
        self.stage_started = self.step_started - self.progress.elapsed

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        now, progress = time.perf_counter(), self.progress
        progress.steps = state.global_step
        progress.seconds, progress.elapsed = agreed(
            (progress.seconds + now - self.step_started, now - self.stage_started)
        )
        self.step_started = now
        every = self.schedule.settings.save_steps
        overdue = progress.elapsed - self.saved_at >= 60 * self.schedule.settings.save_minutes
        control.should_save = progress.steps % every == 0 if every else overdue
        control.should_evaluate = self.schedule.is_evaluation_due()

    def on_evaluate(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        self.progress.evaluation_seconds = agreed(time.perf_counter() - self.step_started)
        self.schedule.note_a_stall()
        if self.schedule.is_over():
            # No checkpoint of the last step: Trainer would resume from it with one step more.
            control.should_training_stop, control.should_save = True, False
        self.step_started = time.perf_counter()

    def on_save(self, *_: Any, **__: Any) -> None:
        self.step_started = time.perf_counter()
        # From the end of saving, or a drive that is slower than the interval would save at every step.
        self.saved_at = agreed(self.step_started - self.stage_started)


class KeepTimeForScoring(TrainerCallback):
    """Once the model has begun to translate, time that, and end the stage so much sooner."""

    def __init__(self, schedule: Schedule, time_scoring: Callable[[], float]) -> None:
        self.schedule, self.progress, self.time_scoring = schedule, schedule.progress, time_scoring

    def on_step_end(self, *_: Any, **__: Any) -> None:
        budget, progress = self.schedule.budget, self.progress
        if not (budget.seconds and budget.scored) or progress.scoring_seconds is not None:
            return
        if not TIMED_AT <= (self.schedule.spent() or 0) < 1:
            return
        started = time.perf_counter()
        needed = agreed(self.time_scoring()) + progress.evaluation_seconds  # the last one follows the clock
        progress.seconds -= agreed(time.perf_counter() - started)  # or it would count as part of a step
        progress.scoring_seconds = min(needed, MOST_KEPT * (budget.seconds - progress.set_up))
        if needed - progress.scoring_seconds > max(0.1 * budget.seconds, 10):
            logger.warning(
                "Translating the test set will take the run about %s past --minutes. A smaller --size or "
                "--test, or --set scoring_engine=ctranslate2, would save time.",
                in_words(needed - progress.scoring_seconds),
            )


class Forecast(TrainerCallback):
    """Say how long a stage without a budget will take: roughly at first, and closely once dev has stalled."""

    def __init__(self, schedule: Schedule, likely_tokens: float) -> None:
        self.schedule, self.likely_tokens = schedule, likely_tokens
        self.has_guessed = self.has_told_the_end = False

    def on_step_end(self, *_: Any, **__: Any) -> None:
        progress, last_step = self.schedule.progress, self.schedule.last_step
        if last_step and not self.has_told_the_end:
            self.has_told_the_end = True
            logger.info(
                "The cool-down has begun: the rate falls to its end at step %d, in about %s.",
                last_step,
                in_words((last_step - progress.steps) * progress.seconds / progress.steps),
            )
        elif last_step or (progress.steps < 40 and progress.seconds < 20):
            return
        elif progress.tokens > self.likely_tokens:  # also at once, in a stage resumed past its guess
            self.has_guessed, self.likely_tokens = True, 2 * progress.tokens
            logger.info(
                "Dev is still improving, so this stage may take another %s, or more.",
                in_words(progress.seconds),
            )
        elif not self.has_guessed:
            self.has_guessed = True
            logger.info(
                "With no budget, this stage is likely to take about %s, at a rough guess. "
                "Give --minutes for a shorter run.",
                in_words(progress.seconds * self.likely_tokens / progress.tokens),
            )


class ShowProgress(TrainerCallback):
    """A bar with the time left, and a line for each dev evaluation."""

    def __init__(self, schedule: Schedule, *, quiet: bool) -> None:
        self.schedule, self.progress = schedule, schedule.progress
        self.loss = ""
        has_budget = schedule.spent() is not None
        self.bar = tqdm(
            total=1.0,
            initial=schedule.spent() or 0,
            bar_format="{percentage:3.0f}%|{bar}| {remaining} left, {desc}"
            if has_budget
            else "{elapsed}, {desc}",
            mininterval=0.5 if sys.stderr.isatty() else 30,
            miniters=0,
            smoothing=0,
            leave=False,
            disable=quiet,
        )

    def on_step_end(self, *_: Any, **__: Any) -> None:
        spent, status = self.schedule.spent(), f"step {self.progress.steps:,}{self.loss}"
        if spent is None:
            status += ", until dev stops improving"
        elif self.progress.stalled_step:
            status += f", cooling down, {spent:.0%} done"
        self.bar.set_description_str(status, refresh=False)
        self.bar.update((spent or 0) - self.bar.n)

    def on_log(self, *_: Any, logs: dict[str, float], **__: Any) -> None:  # type: ignore[override]
        if "loss" in logs:
            self.loss = f", loss {logs['loss']:.2f}"

    def on_evaluate(self, *_: Any, **__: Any) -> None:
        figures = "; ".join(
            f"{direction} loss {figures['loss']:.3f}, accuracy {figures['accuracy']:.1%}"
            for direction, figures in self.progress.curve[-1]["dev"].items()
        )
        best = " (best)" if self.progress.best_step == self.progress.steps else ""
        self.bar.clear()
        logger.info("Step %d, dev: %s%s", self.progress.steps, figures or "none given", best)
