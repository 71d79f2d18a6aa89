"""Read the source: one vector for the whole of it, and an annotation of each token for attention."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from hf_bantu.models.recurrent.cell import CELLS
from hf_bantu.models.recurrent.config import RecurrentConfig
from hf_bantu.models.recurrent.product import Product, full_precision
from hf_bantu.training.steps.operations import dropout


@dataclass
class Source(ModelOutput):
    """`generate` repeats each of these for every beam. A model has only those that it needs."""

    summary: Tensor  # [rows, hidden_size]
    is_real: Any = None  # [rows, columns]
    annotations: Any = None  # [rows, columns, d_model]
    additive_keys: Any = None  # [rows, columns, d_model / 2]


class Layer(nn.Module):
    """[directions, steps, rows, width] in and out. The directions take their steps together."""

    def __init__(self, config: RecurrentConfig, input_width: int) -> None:
        super().__init__()
        self.cell, directions = CELLS[config.cell], range(2 if config.bidirectional else 1)
        self.width = config.hidden_size // len(directions)
        gates = self.cell.gates * self.width
        self.from_input = nn.ModuleList(nn.Linear(input_width, gates) for _ in directions)
        self.from_state: Any = nn.ModuleList(nn.Linear(self.width, gates, bias=False) for _ in directions)

    def forward(self, inputs: list[Tensor]) -> Tensor:
        driven = torch.stack([linear(gate) for linear, gate in zip(self.from_input, inputs, strict=True)], 1)
        matrices = torch.stack([linear.weight for linear in self.from_state]).mT
        recurrent = Product(matrices, matrices.new_zeros(()).expand(driven.shape))
        state, outputs = (matrices.new_zeros(*driven.shape[1:3], self.width),) * self.cell.parts, []
        with full_precision(driven):
            for step in driven.float():
                state = self.cell.step(step, recurrent(state[0]), state)
                outputs.append(state[0])
        return torch.stack(outputs, 1)


class Encoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__()
        self.config = config
        self.embeddings = nn.Embedding(config.vocab_size, config.d_model)
        widths = [config.d_model, *[config.hidden_size] * (config.encoder_layers - 1)]
        self.layers = nn.ModuleList(Layer(config, width) for width in widths)
        if config.attention != "none":
            self.annotate = nn.Linear(config.hidden_size, config.d_model)
            self.norm = nn.LayerNorm(config.d_model)
        if config.attention == "additive":
            self.key = nn.Linear(config.d_model, config.d_model // 2)

    def embed(self, ids: Tensor) -> Tensor:
        return self.drop(self.embeddings(ids) * self.config.d_model**0.5)

    def drop(self, states: Tensor) -> Tensor:
        return dropout(states, self.config.dropout if self.training else 0.0)

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **_: Any) -> Source:
        is_real = input_ids.ne(self.config.pad_token_id) if attention_mask is None else attention_mask.bool()
        if not is_real[:, 0].all():
            raise ValueError("Every source must begin with a real token. Pad on the right.")
        rows, columns = (torch.arange(size, device=input_ids.device) for size in input_ids.shape)
        last = is_real.sum(1) - 1
        # Each sentence backwards, with its padding still after it, where it reaches no real token.
        mirrored = ((last - columns[:, None]) % len(columns) * len(rows) + rows).flatten()

        def mirror(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirrored).view(states.shape)

        states = embedded = self.embed(input_ids.T)  # [columns, rows, width]
        for layer in self.layers:
            read = layer([states, mirror(states)] if self.config.bidirectional else [states]).unbind()
            states = self.drop(torch.cat([read[0], *map(mirror, read[1:])], -1))
        summary = self.drop(torch.cat([state[last, rows] for state in read], -1))
        if self.config.attention == "none":
            return Source(summary)
        # With the token itself in its annotation, attending to the right place pays from the first step.
        annotations = self.norm(self.annotate(states) + embedded).transpose(0, 1).contiguous()
        keys = self.key(annotations).float() if self.config.attention == "additive" else None
        return Source(summary, is_real, annotations, keys)
