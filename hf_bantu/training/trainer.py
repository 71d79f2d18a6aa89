"""`Seq2SeqTrainer` over a mixture's batches. It overrides public methods only."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import torch
from transformers import Seq2SeqTrainer

from hf_bantu.batch import Sentences
from hf_bantu.training.checkpoints import Checkpoints
from hf_bantu.training.data.mixture import Mixture
from hf_bantu.training.machine import agreed
from hf_bantu.training.steps.step import Step

DevScores = dict[str, dict[str, float]]
ScoreDev = Callable[[], tuple[float | None, DevScores]]
"""The figure that picks the best checkpoint (higher is better) and figures by direction."""


class MixtureTrainer(Seq2SeqTrainer):
    model: Any
    optimizer: Any

    def __init__(
        self, *, step: Step, mixture: Mixture, score_dev: ScoreDev, checkpoints: Checkpoints, **trainer: Any
    ) -> None:
        super().__init__(model=step.learner.model, train_dataset=mixture.dataset, **trainer)
        self.step, self.mixture, self.score_dev, self.checkpoints = step, mixture, score_dev, checkpoints
        self.schedule, self.settings, self.progress = step.schedule, step.settings, step.schedule.progress
        step.accelerator = self.accelerator

    def get_train_dataloader(self) -> Iterator[tuple[Sentences, Sentences]]:  # type: ignore[override]
        """Every process sees each step's whole batch, and the step takes its own rows."""
        pieces = self.settings.gradient_accumulation_steps
        batches = self.mixture.batches(
            seed=self.args.seed,
            tokens=self.settings.batch_tokens * pieces,
            sentences=(self.settings.per_device_train_batch_size or 0) * self.args.world_size * pieces,
            share_in_use=self.schedule.share_in_use,
            expected_tokens=self.schedule.expected_tokens,
        )
        return map(self.mixture.pairs, islice(batches, self.progress.steps, None))

    def get_resumed_dataloader(self, dataloader: Any, num_batches: int) -> Any:
        return dataloader  # it already starts after the steps taken

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        # A plain function, so that the scheduler does not pickle the schedule into checkpoints.
        self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda steps: self.schedule.rate_factor(steps)
        )
        return self.lr_scheduler

    def get_batch_samples(self, epoch_iterator: Iterator, num_batches: int, device: Any) -> tuple[list, None]:
        return [next(epoch_iterator)], None

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # Trainer's estimate needs padded tensors

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> torch.Tensor:
        sources, targets = inputs
        if not self.model.training:
            self.model.train()
        loss = self.step(sources, targets)
        self.progress.tokens += sum(map(len, sources)) + sum(map(len, targets))
        self.progress.passes += len(sources) / self.mixture.rows_a_pass
        return loss

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        self.checkpoints.require_finite(all(math.isfinite(logs[name]) for name in logs if "loss" in name))
        if self.step.updates:
            logs.pop("grad_norm", None)  # Trainer saw no gradients
        super().log(logs, start_time)

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        self.checkpoints.require_finite_weights(self.model)
        with self.accelerator.autocast():
            score, dev = agreed(self.score_dev())
        metrics = {
            f"eval_{pair}_{name}": value for pair, figures in dev.items() for name, value in figures.items()
        }
        self.log(dict(metrics))
        if self.progress.record(score, dev):
            self.checkpoints.keep_best(self.model)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics
