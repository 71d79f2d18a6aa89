"""The settings that follow from the size, the amount of text, the budget and the device."""

import math
from typing import Any

from hf_bantu.errors import SettingsError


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
    "thesis": {**_architecture(256, 8, 6, 6), "vocab_size": 8000, "learning_rate": 2e-3},
    "small": {**_architecture(128, 4, 3, 2), "vocab_size": 4000, "learning_rate": 6e-3},
    "tiny": {**_architecture(32, 2, 1, 1), "vocab_size": 500, "learning_rate": 1e-2},
}
WITHOUT_BUDGET = {
    "lr_scheduler_type": "reduce_lr_on_plateau",
    "warmup_steps": 100,
    "early_stopping_patience": 3,
}
CPU_BATCH_TOKENS = 3000  # for twelve minutes
GPU_BATCH_TOKENS, GPU_BATCH_TOKENS_PER_GB = 16_000, 1000


def size_defaults(size: str) -> dict[str, Any]:
    if size not in SIZES:
        raise SettingsError(f"There is no size {size!r}. Choose from {', '.join(SIZES)}.")
    return SIZES[size]


def choose_defaults(
    size: str, *, characters: int, steps: int | None, minutes: float | None, gpu_gb: float | None
) -> dict[str, Any]:
    """`characters` counts both sides of all the training pairs."""
    defaults = size_defaults(size)
    # Little text cannot teach many subwords, nor fill many large batches.
    amount = math.sqrt(characters)
    return {
        **defaults,
        **({} if steps or minutes else WITHOUT_BUDGET),
        "vocab_size": min(defaults["vocab_size"], 258 + round(amount)),
        "batch_tokens": round(min(_largest_batch(minutes, gpu_gb), max(256, 3 * amount))),
    }


def _largest_batch(minutes: float | None, gpu_gb: float | None) -> float:
    if gpu_gb:
        return min(GPU_BATCH_TOKENS, gpu_gb * GPU_BATCH_TOKENS_PER_GB)
    # A short run needs its steps more than it needs a steady gradient.
    return CPU_BATCH_TOKENS * min(2.5, max(0.4, math.sqrt((minutes or 12) / 12)))
