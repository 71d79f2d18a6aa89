"""Dropout and the loss, as torch defines them but cheaper."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# A lane's own generator. From a shared one, which lane drew what would depend on timing.
lane_generator: ContextVar[torch.Generator | None] = ContextVar("lane_generator", default=None)


@cache
def compiled_if(is_compiled: bool, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """One layer's function serves all layers, and compiles much sooner than a whole model."""
    return torch.compile(function, dynamic=False) if is_compiled else function


def dropout(states: Tensor, rate: float | Tensor) -> Tensor:
    if isinstance(rate, Tensor):  # torch's own would fix the rate in a captured graph
        scale = (1 / (1 - rate)).to(states.dtype)
        return states * torch.where(torch.rand_like(states, dtype=torch.float32) >= rate, scale, 0)
    if rate == 0 or not states.is_cpu:
        return functional.dropout(states, rate) if rate else states
    # The CPU's generator is serial and slow, so each 64-bit draw decides four elements.
    draws = torch.empty(states.numel() // 4 + 1, dtype=torch.int64)
    draws.random_(-(2**63), None, generator=lane_generator.get())
    noise = draws.view(torch.int16)[: states.numel()].view(states.shape).float()
    return states * noise.ge_(rate * 2**16 - 2**15).div_(1 - rate)


def smoothed_loss(logits: Tensor, expected: Tensor, smoothing: float) -> Tensor:
    """Cross-entropy with label smoothing, summed over [tokens, vocabulary]."""
    return _SmoothedLoss.apply(logits, expected, smoothing)


class _SmoothedLoss(torch.autograd.Function):
    """The gradient is softmax less the smoothed labels, made in place of the softmax."""

    @staticmethod
    def forward(context: Any, logits: Tensor, expected: Tensor, smoothing: float) -> Tensor:
        log_probs = logits.log_softmax(-1, dtype=torch.float32)
        right, spread = (
            (torch.arange(len(log_probs), device=log_probs.device), expected),
            smoothing / log_probs.shape[1],
        )
        loss = -(1 - smoothing) * log_probs[right].sum() - spread * log_probs.sum()
        gradient = log_probs.exp_().sub_(spread)
        gradient[right] -= 1 - smoothing
        context.gradient = gradient
        return loss

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor, None, None]:
        return context.gradient.mul_(outer), None, None
