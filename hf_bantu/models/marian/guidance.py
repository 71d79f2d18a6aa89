"""Draw a beam search towards another system's translation of each sentence."""

import torch
from torch import Tensor
from torch.nn import functional
from transformers import LogitsProcessor

from hf_bantu.batch import Sentences, Side

ORDER = 4  # the longest n-gram that counts


class Guidance(LogitsProcessor):
    """A token costs `strength` for each n-gram that it ends and the draft lacks."""

    def __init__(self, drafts: Sentences, strength: float, start_id: int, device: torch.device) -> None:
        self.strength, self.start_id = strength, start_id
        padded = self._after_starts(Side.of(drafts).to(device).filled(start_id))
        self.ngrams = padded.unfold(1, ORDER, 1)[:, None]  # [sentences, 1, draft tokens, ORDER]

    def __call__(self, ids: Tensor, log_probs: Tensor) -> Tensor:
        """`ids` are [sentences * beams, tokens so far], and `log_probs` [sentences * beams, vocabulary]."""
        recent = self._after_starts(ids)[:, 1 - ORDER :].view(len(self.ngrams), -1, 1, ORDER - 1)
        # How many of a beam's last tokens come just before each token of the draft.
        shared = (self.ngrams[..., :-1] == recent).flip(-1).cumprod(-1).sum(-1)
        tokens = self.ngrams[..., -1].expand_as(shared)
        found = torch.zeros_like(log_probs).scatter_reduce_(
            1, tokens.flatten(0, 1), shared.flatten(0, 1).to(log_probs.dtype) + 1, "amax"
        )
        return log_probs + self.strength * (found - ORDER)

    def keep(self, sentences: Tensor) -> None:
        self.ngrams = self.ngrams[sentences]

    def _after_starts(self, ids: Tensor) -> Tensor:
        return functional.pad(ids, (ORDER - 1, 0), value=self.start_id)
