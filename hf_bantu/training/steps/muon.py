"""Muon (Jordan et al. 2024) for the layers' matrices, and AdamW for the rest.

`torch.optim.Muon` always computes in bf16, which most CPUs only emulate, and takes one matrix at a time.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ITERATIONS = 5


class Muon(torch.optim.AdamW):
    def __init__(self, model: Any, *, weight_decay: float, bf16: bool, **adamw: Any) -> None:
        self.precision = torch.bfloat16 if bf16 else torch.float32
        groups: dict[str, list[Tensor]] = {"layers": [], "embeddings": [], "vectors": []}
        lookups = [module for module in model.modules() if isinstance(module, nn.Embedding)]
        tables = {table.weight for table in (*lookups, model.get_output_embeddings()) if table is not None}
        for weight in model.parameters():
            if weight.requires_grad:
                kind = "vectors" if weight.ndim == 1 else "embeddings" if weight in tables else "layers"
                groups[kind].append(weight)
        super().__init__(
            [
                {"params": groups["layers"], "weight_decay": weight_decay},
                {"params": groups["embeddings"], "weight_decay": weight_decay},
                {"params": groups["vectors"], "weight_decay": 0.0},
            ],
            # On a GPU, a fused optimiser would be handed the overflowed steps of fp16.
            # None lets torch take `foreach` there, which False would turn off too.
            fused=groups["layers"][0].is_cpu or None,
            **adamw,
        )

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[0]
        by_shape = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
        for shape, weights in by_shape.items():
            updates = orthogonalise(self._nesterov_gradients(weights).to(self.precision))
            # The scale gives updates the size of AdamW's, so that one learning rate serves both.
            updates = updates.float().contiguous().mul_(group["lr"] * 0.2 * max(shape) ** 0.5)
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(weights, updates.unbind())
            for weight in weights:
                weight.grad = None  # so AdamW passes over it
        return super().step(closure)

    def step_at(self, rate: Tensor) -> None:
        """A step that a CUDA graph can hold: it takes the rate from a tensor, and counts on the device."""
        own = [{name: group[name] for name in ("lr", "fused", "capturable")} for group in self.param_groups]
        for group in self.param_groups:
            group.update(lr=rate, fused=True, capturable=rate.is_cuda)
        for moments in self.state.values():
            moments["step"] = moments["step"].to(rate.device)
        try:
            self.step()
        finally:
            for group, values in zip(self.param_groups, own, strict=True):
                group.update(values)

    def _nesterov_gradients(self, weights: list[Any]) -> Tensor:
        for weight in weights:
            if not self.state[weight]:  # AdamW's loader needs a step
                self.state[weight].update(momentum=torch.zeros_like(weight), step=torch.zeros(()))
        gradients = [weight.grad for weight in weights]
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
        torch._foreach_lerp_(gradients, momenta, MOMENTUM)
        return torch.stack(gradients)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of each of [count, rows, columns] near 1."""
    _, rows, columns = matrices.shape
    if rows > columns:
        return orthogonalise(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    if columns >= 2 * rows and matrices.dtype == torch.float32:
        return _iterated_on_gram(matrices @ matrices.mT) @ matrices
    for _ in range(ITERATIONS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=a)
    return matrices


def _iterated_on_gram(gram: Tensor) -> Tensor:
    """The product of all the iterations' factors, from small square products alone. bf16 is too coarse."""
    a, b, c = NEWTON_SCHULZ

    def factor_for(gram: Tensor) -> Tensor:
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        return factor

    product = factor = factor_for(gram)
    for _ in range(ITERATIONS - 1):
        gram = factor @ gram @ factor
        factor = factor_for(gram)
        product = factor @ product
    return product
