"""Make, save and open a stock `MarianMTModel`."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import GenerationConfig, MarianConfig, MarianMTModel

from hf_bantu.errors import RunError
from hf_bantu.tokenization import Vocabulary


def new_model(vocabulary: Vocabulary, **architecture: Any) -> MarianMTModel:
    config = MarianConfig(
        vocab_size=len(vocabulary),
        scale_embedding=True,
        **_special_ids(vocabulary),
        **architecture,
    )
    model = MarianMTModel(config)
    with torch.no_grad():
        # Once scaled, the words start quieter than the positions, which attention has to learn first.
        embeddings = model.model.shared.weight.normal_(std=0.4 * config.d_model**-0.5)
        embeddings[vocabulary.pad_id] = 0
    return model


def open_model(folder: Path) -> MarianMTModel:
    try:
        model = MarianMTModel.from_pretrained(folder, local_files_only=True)
    except (OSError, SafetensorError) as error:
        raise RunError(f"Cannot open the model in {folder}: {error}. Restore it from a copy.") from error
    # Loading unfreezes the positions, but they are never saved.
    model.model.encoder.embed_positions.requires_grad_(False)
    model.model.decoder.embed_positions.requires_grad_(False)
    return model


def hold_pad_at_zero(model: MarianMTModel) -> None:
    """CTranslate2 starts decoding from a zero vector, but the tied output layer would train that row."""

    def clear(embeddings: torch.Tensor) -> None:
        assert embeddings.grad is not None
        embeddings.grad[model.config.pad_token_id] = 0

    model.model.shared.weight.register_post_accumulate_grad_hook(clear)


def set_decoding(model: MarianMTModel, vocabulary: Vocabulary, *, beams: int, length_penalty: float) -> None:
    model.generation_config = GenerationConfig(
        max_length=model.config.max_position_embeddings,
        suppress_tokens=vocabulary.control_ids,
        num_beams=beams,
        **({"length_penalty": length_penalty} if beams > 1 else {}),
        **_special_ids(vocabulary),
    )


def save_model(model: MarianMTModel, vocabulary: Vocabulary, folder: Path) -> None:
    model.config.use_cache = True  # Trainer turns it off
    model.save_pretrained(folder)
    vocabulary.save(folder)


def _special_ids(vocabulary: Vocabulary) -> dict[str, Any]:
    return {
        "pad_token_id": vocabulary.pad_id,
        "decoder_start_token_id": vocabulary.pad_id,
        "eos_token_id": vocabulary.eos_id,
        "forced_eos_token_id": vocabulary.eos_id,
    }
