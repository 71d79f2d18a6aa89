"""Translate with a model's own `generate`."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import LogitsProcessor, LogitsProcessorList, MarianMTModel

from hf_bantu.models.marian import open_model
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engine import fits, output_limit

CPU_BATCH_SENTENCES = 64
GPU_BATCH_SENTENCES = 128


class TransformersEngine:
    def __init__(self, model: MarianMTModel, vocabulary: Vocabulary) -> None:
        self.model = model
        self.vocabulary = vocabulary
        self.positions: int = model.config.max_position_embeddings

    @classmethod
    def open(cls, folder: Path) -> "TransformersEngine":
        model = open_model(folder)
        model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        return cls(model, Vocabulary.open(folder))

    def fits(self, text: str, target: str) -> bool:
        return fits(self.vocabulary, self.positions, text, target)

    def translate(self, texts: Sequence[str], target: str, beams: int | None) -> list[str]:
        sources = self.vocabulary.encode_sources(texts, target)
        by_length = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        size = CPU_BATCH_SENTENCES if self.model.device.type == "cpu" else GPU_BATCH_SENTENCES
        translations: dict[int, str] = {}
        for start in range(0, len(by_length), size):
            batch = by_length[start : start + size]
            translations.update(zip(batch, self._generate([sources[i] for i in batch], beams), strict=True))
        return [translations[index] for index in range(len(sources))]

    @torch.inference_mode()
    def _generate(self, sources: list[list[int]], beams: int | None) -> list[str]:
        pad_id, device = self.vocabulary.pad_id, self.model.device
        longest = max(map(len, sources))
        ids = torch.tensor([source + [pad_id] * (longest - len(source)) for source in sources], device=device)
        limits = torch.tensor(
            [output_limit(len(source), self.positions) for source in sources], device=device
        )
        output = self.model.eval().generate(
            input_ids=ids,
            attention_mask=ids != pad_id,
            num_beams=beams or self.model.generation_config.num_beams,
            logits_processor=LogitsProcessorList([_EndAtLimit(limits, self.vocabulary.eos_id)]),
            min_new_tokens=1,
            use_cache=True,
        )
        return self.vocabulary.decode(output.tolist())


class _EndAtLimit(LogitsProcessor):
    """Each sentence has its own limit, so that its translation does not depend on its batch."""

    def __init__(self, limits: torch.Tensor, eos_id: int) -> None:
        self.limits = limits
        self.eos_id = eos_id

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        ending = (self.limits <= input_ids.shape[1]).repeat_interleave(len(scores) // len(self.limits))
        scores[ending] = -torch.inf
        scores[ending, self.eos_id] = 0
        return scores
