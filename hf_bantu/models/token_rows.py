"""Train a few tokens' embeddings while the rest of the table is frozen.

peft's trainable tokens copy the whole table in every pass, which is a gigabyte in NLLB.
"""

from typing import Any

import torch
from torch import Tensor, nn

from hf_bantu.models.token_tables import token_tables


class TokenRows(nn.Module):
    """What is added to those rows, wherever the model reads them."""

    ids: Tensor

    def __init__(self, model: Any, ids: list[int]) -> None:
        super().__init__()
        table, head = model.get_input_embeddings(), model.get_output_embeddings()
        self.register_buffer("ids", torch.tensor(ids), persistent=False)
        self.is_tied = head.weight is table.weight
        # Each is [tokens, width]. An output layer that is not tied has rows of its own.
        self.changes = nn.ParameterList(
            torch.zeros(len(ids), table.embedding_dim) for _ in range(1 if self.is_tied else 2)
        )
        self.hooks = [table.register_forward_hook(self._embed) for table in token_tables(model)]
        self.hooks.append(head.register_forward_hook(self._project))

    def _embed(self, table: Any, inputs: tuple[Tensor], embedded: Tensor) -> Tensor:
        chosen = (inputs[0][..., None] == self.ids).to(embedded.dtype)
        return embedded + getattr(table, "embed_scale", 1.0) * (chosen @ self.changes[0])

    def _project(self, head: Any, inputs: tuple[Tensor], logits: Tensor) -> Tensor:
        return logits.index_add(-1, self.ids, (inputs[0] @ self.changes[-1].T).to(logits.dtype))

    @torch.no_grad()
    def merge(self, model: Any) -> None:
        for hook in self.hooks:
            hook.remove()
        for weight in {table.weight for table in token_tables(model)}:
            weight[self.ids] += self.changes[0]
        if not self.is_tied:
            model.get_output_embeddings().weight[self.ids] += self.changes[1]
