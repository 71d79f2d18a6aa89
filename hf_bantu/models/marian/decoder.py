"""Marian's decoder, one token at a time, for the beams of some sentences.

A sentence's beams attend to the same source, and to one shared list of all that any of them has written.
Each beam's mask picks out its own past, so choosing beams moves no keys or values.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import MarianMTModel

from hf_bantu.batch import Sentences, Side
from hf_bantu.models.marian.layouts import Packed
from hf_bantu.models.marian.packed import by_head, embed, encode, feed_forward, logits_of

ROOM_TOKENS = 8  # making room copies all that is written, so it is made for several tokens at once

Memory = list[Tensor]
"""Keys and values, each [sentences, heads, tokens, width / heads]."""


class Decoder:
    def __init__(self, model: MarianMTModel, sources: Sentences, beams: int) -> None:
        self.model, self.layers, self.position = model, model.model.decoder.layers, 0
        source = Packed(Side.of(sources).to(model.device))
        memory = encode(model, source)
        self.source = [
            [
                part.contiguous()
                for part in by_head(memory, source, attention.num_heads, attention.k_proj, attention.v_proj)
            ]
            for attention in (layer.encoder_attn for layer in self.layers)
        ]
        self.source_mask = source.key_mask
        self.written = [[part[:, :, :0] for part in parts] for parts in self.source]
        self.itself = torch.eye(beams, dtype=torch.bool, device=model.device)
        self.past = self.itself.new_zeros(len(sources), beams, 0)

    def read(self, ids: Tensor) -> Tensor:
        """Each beam's last token [sentences, beams] -> the logits of its next."""
        self.past = torch.cat([self.past, self.itself.expand(len(ids), -1, -1)], 2)
        states = embed(self.model.model.decoder, ids, self.position)
        for layer, written, source in zip(self.layers, self.written, self.source, strict=True):
            memory = self._write(written, _own_memory(layer, states))
            states = self._layer(layer, states, memory, self.past[:, None], source)
        self.position += 1
        return logits_of(self.model, states)

    def read_tree(self, ids: Tensor, positions: Tensor, past: Tensor) -> Tensor:
        """Many tokens of one sentence at once. `past` [tokens, tokens] says which of them each follows."""
        states = embed(self.model.model.decoder, ids, positions)[None]
        for layer, source in zip(self.layers, self.source, strict=True):
            states = self._layer(layer, states, _own_memory(layer, states), past, source)
        return logits_of(self.model, states[0])

    def _layer(self, layer: Any, states: Tensor, memory: Memory, past: Tensor, source: Memory) -> Tensor:
        states = layer.self_attn_layer_norm(states + _attend(layer.self_attn, states, memory, past))
        attended = _attend(layer.encoder_attn, states, source, self.source_mask)
        states = layer.encoder_attn_layer_norm(states + attended)
        return layer.final_layer_norm(states + feed_forward(layer, states))

    def _write(self, written: Memory, new: Memory) -> Memory:
        """Add the newest keys and values, and return all that are in use."""
        _, beams, used = self.past.shape
        if used > written[0].shape[2]:
            written[:] = [functional.pad(part, (0, 0, 0, ROOM_TOKENS * beams)) for part in written]
        for part, newest in zip(written, new, strict=True):
            part[:, :, used - beams : used] = newest
        return [part[:, :, :used] for part in written]

    def continue_from(self, parents: Tensor) -> None:
        """Each beam takes over the past of one of its sentence's beams."""
        self.past = self.past.take_along_dim(parents[..., None], 1)

    def keep(self, sentences: Tensor) -> None:
        self.past, self.source_mask = self.past[sentences], self.source_mask[sentences]
        for parts in (*self.written, *self.source):
            parts[:] = [part.index_select(0, sentences) for part in parts]


def _own_memory(layer: Any, states: Tensor) -> Memory:
    own = layer.self_attn
    return [_split_heads(own, own.k_proj(states)), _split_heads(own, own.v_proj(states))]


def _split_heads(attention: Any, projected: Tensor) -> Tensor:
    if projected.is_cpu:  # as in training, attention runs in fp32 there
        projected = projected.float()
    return projected.unflatten(2, (attention.num_heads, -1)).transpose(1, 2)


def _attend(attention: Any, states: Tensor, memory: Memory, mask: Tensor) -> Tensor:
    queries, (keys, values) = _split_heads(attention, attention.q_proj(states)), memory
    with torch.autocast("cpu", enabled=False):
        # For so few queries, this is faster than `scaled_dot_product_attention`.
        scores = (queries * attention.scaling @ keys.mT).add_(torch.where(mask, 0.0, -torch.inf))
        attended = scores.softmax(-1) @ values
    return attention.out_proj(attended.transpose(1, 2).flatten(2))
