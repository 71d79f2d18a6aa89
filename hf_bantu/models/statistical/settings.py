"""The statistical system's own settings."""

from typing import Annotated

from pydantic import Field, NonNegativeInt
from pydantic import PositiveInt as Count

from hf_bantu.settings import CommonSettings


class StatisticalSettings(CommonSettings):
    source_vocab_size: Count | None = None  # by the amount of text
    target_vocab_size: Count | None = None
    max_phrase_length: Annotated[int, Field(ge=1, le=10)] = 5
    ngram_order: Annotated[int, Field(ge=2, le=10)] = 5
    distortion_limit: NonNegativeInt = 5
    tuning_rounds: NonNegativeInt = 10
    learn_numbers: bool = True
    max_pairs: Count | None = 500_000  # building takes memory in proportion, and must fit a laptop
    num_beams: Count = 10
