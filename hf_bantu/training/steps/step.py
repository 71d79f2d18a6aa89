"""A training step, whose update is the same for any number of processes or pieces."""

import logging
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from accelerate.utils import AutocastKwargs
from accelerate.utils.memory import should_reduce_batch_size as is_out_of_memory
from torch import Tensor

from hf_bantu.batch import Batch, Sentences
from hf_bantu.errors import RunError
from hf_bantu.training.learner import Learner
from hf_bantu.training.schedule import Schedule
from hf_bantu.training.steps.lanes import LANES, Lanes
from hf_bantu.training.steps.operations import lane_generator, smoothed_loss

logger = logging.getLogger(__name__)


class Step(ABC):
    updates = False  # the weights too, which leaves Trainer no gradients to clip or apply
    accelerator: Any  # the trainer's, which sets it

    def __init__(self, learner: Learner, schedule: Schedule, seed: int) -> None:
        self.learner, self.schedule, self.seed = learner, schedule, seed
        self.settings = schedule.settings
        self.pieces = self.settings.gradient_accumulation_steps

    def __call__(self, sources: Sentences, targets: Sentences) -> Tensor:
        """Learn from this process's share of a batch, and give the whole batch's mean loss."""
        own = slice(self.accelerator.process_index, None, self.accelerator.num_processes)
        # Each part's loss is divided by these, so that the pieces and the processes add up to one mean.
        tokens = sum(map(len, targets))
        while True:
            try:
                return self.finish(self.backward(sources[own], targets[own], tokens))
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            if self.pieces >= len(sources[own]):
                raise RunError(
                    "One sentence pair does not fit in memory. Use a smaller --size, or free some."
                )
            self.forget()
            self.pieces *= 2
            logger.warning("Out of memory: a batch now runs in %d pieces, for the same update.", self.pieces)

    @abstractmethod
    def backward(self, sources: Sentences, targets: Sentences, tokens: int) -> Tensor: ...

    def finish(self, loss: Tensor) -> Tensor:
        """Add up the gradients and the losses of all processes."""
        if self.accelerator.num_processes == 1:
            return loss
        weights = [weight for weight in self.learner.model.parameters() if weight.requires_grad]
        gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        flat = self.accelerator.reduce(torch.cat([tensor.flatten() for tensor in (*gradients, loss)]), "sum")
        for weight, summed in zip(
            weights, flat[:-1].split([weight.numel() for weight in weights]), strict=True
        ):
            weight.grad = summed.view_as(weight)
        return flat[-1]

    def forget(self) -> None:
        """Drop what a failed `backward` left."""
        self.learner.model.zero_grad()

    def seeds(self) -> list[int]:
        """One for each lane. They follow from the step, so that resuming needs no stored random state."""
        entropy = [self.seed, self.schedule.progress.steps, self.accelerator.process_index]
        return np.random.SeedSequence(entropy).generate_state(LANES).tolist()

    def close(self) -> None:  # noqa: B027
        """Give back what the step held."""


class PlainStep(Step):
    """The pieces of a batch, one after another."""

    def backward(self, sources: Sentences, targets: Sentences, tokens: int) -> Tensor:
        torch.manual_seed(self.seeds()[0])
        pieces = [slice(first, None, self.pieces) for first in range(min(self.pieces, len(sources)))]
        losses = [self.learn(sources[rows], targets[rows], tokens) for rows in pieces]
        return sum(losses, torch.zeros((), device=self.accelerator.device))

    def learn(
        self, sources: Sentences, targets: Sentences, tokens: int, autocast: AutocastKwargs | None = None
    ) -> Tensor:
        batch = Batch.of(sources, targets, self.accelerator.device)
        with self.accelerator.autocast(autocast):
            logits, expected = self.learner.predict(batch, self.schedule.dropout())
        loss = smoothed_loss(logits, expected, self.settings.label_smoothing_factor) / tokens
        self.accelerator.backward(loss)
        return loss.detach()


class LaneStep(PlainStep):
    """The two halves of a batch side by side, on a CPU."""

    def __init__(self, learner: Learner, schedule: Schedule, seed: int) -> None:
        super().__init__(learner, schedule, seed)
        self.lanes = Lanes()

    def backward(self, sources: Sentences, targets: Sentences, tokens: int) -> Tensor:
        if self.pieces > 1 or len(sources) < LANES:
            return super().backward(sources, targets, tokens)
        seeds = self.seeds()

        def learn_in_lane(lane: int) -> Tensor:
            lane_generator.set(torch.Generator().manual_seed(seeds[lane]))
            uncached = AutocastKwargs(cache_enabled=False)  # cached bf16 weights would join the lanes' graphs
            return self.learn(sources[lane::LANES], targets[lane::LANES], tokens, uncached)

        return sum(self.lanes.run(learn_in_lane), torch.zeros(()))

    def close(self) -> None:
        self.lanes.close()
