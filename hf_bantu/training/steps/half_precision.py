"""A forward pass in 16 bits, whose gradients reach the model's own weights in 32.

Autocast would convert each weight and each layer's input by itself, in hundreds of tiny kernels.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hf_bantu.batch import Batch
from hf_bantu.training.learner import FixedShapeLearner


def shaped_like(weights: Sequence[Tensor], flat: Tensor) -> list[Tensor]:
    """Views of `flat`, one for each weight."""
    parts = flat.split([weight.numel() for weight in weights])
    return [part.view_as(weight) for part, weight in zip(parts, weights, strict=True)]


class HalfPrecision(nn.Module):
    def __init__(self, learner: FixedShapeLearner, dtype: torch.dtype) -> None:
        super().__init__()
        self.model, self.forward, self.dtype = learner.model, learner.predict_slots, dtype
        tensors = dict([*self.named_parameters(), *self.named_buffers()])
        self.trained = {name: tensor for name, tensor in tensors.items() if tensor.requires_grad}
        self.frozen = {
            name: tensor.to(dtype)
            for name, tensor in tensors.items()
            if tensor.is_floating_point() and not tensor.requires_grad
        }

    def predict_slots(self, batch: Batch, dropout: Tensor, compiled: bool) -> Tensor:
        weights = list(self.trained.values())
        flat = torch.cat([weight.flatten() for weight in weights]).to(self.dtype)
        trained = dict(zip(self.trained, shaped_like(weights, flat), strict=True))
        return torch.func.functional_call(self, {**self.frozen, **trained}, (batch, dropout, compiled))
