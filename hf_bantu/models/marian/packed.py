"""Marian's forward pass, over sentences that lie end to end in one [tokens, width] matrix.

It reads the weights of a stock `MarianMTModel` and gives the same logits.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import MarianMTModel

from hf_bantu.batch import Batch
from hf_bantu.models.marian.layouts import Packed, SharedRows
from hf_bantu.training.steps.operations import compiled_if, dropout

TENSOR_CORE_ROWS = 8  # a GPU's fast products need sizes that are multiples of this

Layout = TypeVar("Layout", Packed, SharedRows)


def predict(model: MarianMTModel, batch: Batch, rate: float = 0.0) -> tuple[Tensor, Tensor]:
    """The logits [target tokens, vocabulary], and the ids that they should predict. `rate` is dropout's."""
    target = Packed(batch.target)
    states = _decode(model, Packed(batch.source), target, rate)
    if torch.is_autocast_enabled("cpu"):  # bf16 needs the rounded count of tokens
        return logits_of(model, states)[target.real], target.ids[target.real]
    # Cutting the logits instead would copy their whole gradient.
    return logits_of(model, states[target.real]), target.ids[target.real]


def predict_slots(model: MarianMTModel, batch: Batch, rate: Tensor, compiled: bool = False) -> Tensor:
    source, target = (SharedRows(side, model.lm_head.weight.dtype) for side in batch)
    return logits_of(model, _decode(model, source, target, rate, compiled))


def encode(
    model: MarianMTModel, source: Layout, rate: float | Tensor = 0.0, compiled: bool = False
) -> Tensor:
    memory = dropout(embed(model.model.encoder, source.ids, source.positions), rate)
    mask = source.mask_over(source, is_causal=False)
    for layer in model.model.encoder.layers:
        memory = compiled_if(compiled, _encoder_layer)(layer, memory, source, mask, rate)
    return memory


def _decode(
    model: MarianMTModel, source: Layout, target: Layout, rate: float | Tensor, compiled: bool = False
) -> Tensor:
    memory, decoder = encode(model, source, rate, compiled), model.model.decoder
    masks = target.mask_over(target, is_causal=True), target.mask_over(source, is_causal=False)
    previous_ids = target.ids.roll(1).masked_fill(target.positions == 0, model.config.decoder_start_token_id)
    states = dropout(embed(decoder, previous_ids, target.positions), rate)
    for layer in decoder.layers:
        states = compiled_if(compiled, _decoder_layer)(layer, states, target, memory, source, masks, rate)
    return states


def _encoder_layer(
    layer: Any, states: Tensor, layout: Layout, mask: Tensor | None, rate: float | Tensor
) -> Tensor:
    attended = _attend(layer.self_attn, states, layout, states, layout, mask)
    states = layer.self_attn_layer_norm(states + dropout(attended, rate))
    return layer.final_layer_norm(states + dropout(feed_forward(layer, states), rate))


def _decoder_layer(
    layer: Any,
    states: Tensor,
    layout: Layout,
    memory: Tensor,
    memory_layout: Layout,
    masks: tuple[Tensor | None, Tensor | None],
    rate: float | Tensor,
) -> Tensor:
    own_mask, memory_mask = masks
    attended = _attend(layer.self_attn, states, layout, states, layout, own_mask)
    states = layer.self_attn_layer_norm(states + dropout(attended, rate))
    attended = _attend(layer.encoder_attn, states, layout, memory, memory_layout, memory_mask)
    states = layer.encoder_attn_layer_norm(states + dropout(attended, rate))
    return layer.final_layer_norm(states + dropout(feed_forward(layer, states), rate))


def embed(stack: Any, ids: Tensor, positions: Tensor | int) -> Tensor:
    return stack.embed_tokens(ids) * stack.embed_scale + stack.embed_positions.weight[positions]


def logits_of(model: MarianMTModel, states: Tensor) -> Tensor:
    if hasattr(model, "token_rows"):  # under LoRA, a hook on the layer adds the rows that train
        return model.lm_head(states) + model.final_logits_bias[0]
    weight, bias = model.lm_head.weight, model.final_logits_bias[0]
    if not (states.is_cuda and torch.is_grad_enabled()):
        return functional.linear(states, weight, bias)
    extra = -len(bias) % TENSOR_CORE_ROWS
    padded = functional.linear(
        states, functional.pad(weight, (0, 0, 0, extra)), functional.pad(bias, (0, extra))
    )
    return padded[:, : len(bias)]


def by_head(states: Tensor, layout: Layout, heads: int, *layers: Any) -> list[Tensor]:
    """[tokens, width] -> through each layer, [rows, heads, columns, width / heads]"""
    padded = layout.spread(_side_by_side(states, layers))
    return [part.transpose(1, 2) for part in padded.unflatten(2, (len(layers), heads, -1)).unbind(2)]


def _attend(
    attention: Any, states: Tensor, layout: Layout, memory: Tensor, memory_layout: Layout, mask: Tensor | None
) -> Tensor:
    """Without a mask, attention is causal."""
    heads, rate = attention.num_heads, attention.dropout if attention.training else 0.0
    query, key, value = attention.q_proj, attention.k_proj, attention.v_proj
    if memory is states:
        queries, keys, values = by_head(states, layout, heads, query, key, value)
    else:
        [queries] = by_head(states, layout, heads, query)
        keys, values = by_head(memory, memory_layout, heads, key, value)
    with torch.autocast("cpu", enabled=False):
        attended = functional.scaled_dot_product_attention(
            queries, keys, values, attn_mask=mask, is_causal=mask is None, dropout_p=rate
        )
    return attention.out_proj(layout.gather(attended.transpose(1, 2)))


def _side_by_side(states: Tensor, layers: Sequence[Any]) -> Tensor:
    """The layers' outputs from one product, unless LoRA has wrapped them."""
    if any(type(layer) is not nn.Linear for layer in layers):
        return torch.cat([layer(states) for layer in layers], 1)
    weight, bias = (torch.cat([getattr(layer, name) for layer in layers]) for name in ("weight", "bias"))
    return functional.linear(states, weight, bias)


def feed_forward(layer: Any, states: Tensor) -> Tensor:
    hidden = layer.activation_fn(layer.fc1(states))
    return layer.fc2(dropout(hidden, layer.activation_dropout if layer.training else 0.0))
