"""A transformers model with its tokenizer: it translates with `generate`, and can be trained."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig, LogitsProcessor, LogitsProcessorList

from hf_bantu.batch import Batch, Sentences, Side
from hf_bantu.languages import Direction
from hf_bantu.system.devices import resolve_device
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engines.batches import Batcher
from hf_bantu.translation.engines.engine import (
    Alignment,
    Engine,
    Likelihood,
    Translation,
    fits,
    output_limit,
    prefers_curly_quotes,
)
from hf_bantu.translation.engines.likelihood import mean_log_probabilities, measure_likelihood

IGNORED = -100  # a label that is padding


class TransformersEngine(Engine):
    """A family adds its tokenizer's conventions. It is a `Learner` too."""

    cpu_batch_sentences = 64

    def __init__(self, model: Any, *, pad_id: int, eos_id: int, positions: int) -> None:
        self.model, self.pad_id, self.eos_id, self.positions = model, pad_id, eos_id, positions

    @abstractmethod
    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]: ...

    @abstractmethod
    def encode_targets(self, texts: Sequence[str], direction: Direction) -> list[list[int]]: ...

    @abstractmethod
    def decode(self, sequences: Sentences) -> list[str]:
        """Without special tokens."""

    @abstractmethod
    def pieces(self, ids: Sequence[int]) -> list[str]:
        """Each token as a reader would want to see it."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def generation_options(self, direction: Direction) -> dict[str, Any]:
        return {"min_new_tokens": 1}

    @property
    def runs_in_lanes(self) -> bool:
        return False

    def predict(self, batch: Batch, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """Through the model's own forward pass, with whatever dropout its layers have."""
        labels = batch.target.filled(IGNORED)
        logits = self.model(**self.inputs(batch.source), labels=labels, use_cache=False).logits
        return logits[labels != IGNORED], labels[labels != IGNORED]

    def inputs(self, source: Side) -> dict[str, Tensor]:
        return {"input_ids": source.filled(self.pad_id), "attention_mask": source.mask}

    def on(self, device: str) -> "TransformersEngine":
        self.model.to(resolve_device(device))
        return self

    def fits(self, text: str, direction: Direction) -> bool:
        return len(self.encode_sources([text], direction)[0]) <= self.positions // 2

    def likelihood(
        self, sources: Sequence[str], references: Sequence[str], direction: Direction
    ) -> Likelihood:
        encoded = self.encode_sources(sources, direction), self.encode_targets(references, direction)
        rows = list(zip(*encoded, references, strict=True))
        return measure_likelihood(self.model, self.predict, rows, self.positions)

    @torch.inference_mode()
    def align(self, source: str, translation: str, direction: Direction) -> Alignment | None:
        """The last decoder layer's attention, as the mean of its heads."""
        [source_ids], [target_ids] = (
            self.encode_sources([source], direction),
            self.encode_targets([translation], direction),
        )
        if max(len(source_ids), len(target_ids)) > self.positions:
            return None
        self.model.eval().set_attn_implementation("eager")  # the faster kernels keep no weights
        batch = Batch.of([source_ids], [target_ids], self.model.device)
        layers = self.model(
            **self.inputs(batch.source), labels=batch.target.ids, output_attentions=True
        ).cross_attentions
        if not layers:
            return None
        return Alignment(self.pieces(source_ids), self.pieces(target_ids), layers[-1][0].mean(0).tolist())

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        sources, width = self.encode_sources(texts, direction), self._width(beams)
        return self._batcher().map(lambda batch: self._generate(batch, direction, width), sources, width)

    def _width(self, beams: int | None) -> int:
        return beams or self.model.generation_config.num_beams or 1

    def _batcher(self) -> Batcher:
        if self.model.device.type == "cpu":
            return Batcher(sentences=self.cpu_batch_sentences)
        return self._gpu_batcher

    @cached_property
    def _gpu_batcher(self) -> Batcher:
        return Batcher.for_gpu(self.model.num_parameters())

    def output_limit(self, source_tokens: int) -> int:
        return output_limit(source_tokens, self.positions)

    def _generate(self, sources: Sentences, direction: Direction, beams: int) -> list[Translation]:
        return self._scored(sources, self._generated_ids(sources, direction, beams))

    @torch.inference_mode()
    def _generated_ids(
        self, sources: Sentences, direction: Direction, beams: int, *processors: LogitsProcessor
    ) -> Tensor:
        limits = torch.tensor(
            [self.output_limit(len(source)) for source in sources], device=self.model.device
        )
        return self.model.eval().generate(
            **self.inputs(Side.of(sources).to(self.model.device)),
            **self.generation_options(direction),
            max_length=int(limits.max()) + 1,  # beam search copies rows of this length at every step
            num_beams=beams,
            logits_processor=LogitsProcessorList([*processors, _EndAtLimit(limits, self.eos_id)]),
            use_cache=True,
        )

    @torch.inference_mode()
    def _scored(self, sources: Sentences, output: Tensor) -> list[Translation]:
        """`generate` gives scores only by keeping every step's logits, which is gigabytes for NLLB."""
        inputs = self.inputs(Side.of(sources).to(self.model.device))
        scores = mean_log_probabilities(self.model, inputs, output[:, 1:], self.eos_id)
        return list(map(Translation, self.decode(output.tolist()), scores))


class TaggedEngine(TransformersEngine):
    """A model over one of our own vocabularies, whose sources begin with a language's tag."""

    def __init__(self, model: Any, vocabulary: Vocabulary) -> None:
        positions = model.config.max_position_embeddings
        super().__init__(model, pad_id=vocabulary.pad_id, eos_id=vocabulary.eos_id, positions=positions)
        self.vocabulary = vocabulary

    @cached_property
    def prefers_curly_quotes(self) -> bool:
        return prefers_curly_quotes(self.vocabulary)

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self.vocabulary.encode_sources(texts, direction.target)

    def encode_targets(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self.vocabulary.encode(texts)

    def decode(self, sequences: Sentences) -> list[str]:
        return self.vocabulary.decode([list(ids) for ids in sequences])

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return self.vocabulary.tokenizer.decode_batch([[token] for token in ids], skip_special_tokens=False)

    def fits(self, text: str, direction: Direction) -> bool:
        return fits(self.vocabulary, self.positions, text, direction.target)

    def set_decoding(self, *, beams: int, length_penalty: float) -> None:
        self.model.generation_config = GenerationConfig(
            max_length=self.positions,
            suppress_tokens=self.vocabulary.control_ids,
            num_beams=beams,
            **({"length_penalty": length_penalty} if beams > 1 else {}),
            **self.vocabulary.special_ids,
        )

    def save(self, folder: Path) -> None:
        self.model.config.use_cache = True  # Trainer turns it off
        self.model.save_pretrained(folder)
        self.vocabulary.save(folder)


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
