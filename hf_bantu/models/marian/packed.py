"""Marian's forward pass over real tokens only.

It reads the weights of a stock `MarianMTModel` and gives the same logits. Sentences lie end to end in one
[tokens, width] matrix, and are spread into padded rows only for attention itself.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import MarianMTModel

from hf_bantu.training.learner import Sentences
from hf_bantu.training.operations import dropout

TOKENS_ROUNDED_TO = 32


class Packed:
    """The ids of some sentences, end to end, and where each would lie in a padded batch."""

    def __init__(self, sentences: Sentences, device: torch.device) -> None:
        lengths = np.array([len(sentence) for sentence in sentences])
        is_real = np.arange(lengths.max()) < lengths[:, None]
        self.rows, self.columns = is_real.shape
        ids = np.fromiter(chain.from_iterable(sentences), np.int64)
        self.real = slice(len(ids))
        # A CPU compiles and keeps a bf16 kernel for each new shape, so a few unused tokens round the count.
        unused = (0, -len(ids) % TOKENS_ROUNDED_TO)
        self.ids = torch.from_numpy(np.pad(ids, unused)).to(device)
        self.slots = torch.from_numpy(np.pad(np.flatnonzero(is_real), unused)).to(device)
        self.token_in_slot = torch.from_numpy(is_real.cumsum() - 1).to(device)  # padding repeats the last
        self.positions = self.slots % self.columns
        self.key_mask = torch.from_numpy(is_real[:, None, None, :]).to(device)

    def spread(self, states: Tensor, heads: int, *layers: Any) -> list[Tensor]:
        """[tokens, width] -> through each layer, [rows, heads, columns, width / heads]"""
        projected = _side_by_side(states, layers)
        if projected.is_cpu:  # attention's shapes are too many and too small for it to gain from bf16
            projected = projected.float()
        padded = projected.index_select(0, self.token_in_slot)
        parts = padded.view(self.rows, self.columns, len(layers), heads, -1).unbind(2)
        return [part.transpose(1, 2) for part in parts]

    def gather(self, padded: Tensor) -> Tensor:
        """[rows, heads, columns, width / heads] -> [tokens, width]"""
        return padded.transpose(1, 2).reshape(self.rows * self.columns, -1).index_select(0, self.slots)


def predict(
    model: MarianMTModel, sources: Sentences, targets: Sentences, rate: float = 0.0
) -> tuple[Tensor, Tensor]:
    """The logits [target tokens, vocabulary], and the ids that they should predict. `rate` is dropout's."""
    source, target = Packed(sources, model.device), Packed(targets, model.device)
    memory, decoder = encode(model, source, rate), model.model.decoder
    previous_ids = target.ids.roll(1).masked_fill(target.positions == 0, model.config.decoder_start_token_id)
    states = dropout(embed(decoder, previous_ids, target.positions), rate)
    for layer in decoder.layers:
        attended = _attend(layer.self_attn, states, target, states, target)
        states = layer.self_attn_layer_norm(states + dropout(attended, rate))
        attended = _attend(layer.encoder_attn, states, target, memory, source)
        states = layer.encoder_attn_layer_norm(states + dropout(attended, rate))
        states = layer.final_layer_norm(states + dropout(feed_forward(layer, states), rate))
    return logits_of(model, states)[target.real], target.ids[target.real]


def encode(model: MarianMTModel, source: Packed, rate: float = 0.0) -> Tensor:
    memory = dropout(embed(model.model.encoder, source.ids, source.positions), rate)
    for layer in model.model.encoder.layers:
        attended = _attend(layer.self_attn, memory, source, memory, source)
        memory = layer.self_attn_layer_norm(memory + dropout(attended, rate))
        memory = layer.final_layer_norm(memory + dropout(feed_forward(layer, memory), rate))
    return memory


def embed(stack: Any, ids: Tensor, positions: Tensor | int) -> Tensor:
    return stack.embed_tokens(ids) * stack.embed_scale + stack.embed_positions.weight[positions]


def logits_of(model: MarianMTModel, states: Tensor) -> Tensor:
    if hasattr(model, "token_rows"):  # under LoRA, a hook on the layer adds the rows that train
        return model.lm_head(states) + model.final_logits_bias[0]
    return functional.linear(states, model.lm_head.weight, model.final_logits_bias[0])


def _attend(attention: Any, states: Tensor, layout: Packed, memory: Tensor, memory_layout: Packed) -> Tensor:
    heads, rate = attention.num_heads, attention.dropout if attention.training else 0.0
    if memory is states:
        queries, keys, values = layout.spread(
            states, heads, attention.q_proj, attention.k_proj, attention.v_proj
        )
    else:
        [queries] = layout.spread(states, heads, attention.q_proj)
        keys, values = memory_layout.spread(memory, heads, attention.k_proj, attention.v_proj)
    # Padding follows the real tokens, so causal attention never reaches it.
    mask = None if attention.is_causal else memory_layout.key_mask
    with torch.autocast("cpu", enabled=False):
        attended = functional.scaled_dot_product_attention(
            queries, keys, values, attn_mask=mask, is_causal=attention.is_causal, dropout_p=rate
        )
    return attention.out_proj(layout.gather(attended))


def _side_by_side(states: Tensor, layers: Sequence[Any]) -> Tensor:
    """The layers' outputs from one product, unless LoRA has wrapped them."""
    if any(type(layer) is not nn.Linear for layer in layers):
        return torch.cat([layer(states) for layer in layers], 1)
    weight, bias = (torch.cat([getattr(layer, name) for layer in layers]) for name in ("weight", "bias"))
    return functional.linear(states, weight, bias)


def feed_forward(layer: Any, states: Tensor) -> Tensor:
    hidden = layer.activation_fn(layer.fc1(states))
    return layer.fc2(dropout(hidden, layer.activation_dropout if layer.training else 0.0))
