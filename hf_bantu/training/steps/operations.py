"""Dropout and the loss, as torch defines them but cheaper."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# Logits that the loss takes at once: what a CPU's cache holds, and enough to keep a GPU busy.
CPU_BLOCK, GPU_BLOCK = 2**19, 2**26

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
    """A block of rows at a time, so that only the gradient is as large as the logits."""

    @staticmethod
    def forward(context: Any, logits: Tensor, expected: Tensor, smoothing: float) -> Tensor:
        # fp16 would round small gradients to zero before the loss's scale reaches them.
        dtype = torch.float32 if logits.dtype == torch.float16 else logits.dtype
        context.gradient = torch.empty_like(logits, dtype=dtype)
        rows = max(1, (CPU_BLOCK if logits.is_cpu else GPU_BLOCK) // logits.shape[1])
        blocks = zip(logits.split(rows), expected.split(rows), context.gradient.split(rows), strict=True)
        return torch.stack([_block_loss(*block, smoothing) for block in blocks]).sum()

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor, None, None]:
        return context.gradient.mul_(outer), None, None


def _block_loss(logits: Tensor, expected: Tensor, gradient: Tensor, smoothing: float) -> Tensor:
    """It also fills `gradient`, with the softmax less the smoothed labels."""
    right, spread = (torch.arange(len(logits), device=logits.device), expected), smoothing / logits.shape[1]
    probs = logits.softmax(-1, dtype=torch.float32)
    log_sums = logits.amax(1) - probs.amax(1).log()  # logsumexp, without a second pass of exp
    loss = log_sums - (1 - smoothing) * logits[right].float() - spread * logits.sum(1, dtype=torch.float32)
    probs[right] -= 1 - smoothing
    torch.sub(probs, spread, out=gradient)
    return loss.sum()
