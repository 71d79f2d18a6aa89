"""`Seq2SeqTrainer` over token batches, with a step that is the same on any number of processes."""

import logging
import math
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import AutocastKwargs
from accelerate.utils.memory import should_reduce_batch_size as is_out_of_memory
from transformers import Seq2SeqTrainer

from hf_bantu.errors import RunError
from hf_bantu.files import writing
from hf_bantu.training.checkpoints import Weights, commit_checkpoint
from hf_bantu.training.lanes import LANES, Lanes
from hf_bantu.training.learner import Learner, Sentences
from hf_bantu.training.machine import agreed
from hf_bantu.training.mixture import Mixture
from hf_bantu.training.operations import lane_generator, smoothed_loss
from hf_bantu.training.schedule import Schedule

logger = logging.getLogger(__name__)

DevScores = dict[str, dict[str, float]]
ScoreDev = Callable[[], tuple[float | None, DevScores]]
"""The figure that picks the best checkpoint (higher is better) and figures by direction."""


class MixtureTrainer(Seq2SeqTrainer):
    model: Any
    optimizer: Any

    def __init__(
        self,
        *,
        learner: Learner,
        lanes: Lanes,
        mixture: Mixture,
        schedule: Schedule,
        score_dev: ScoreDev,
        best: Weights,
        folder: Path,
        **trainer: Any,
    ) -> None:
        super().__init__(model=learner.model, train_dataset=mixture.dataset, **trainer)
        self.mixture, self.schedule, self.score_dev = mixture, schedule, score_dev
        self.learner, self.lanes, self.best, self.folder = learner, lanes, best, folder
        self.settings, self.progress = schedule.settings, schedule.progress
        self.pieces = self.settings.gradient_accumulation_steps

    def get_train_dataloader(self) -> Iterator[dict[str, Sentences]]:  # type: ignore[override]
        """Every process sees each step's whole batch, and takes its own rows in `training_step`."""
        sentences = (self.settings.per_device_train_batch_size or 0) * self.args.world_size * self.pieces
        tokens = self.settings.batch_tokens * self.pieces
        batches = self.mixture.batches(
            seed=self.args.seed, tokens=tokens, sentences=sentences, admitted=self.schedule.admitted
        )
        return (self.mixture.dataset[rows.tolist()] for rows in islice(batches, self.progress.steps, None))

    def get_resumed_dataloader(self, dataloader: Any, num_batches: int) -> Any:
        return dataloader  # it already starts after the steps taken

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        # A plain function, so that the scheduler does not pickle the schedule into checkpoints.
        self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda steps: self.schedule.rate_factor(steps)
        )
        return self.lr_scheduler

    def get_batch_samples(self, epoch_iterator: Iterator, num_batches: int, device: Any) -> tuple[list, int]:
        batch = next(epoch_iterator)
        return [batch], sum(map(len, batch["labels"]))

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # Trainer's estimate needs padded tensors

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> torch.Tensor:
        sources, targets = inputs["input_ids"], inputs["labels"]
        self.model.train()
        own = slice(self.args.process_index, None, self.args.world_size)
        loss = self._backward_within_memory(sources[own], targets[own], num_items_in_batch)
        if self.args.world_size > 1:
            loss = self._sum_across_processes(loss)
        self._require_finite(bool(loss.isfinite()))
        self.progress.tokens += sum(map(len, sources)) + num_items_in_batch
        self.progress.passes += len(sources) / len(self.mixture.dataset)
        return loss

    def _backward_within_memory(self, sources: Sentences, targets: Sentences, tokens: int) -> torch.Tensor:
        while True:
            try:
                return self._backward(sources, targets, tokens)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            if self.pieces >= len(sources):
                raise RunError(
                    "One sentence pair does not fit in memory. Use a smaller --size, or free memory."
                )
            self.model.zero_grad()
            self.pieces *= 2
            logger.warning(
                "Out of memory: each batch now runs in %d pieces, for the same update.", self.pieces
            )

    def _backward(self, sources: Sentences, targets: Sentences, tokens: int) -> torch.Tensor:
        # Seeded by the step, so that resuming needs no stored random state.
        sequence = np.random.SeedSequence([self.args.seed, self.progress.steps, self.args.process_index])
        seeds = sequence.generate_state(LANES).tolist()
        torch.manual_seed(seeds[0])

        def learn(rows: slice, autocast: AutocastKwargs | None = None) -> torch.Tensor:
            with self.accelerator.autocast(autocast):
                logits, expected = self.learner.predict(sources[rows], targets[rows], self.schedule.dropout())
            # Divided by the whole batch's tokens, so that the pieces and the processes add up to one mean.
            loss = smoothed_loss(logits, expected, self.settings.label_smoothing_factor) / tokens
            self.accelerator.backward(loss)
            return loss.detach()

        def learn_in_lane(lane: int) -> torch.Tensor:
            lane_generator.set(torch.Generator().manual_seed(seeds[lane]))
            # Cached bf16 weights would join the lanes' graphs.
            return learn(slice(lane, None, LANES), AutocastKwargs(cache_enabled=False))

        is_one_piece = self.pieces == 1 and len(sources) >= LANES
        if is_one_piece and self.learner.runs_in_lanes and self.lanes.suit(self.args.device):
            losses = self.lanes.run(learn_in_lane)
        else:
            losses = [learn(slice(row, None, self.pieces)) for row in range(min(self.pieces, len(sources)))]
        return sum(losses, torch.zeros((), device=self.args.device))

    def _sum_across_processes(self, loss: torch.Tensor) -> torch.Tensor:
        weights = [weight for weight in self.model.parameters() if weight.requires_grad]
        gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        flat = self.accelerator.reduce(torch.cat([each.flatten() for each in (*gradients, loss)]), "sum")
        for weight, summed in zip(weights, flat[:-1].split([each.numel() for each in weights]), strict=True):
            weight.grad = summed.view_as(weight)
        return flat[-1]

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        with self.accelerator.autocast():
            score, dev = agreed(self.score_dev())
        self._require_finite(all(math.isfinite(value) for each in dev.values() for value in each.values()))
        if self.progress.record(score, dev):
            self.best = {
                name: weight.detach().cpu().clone()
                for name, weight in self.model.named_parameters()
                if weight.requires_grad
            }
        metrics = {f"eval_{pair}_{name}": value for pair, each in dev.items() for name, value in each.items()}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        self._require_finite(all(weight.isfinite().all() for weight in self.model.parameters()))
        with writing(self.folder):
            super()._save_checkpoint(model, trial)
        if self.args.should_save:
            commit_checkpoint(self.folder, self.progress, self.best, keep=self.settings.save_total_limit)

    def _issue_warnings_after_load(self, load_result: Any) -> None:
        """A checkpoint holds tied weights once and no fixed positions, which Trainer would call missing."""

    def _save_rng_state(self, output_dir: str) -> None:
        """Each step seeds itself."""

    def _require_finite(self, is_finite: bool) -> None:
        if not is_finite:
            raise RunError(
                f"The loss or the weights are not finite after step {self.progress.steps}. Nothing was "
                f"overwritten: any checkpoint in {self.folder} is intact. Train into a new --output with a "
                f"learning_rate below {self.settings.learning_rate:g}."
            )
