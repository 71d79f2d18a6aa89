"""The Transformer's own settings, and its sizes."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator
from pydantic import NonNegativeFloat as NonNegative
from pydantic import PositiveFloat as Positive
from pydantic import PositiveInt as Count

from hf_bantu.models.lora import LoraSettings
from hf_bantu.settings import Settings, Share, VocabularySize


class Architecture(BaseModel):
    """The part of the settings that goes to `MarianConfig`."""

    d_model: Count = 256
    encoder_layers: Count = 6
    decoder_layers: Count = 6
    encoder_attention_heads: Count = 8
    decoder_attention_heads: Count = 8
    encoder_ffn_dim: Count = 1024
    decoder_ffn_dim: Count = 1024
    activation_function: Literal["relu", "gelu", "swish"] = "relu"
    max_position_embeddings: Annotated[int, Field(ge=16)] = 512
    init_std: Positive = 0.02
    attention_dropout: Share = 0.0
    activation_dropout: Share = 0.0

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.encoder_attention_heads != self.decoder_attention_heads:
            raise ValueError("set encoder_attention_heads and decoder_attention_heads alike, as export needs")
        if self.d_model % self.encoder_attention_heads:
            raise ValueError(
                f"d_model must be a multiple of the {self.encoder_attention_heads} attention heads"
            )
        return self


class MarianSettings(Architecture, LoraSettings, Settings):
    vocab_size: VocabularySize = 8000
    reverse_ratio: NonNegative = 0.0
    denoising_ratio: NonNegative = 0.0


def _architecture(width: int, heads: int, encoder_layers: int, decoder_layers: int) -> dict[str, int]:
    return {
        "d_model": width,
        "encoder_layers": encoder_layers,
        "decoder_layers": decoder_layers,
        "encoder_attention_heads": heads,
        "decoder_attention_heads": heads,
        "encoder_ffn_dim": 4 * width,
        "decoder_ffn_dim": 4 * width,
    }


SIZES: dict[str, dict[str, Any]] = {
    "thesis": {**_architecture(256, 8, 6, 6), "vocab_size": 8000, "weight_decay": 0.3},
    "small": {**_architecture(128, 4, 3, 2), "vocab_size": 4000, "weight_decay": 0.3},
    "tiny": {**_architecture(32, 2, 1, 1), "vocab_size": 500, "bf16": False},
}
