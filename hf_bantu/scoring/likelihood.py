"""How well a model predicts references, without label smoothing and whatever the batch size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch.nn import functional
from transformers import MarianMTModel

from hf_bantu.models.packed import predict
from hf_bantu.tokenization import Vocabulary

BATCH_SENTENCES = 48


@dataclass(frozen=True)
class Likelihood:
    """The figures are None where every pair was longer than the model's positions."""

    loss: float | None = None
    perplexity: float | None = None
    bits_per_character: float | None = None
    accuracy: float | None = None
    too_long: int = 0


@torch.inference_mode()
def measure_likelihood(
    model: MarianMTModel,
    vocabulary: Vocabulary,
    sources: Sequence[str],
    references: Sequence[str],
    target: str,
) -> Likelihood:
    rows = zip(
        vocabulary.encode_sources(sources, target), vocabulary.encode(references), references, strict=True
    )
    fitting = [row for row in rows if max(len(row[0]), len(row[1])) <= model.config.max_position_embeddings]
    if not fitting:
        return Likelihood(too_long=len(sources))
    fitting.sort(key=lambda row: len(row[0]) + len(row[1]))
    nats = correct = tokens = characters = 0.0
    for start in range(0, len(fitting), BATCH_SENTENCES):
        source_ids, target_ids, texts = zip(*fitting[start : start + BATCH_SENTENCES], strict=True)
        logits, expected = predict(model.eval(), source_ids, target_ids)
        nats += functional.cross_entropy(logits.float(), expected, reduction="sum").item()
        correct += (logits.argmax(-1) == expected).sum().item()
        tokens += len(expected)
        characters += sum(map(len, texts))
    return Likelihood(
        loss=nats / tokens,
        perplexity=math.exp(min(nats / tokens, 700)),  # beyond that, a float overflows
        bits_per_character=nats / math.log(2) / max(characters, 1),
        accuracy=correct / tokens,
        too_long=len(sources) - len(fitting),
    )
