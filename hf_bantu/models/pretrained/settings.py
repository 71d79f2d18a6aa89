"""The settings of fine-tuning, where they differ from those of training a new model."""

from pydantic import NonNegativeFloat as NonNegative
from pydantic import PositiveFloat as Positive

from hf_bantu.models.lora import LoraSettings
from hf_bantu.settings import Settings, Share

# With NLLB's vocabulary, each target token's logits take a megabyte.
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1000, 3000


class PretrainedSettings(LoraSettings, Settings):
    optim: str = "adamw_torch_fused"
    weight_decay: NonNegative = 0.01
    dropout: Share = 0.1
    short_first: bool = False
    length_penalty: float = 1.0
    lora_alpha: Positive = 128  # so large that the same learning rate suits LoRA and full fine-tuning
