"""How far a stage has come."""

from dataclasses import dataclass, field
from typing import Any

LAST_STRETCH = 0.8  # a stage was still improving if dev did so after this share of its steps
NOTABLE_GAIN = 0.01  # as a share of the dev score, or of the dev loss


@dataclass
class Progress:
    """All that a checkpoint must hold beside the weights and the optimiser."""

    steps: int = 0
    tokens: int = 0
    passes: float = 0.0  # over the stage's pairs
    seconds: float = 0.0  # in training steps alone
    elapsed: float = 0.0  # with set-up, evaluation and saving
    set_up: float = 0.0  # the part of that before the first step
    evaluated_step: int = 0
    evaluated_passes: float = 0.0
    evaluation_seconds: float = 0.0  # what the last one took
    best_step: int | None = None
    best_score: float | None = None
    evaluations_since_best: int = 0
    plateaus: int = 0
    scoring_seconds: float | None = None  # kept back from the budget, once that has been measured
    stalled_step: int | None = None  # where the rate began to fall, without a budget
    earlier_steps: int = 0  # of the training that this one continues
    earlier_passes: float = 0.0
    gains: list[tuple[int, float]] = field(default_factory=list)  # the step and score of each new best
    curve: list[dict[str, Any]] = field(default_factory=list)

    def record(self, score: float | None, dev: dict[str, dict[str, float]]) -> bool:
        """Note an evaluation, and say whether it is the best so far. Higher scores are better."""
        self.evaluated_step, self.evaluated_passes = self.steps, self.passes
        self.curve.append({"step": self.steps, "tokens": self.tokens, "seconds": self.seconds, "dev": dev})
        if score is None or self.best_score is None or score > self.best_score:
            self.best_step, self.best_score, self.evaluations_since_best = self.steps, score, 0
            if score is not None:
                self.gains.append((self.steps, score))
            return True
        self.evaluations_since_best += 1
        self.plateaus += 1
        return False

    def has_improved_since(self, earlier_step: float) -> bool:
        """Whether the best dev score has risen by more than noise."""
        before = [score for step, score in self.gains if step <= earlier_step]
        if not before:
            return bool(self.gains)
        return self.gains[-1][1] - before[-1] > NOTABLE_GAIN * abs(before[-1])

    def has_loss_fallen(self, evaluations: int) -> bool:
        """Whether the last evaluations have lowered every direction's dev loss by more than noise."""
        curves = [[point["dev"][name]["loss"] for point in self.curve] for name in self.curve[-1]["dev"]]
        falls = [min(losses) < (1 - NOTABLE_GAIN) * min(losses[:-evaluations]) for losses in curves]
        return bool(falls) and all(falls)
