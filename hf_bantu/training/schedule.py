"""The learning rate, dropout and evaluations that follow from a stage's budget and progress."""

import math
from dataclasses import dataclass

from hf_bantu.settings import Settings
from hf_bantu.training.progress import Progress

EVALUATIONS_IN_BUDGET = 8
FEWEST_STEPS_BETWEEN_EVALUATIONS = 20
MOST_STEPS_BETWEEN_EVALUATIONS = 1000
# Waiting for a stall, evaluations grow further apart, since gains come ever more slowly.
STALL_STEPS, STALL_SHARE = 50, 0.12
TRAINING_TO_EVALUATING = 30  # the least ratio of their times, when the budget is time
PLATEAU_FACTOR = 0.6
COOL_DOWN = 0.5  # under warmup_stable_decay, the rate falls for this share of the time that it was held
FULL_RATE_STEPS = 500
FRESH_PASSES = 4  # after these, the text begins to be learnt by heart
# Training starts on this share of the text, and has it all by either limit or after the fresh passes.
SHORTEST_SHARE, SHORT_FIRST_BUDGET, SHORT_FIRST_STEPS = 0.12, 0.8, 1200


@dataclass(frozen=True)
class Budget:
    steps: int | None = None
    seconds: float | None = None
    scored: float = 0  # the test sentences whose final translation those seconds must pay for too


@dataclass(frozen=True)
class Schedule:
    settings: Settings
    budget: Budget
    progress: Progress
    rate: tuple[float, float] = (1.0, 0.0)

    def spent(self, steps: int | None = None) -> float | None:
        """The share of the budget that is used, if there is one. A stall sets one."""
        progress = self.progress
        steps = progress.steps if steps is None else steps
        if self.budget.steps:
            return steps / self.budget.steps
        if self.budget.seconds:
            return min(1.0, (progress.elapsed - progress.set_up) / (self._deadline() - progress.set_up))
        if progress.stalled_step and steps >= progress.stalled_step:
            return steps / (progress.stalled_step * (1 + COOL_DOWN))
        return None

    def expected_tokens(self) -> float:
        """Of the whole stage. Under a budget of time, by its speed so far."""
        if self.budget.steps:
            return self.budget.steps * self.settings.batch_tokens * self.settings.gradient_accumulation_steps
        if self.budget.seconds:
            return self.progress.tokens / (self.spent() or 1)
        return math.inf

    @property
    def last_step(self) -> int | None:
        """Of a stage without a budget, once dev has stalled."""
        stalled = self.progress.stalled_step
        return math.ceil(stalled * (1 + COOL_DOWN)) if stalled else None

    def _deadline(self) -> float:
        return (self.budget.seconds or math.inf) - (self.progress.scoring_seconds or 0)

    @property
    def waits_for_a_stall(self) -> bool:
        """Without a budget, the rate stays high until dev stops improving, and then falls to its end."""
        has_budget = self.budget.steps or self.budget.seconds
        return self.settings.lr_scheduler_type == "warmup_stable_decay" and not has_budget

    def note_a_stall(self) -> None:
        progress = self.progress
        if not self.waits_for_a_stall or progress.stalled_step:
            return
        if progress.steps >= (self.settings.latest_stall_step or math.inf) or self._has_stalled():
            progress.stalled_step = progress.steps

    def _has_stalled(self) -> bool:
        progress, patience = self.progress, self.settings.early_stopping_patience or 1
        if len(progress.curve) <= patience or progress.passes < FRESH_PASSES:  # until then, a pause is noise
            return False
        if progress.has_loss_fallen(patience):  # it is steadier than the score, which can pause by chance
            return False
        return not progress.has_improved_since(progress.curve[-1 - patience]["step"])

    def rate_factor(self, steps: int) -> float:
        """The share of the learning rate for the update that follows `steps` others."""
        spent, warmup = self.spent(steps) or 0.0, self.settings.warmup_steps
        if warmup == 0:
            warmed = 1.0
        elif warmup >= 1:
            warmed = (steps + 1) / warmup
        elif self.budget.steps:
            warmed = (steps + 1) / (warmup * self.budget.steps)
        else:
            warmed = self.progress.seconds / (warmup * (self.budget.seconds or 1))
        first, last = self.rate
        cooled = min(1.0, max(0.0, spent * (1 + COOL_DOWN) - 1) / COOL_DOWN)
        decayed = {
            "warmup_stable_decay": (first + (last - first) * cooled) * self._easing(steps),
            "linear": first + (last - first) * spent,
            "cosine": first + (last - first) * (1 - math.cos(math.pi * spent)) / 2,
            "constant": first,
            "inverse_sqrt": first / math.sqrt(max(warmed, 1)),
            "reduce_lr_on_plateau": first * PLATEAU_FACTOR**self.progress.plateaus,
        }
        return min(warmed, 1) * decayed[self.settings.lr_scheduler_type]

    def _easing(self, steps: int) -> float:
        """The full rate, held for long, is so noisy that dev stalls before the text is learnt."""
        if not self.waits_for_a_stall:
            return 1.0
        return max(1.0, steps / FULL_RATE_STEPS, self.progress.passes / FRESH_PASSES) ** -0.5

    def share_in_use(self, steps: int, passes: float) -> float:
        """The share of the text in use, shortest first: short sentences teach attention where to look."""
        if not self.settings.short_first:
            return 1.0
        spent = self.spent(steps) or 0.0
        grown = max(spent / SHORT_FIRST_BUDGET, steps / SHORT_FIRST_STEPS, passes / FRESH_PASSES)
        return SHORTEST_SHARE + (1 - SHORTEST_SHARE) * grown

    def dropout(self) -> float:
        """Fresh text needs none; "auto" then adds 0.1 each time that the passes double, up to 0.3."""
        if self.settings.dropout != "auto":
            return self.settings.dropout
        passes = self.progress.earlier_passes + self.progress.passes
        return min(0.3, 0.1 * math.log2(max(passes / FRESH_PASSES, 1)))

    def is_over(self) -> bool:
        patience = (not self.waits_for_a_stall and self.settings.early_stopping_patience) or math.inf
        return (self.spent() or 0) >= 1 or self.progress.evaluations_since_best >= patience

    def is_evaluation_due(self) -> bool:
        progress, spent = self.progress, self.spent()
        since = progress.steps - progress.evaluated_step
        if self.is_over():
            return True
        if self.settings.eval_steps:
            return since >= self.settings.eval_steps
        if since < FEWEST_STEPS_BETWEEN_EVALUATIONS:
            return False
        if self.budget.seconds and progress.curve:
            trained = progress.seconds - progress.curve[-1]["seconds"]
            left = self._deadline() - progress.elapsed  # until the last one, which is never left out
            if min(trained, left) < TRAINING_TO_EVALUATING * progress.evaluation_seconds:
                return False
        if self.waits_for_a_stall:
            return since >= max(STALL_STEPS, STALL_SHARE * progress.evaluated_step)
        if spent is not None:
            return spent * EVALUATIONS_IN_BUDGET >= len(progress.curve) + 1
        return progress.passes - progress.evaluated_passes >= 1 or since >= MOST_STEPS_BETWEEN_EVALUATIONS
