"""How many sentences a network translates at once."""

import logging
from collections.abc import Callable
from typing import TypeVar

import torch
from tqdm import tqdm

from hf_bantu.batch import Sentences
from hf_bantu.errors import RunError

logger = logging.getLogger(__name__)

# Tokens are a batch's padded source tokens, times the beams. A larger model keeps more for each.
GPU_TOKENS_TIMES_PARAMETERS = 4096 * 600_000_000  # for NLLB-600M, about 32 sentences at 4 beams
FEWEST_GPU_TOKENS, MOST_GPU_TOKENS = 1024, 32_768

Output = TypeVar("Output")


class Batcher:
    """Its limit is halved whenever the device runs out of memory, and stays so."""

    def __init__(self, *, tokens: int | None = None, sentences: int | None = None) -> None:
        self.tokens, self.sentences = tokens, sentences

    @classmethod
    def for_gpu(cls, parameters: int) -> "Batcher":
        tokens = GPU_TOKENS_TIMES_PARAMETERS // parameters
        return cls(tokens=min(MOST_GPU_TOKENS, max(FEWEST_GPU_TOKENS, tokens)))

    def map(
        self, generate: Callable[[Sentences], list[Output]], sources: Sentences, beams: int
    ) -> list[Output]:
        """The longest go first, so that a shortage of memory shows at once."""
        waiting = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        outputs: dict[int, Output] = {}
        # Shown only in a terminal, and only once the wait is long, as a large model's is on a CPU.
        with tqdm(total=len(sources), unit="sentence", delay=20, disable=None, leave=False) as bar:
            while len(outputs) < len(sources):
                done = len(outputs)
                row_tokens = beams * len(sources[waiting[done]])
                batch = waiting[done : done + self._size(row_tokens)]
                try:
                    outputs.update(zip(batch, generate([sources[index] for index in batch]), strict=True))
                    bar.update(len(batch))
                except RuntimeError as error:
                    # Apple's GPUs raise no OutOfMemoryError.
                    if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):
                        raise
                    self._shrink(len(batch), row_tokens)
        return [outputs[index] for index in range(len(sources))]

    def _size(self, row_tokens: int) -> int:
        limits = (self.sentences, self.tokens and max(1, self.tokens // row_tokens))
        return min(filter(None, limits))

    def _shrink(self, sentences: int, row_tokens: int) -> None:
        if sentences == 1:
            raise RunError(
                "The GPU has too little free memory to translate even one sentence. "
                "Close what else uses it, or give fewer --beams or --device cpu."
            ) from None
        self.tokens = sentences // 2 * row_tokens
        logger.info("Out of memory with %d sentences at once. Trying half as many.", sentences)
