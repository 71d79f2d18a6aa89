"""A model's embedding tables: rows for new tokens, started from tokens like them, and the pad row."""

import logging
from collections.abc import Collection, Mapping
from typing import Any

import torch

from hf_bantu.languages import kinship, language_name
from hf_bantu.languages.table import LANGUAGES

logger = logging.getLogger(__name__)


def closest_relative(language: str, known: Collection[str]) -> str | None:
    """The known language that a new one's tag starts from. The table lists the larger languages first."""
    relatives = [code for code in LANGUAGES if code in known and kinship(language, code)]
    relative = max(relatives, key=lambda code: kinship(language, code), default=None)
    start = f"that of {language_name(relative)}" if relative else "an average, as the model has no relative"
    logger.info("Adding a tag for %s, which starts from %s.", language_name(language), start)
    return relative


@torch.no_grad()
def fit_to_vocabulary(
    model: Any, old: Mapping[str, int], new: Mapping[str, int], seeds: Mapping[str, list[str]]
) -> None:
    """Each old token keeps its rows, wherever its id has moved. A new one gets the mean of its seeds'.

    `resize_token_embeddings` cannot move rows, and ties an output layer that was not tied, as mT5's is not.
    """
    size = max(model.config.vocab_size, max(new.values()) + 1)
    order = torch.arange(size).clamp(max=model.config.vocab_size - 1)
    kept = [token for token in new if token in old]
    order[[new[token] for token in kept]] = torch.tensor([old[token] for token in kept])

    def rearranged(rows: torch.Tensor) -> torch.Tensor:
        moved = rows[order]
        for token, like in seeds.items():
            moved[new[token]] = rows[[old[token] for token in like]].mean(0)
        return moved

    tables, head = token_tables(model), model.get_output_embeddings()
    for weight in {table.weight for table in (*tables, head)}:
        weight.data = rearranged(weight)
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias = rearranged(model.final_logits_bias[0])[None]
        model.config.decoder_vocab_size = size
    model.config.vocab_size = head.out_features = size
    tokens = {id_: token for token, id_ in old.items()}
    for name in ("pad_token_id", "decoder_start_token_id"):
        setattr(model.config, name, new[tokens[getattr(model.config, name)]])
    for table in tables:
        table.num_embeddings = size
        table.padding_idx = None if table.padding_idx is None else model.config.pad_token_id


def token_tables(model: Any) -> list[Any]:
    """The layers that look tokens up. Most models' share one weight."""
    stacks = model.get_encoder(), model.get_decoder()
    return list(dict.fromkeys([model.get_input_embeddings(), *(stack.embed_tokens for stack in stacks)]))


def hold_pad_at_zero(model: Any) -> None:
    """CTranslate2 starts decoding from a zero vector, but the tied output layer would train that row."""

    def clear(embeddings: torch.Tensor) -> None:
        assert embeddings.grad is not None
        embeddings.grad[model.config.pad_token_id].zero_()

    model.model.shared.weight.register_post_accumulate_grad_hook(clear)
