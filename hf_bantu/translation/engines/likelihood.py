"""How well a model predicts references, without label smoothing and whatever the batch size."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from hf_bantu.batch import Batch
from hf_bantu.translation.engines.engine import Likelihood

BATCH_SENTENCES = 48
BATCH_LOGITS = 2**28  # a gigabyte, which only a pretrained model's vocabulary reaches


@torch.inference_mode()
def measure_likelihood(
    model: Any,
    predict: Callable[[Batch], tuple[Tensor, Tensor]],
    rows: Sequence[tuple[list[int], list[int], str]],
    positions: int,
) -> Likelihood:
    """Each row has a source's ids, its reference's ids, and that reference."""
    fitting = [row for row in rows if max(len(row[0]), len(row[1])) <= positions]
    if not fitting:
        return Likelihood(too_long=len(rows))
    fitting.sort(key=lambda row: len(row[0]) + len(row[1]))
    model.eval()
    nats = correct = tokens = characters = 0.0
    largest = max(len(row[1]) for row in fitting) * len(model.get_input_embeddings().weight)
    size = max(1, min(BATCH_SENTENCES, BATCH_LOGITS // largest))
    for start in range(0, len(fitting), size):
        source_ids, target_ids, texts = zip(*fitting[start : start + size], strict=True)
        logits, expected = predict(Batch.of(source_ids, target_ids, model.device))
        nats += functional.cross_entropy(logits.float(), expected, reduction="sum").item()
        correct += (logits.argmax(-1) == expected).sum().item()
        tokens += len(expected)
        characters += sum(map(len, texts))
    return Likelihood(
        loss=nats / tokens,
        perplexity=math.exp(min(nats / tokens, 700)),  # beyond that, a float overflows
        bits_per_character=nats / math.log(2) / max(characters, 1),
        accuracy=correct / tokens,
        too_long=len(rows) - len(fitting),
    )


def mean_log_probabilities(
    model: Any, inputs: Mapping[str, Tensor], outputs: Tensor, eos_id: int
) -> list[float]:
    """Of each row of `outputs`, up to and with its first </s>."""
    is_end = outputs == eos_id
    is_counted = is_end.cumsum(1) - is_end.long() == 0
    size = max(1, BATCH_LOGITS // (outputs.shape[1] * len(model.get_input_embeddings().weight)))
    means = []
    for start in range(0, len(outputs), size):
        rows = slice(start, start + size)
        labels = outputs[rows].contiguous()
        batch = {name: tensor[rows] for name, tensor in inputs.items()}
        logits = model(**batch, labels=labels, use_cache=False).logits
        nats = functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none")
        totals = nats.view_as(labels).where(is_counted[rows], 0).sum(1)
        means += (-totals / is_counted[rows].sum(1)).tolist()
    return means
