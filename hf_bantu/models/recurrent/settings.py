"""The recurrent models' own settings, and their sizes."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from pydantic import PositiveInt as Count

from hf_bantu.settings import Settings, VocabularySize


class Architecture(BaseModel):
    """The part of the settings that goes to `RecurrentConfig`."""

    cell: Literal["gru", "lstm"] = "gru"
    attention: Literal["none", "additive", "global", "local"] = "additive"
    attention_window: Count = 10
    input_feeding: bool = True
    position_bias: bool = True
    bidirectional: bool = True
    d_model: Annotated[int, Field(ge=2)] = 256
    hidden_size: Annotated[int, Field(ge=2, multiple_of=2)] = 512
    encoder_layers: Count = 1
    max_position_embeddings: Annotated[int, Field(ge=16)] = 512


class RecurrentSettings(Architecture, Settings):
    vocab_size: VocabularySize = 8000


SIZES: dict[str, dict[str, Any]] = {
    "thesis": {"d_model": 256, "hidden_size": 512, "vocab_size": 8000},
    "small": {"d_model": 128, "hidden_size": 128, "vocab_size": 4000},
    "tiny": {"d_model": 32, "hidden_size": 64, "vocab_size": 500, "bf16": False},
}
