"""Make and open a stock `MarianMTModel`."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import nn
from transformers import MarianConfig, MarianMTModel

from hf_bantu.errors import RunError
from hf_bantu.tokenization import Vocabulary

SHALLOW = 2  # layers. Six that all copy drown the decoder's own input, and start more slowly.


def new_model(vocabulary: Vocabulary, **architecture: Any) -> MarianMTModel:
    config = MarianConfig(
        vocab_size=len(vocabulary),
        scale_embedding=True,
        **vocabulary.special_ids,
        **architecture,
    )
    model = MarianMTModel(config)
    with torch.no_grad():
        # Once scaled, the words start quieter than the positions, which attention has to learn first.
        embeddings = model.model.shared.weight.normal_(std=0.4 * config.d_model**-0.5)
        embeddings[vocabulary.pad_id] = 0
        for layer in model.model.decoder.layers if config.decoder_layers <= SHALLOW else ():
            _start_by_copying(layer.encoder_attn)
    return model


def _start_by_copying(attention: Any) -> None:
    """Look at the source near the same position, and pass on what is there (Trockman and Kolter 2023).

    From random weights, attention takes hundreds of steps to get so far.
    """
    attention.k_proj.weight.copy_(nn.init.orthogonal_(attention.q_proj.weight))
    attention.out_proj.weight.copy_(nn.init.orthogonal_(attention.v_proj.weight).T)


def open_model(folder: Path) -> MarianMTModel:
    try:
        # On a GPU, transformers would otherwise fetch compiled layers from the Hub and run them.
        model = MarianMTModel.from_pretrained(folder, local_files_only=True, use_kernels=False)
    except (OSError, SafetensorError) as error:
        raise RunError(f"Cannot open the model in {folder}: {error}. Restore it from a copy.") from error
    # Loading unfreezes the positions, but they are never saved.
    model.model.encoder.embed_positions.requires_grad_(False)
    model.model.decoder.embed_positions.requires_grad_(False)
    return model
