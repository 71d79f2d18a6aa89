"""Two ways to hold a side's tokens as one [tokens, width] matrix, and to spread them out for attention."""

import torch
from torch import Tensor
from torch.nn import functional

from hf_bantu.batch import Side

TOKENS_ROUNDED_TO = 32


class Packed:
    """One sentence a row, of which only attention sees the padding."""

    def __init__(self, side: Side) -> None:
        self.rows, self.columns = side.ids.shape
        is_real = side.mask.flatten()
        slots = is_real.nonzero().squeeze(1)
        self.real = slice(len(slots))
        # A CPU compiles and keeps a bf16 kernel for each new shape, so a few unused tokens round the count.
        self.slots = functional.pad(slots, (0, -len(slots) % TOKENS_ROUNDED_TO))
        self.ids, self.positions = side.ids.flatten()[self.slots], side.positions.flatten()[self.slots]
        self.token_in_slot = is_real.cumsum(0) - 1  # padding repeats the last
        self.key_mask = side.mask[:, None, None, :]

    def spread(self, states: Tensor) -> Tensor:
        """[tokens, width] -> [rows, columns, width]"""
        if states.is_cpu:  # attention's shapes are too many and too small for it to gain from bf16
            states = states.float()
        return states.index_select(0, self.token_in_slot).view(self.rows, self.columns, -1)

    def gather(self, padded: Tensor) -> Tensor:
        return padded.reshape(self.rows * self.columns, -1).index_select(0, self.slots)

    def mask_over(self, keys: "Packed", *, is_causal: bool) -> Tensor | None:
        # Padding follows the real tokens, so causal attention never reaches it.
        return None if is_causal else keys.key_mask


class SharedRows:
    """Several sentences a row, and every slot computed, so that no shape depends on the text."""

    def __init__(self, side: Side, dtype: torch.dtype) -> None:
        self.numbers, self.ids, self.positions = side.numbers, side.ids.flatten(), side.positions.flatten()
        self.dtype = dtype

    def spread(self, states: Tensor) -> Tensor:
        return states.view(*self.numbers.shape, -1)

    def gather(self, padded: Tensor) -> Tensor:
        return padded.reshape(self.numbers.numel(), -1)

    def mask_over(self, keys: "SharedRows", *, is_causal: bool) -> Tensor:
        queries = self.numbers[:, None, :, None]
        # Filler may look anywhere: with nothing to attend to, it would be NaN.
        allowed = (queries == keys.numbers[:, None, None, :]) | (queries == 0)
        allowed = torch.tril(allowed) if is_causal else allowed
        # As scores to add, which each layer would otherwise make for itself.
        return torch.full_like(allowed, -torch.inf, dtype=self.dtype).masked_fill_(allowed, 0)
