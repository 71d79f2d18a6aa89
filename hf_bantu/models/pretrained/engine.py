"""A pretrained model with its own tokenizer."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor
from transformers import GenerationConfig

from hf_bantu.batch import Batch, Sentences
from hf_bantu.languages import Direction
from hf_bantu.models.pretrained.checkpoint import open_model, open_tokenizer
from hf_bantu.models.pretrained.naming import Forced, OpusMt, find_naming
from hf_bantu.models.pretrained.vocabulary import lost_pieces, shown
from hf_bantu.translation.engines.engine import Translation
from hf_bantu.translation.engines.transformers_engine import IGNORED, TransformersEngine
from hf_bantu.translation.spelling import straightened

logger = logging.getLogger(__name__)

# T5's positions are relative, so these are the lengths that it was trained on.
T5_POSITIONS, BYT5_POSITIONS = 512, 1024
BEAMS = 4  # for a model that names none


class PretrainedEngine(TransformersEngine):
    cpu_batch_sentences = 16  # NLLB's cache takes 80 MB for each

    def __init__(self, model: Any, tokenizer: Any) -> None:
        relative = BYT5_POSITIONS if type(tokenizer).__name__ == "ByT5Tokenizer" else T5_POSITIONS
        positions = getattr(model.config, "max_position_embeddings", relative)
        super().__init__(
            model, pad_id=tokenizer.pad_token_id, eos_id=tokenizer.eos_token_id, positions=positions
        )
        self.tokenizer, self.naming = tokenizer, find_naming(tokenizer, model.config)
        self.ids = self.naming.vocabulary
        sentinels = (token for token in self.ids if "<extra_id_" in token)  # mT5 does not mark its own
        controls = [*tokenizer.all_special_tokens, *self.naming.all_tags, *sentinels]
        self._controls = {self.ids[token]: token for token in controls}
        self._reported: set[str] = set()

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        marks = self.naming.marks(direction)
        prompted = [marks.prompt + straightened(text, direction.source) for text in texts]
        return self._encode(prompted, marks.source_tag, is_target=False)

    def encode_targets(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self._encode(texts, self.naming.marks(direction).forced_tag, is_target=True)

    def _encode(self, texts: Sequence[str], tag: str | None, *, is_target: bool) -> list[list[int]]:
        if not texts:
            return []
        given = {"text": list(texts)}
        if isinstance(self.naming, OpusMt):  # after a space, >>zul<< is not taken for a tag
            given = {"text_target" if is_target else "text": [f" {text}" for text in texts]}
        rows = self.tokenizer(**given, add_special_tokens=False, split_special_tokens=True, verbose=False)
        first, unknown = self.naming.tag_ids(tag) if tag else [], self.tokenizer.unk_token_id
        encoded = [[*first, *self._as_text(row, unknown), self.eos_id] for row in rows["input_ids"]]
        self._report([text for text, row in zip(texts, encoded, strict=True) if unknown in row], is_target)
        return encoded

    def _as_text(self, row: list[int], unknown: int) -> list[int]:
        """T5 finds `</s>` among its pieces even when told not to, so that is spelt out."""
        spelt = []
        for token in row:
            is_control = token in self._controls and token != unknown
            spelt += (
                [self.ids.get(sign, unknown) for sign in self._controls[token]] if is_control else [token]
            )
        return spelt

    def _report(self, texts: list[str], is_target: bool) -> None:
        if texts and (lost := lost_pieces(self.tokenizer, texts, is_target=is_target) - self._reported):
            self._reported |= lost
            logger.warning("The model's tokenizer loses %s, and reads each as unknown.", shown(lost))

    def decode(self, sequences: Sentences) -> list[str]:
        kept = [[token for token in row if token not in self._controls] for row in sequences]
        return [self.tokenizer.decode(row) for row in kept]

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return [token.replace("▁", " ") for token in self.tokenizer.convert_ids_to_tokens(list(ids))]

    def predict(self, batch: Batch, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """A forced tag is given, not predicted, so it counts in no loss. The layers hold the dropout."""
        labels = batch.target.filled(IGNORED)
        logits = self.model(**self.inputs(batch.source), labels=labels, use_cache=False).logits
        is_predicted = labels != IGNORED
        is_predicted[:, 0] = not isinstance(self.naming, Forced)
        return logits[is_predicted], labels[is_predicted]

    def generation_options(self, direction: Direction) -> dict[str, Any]:
        if tag := self.naming.marks(direction).forced_tag:
            return {"forced_bos_token_id": self.ids[tag], "min_new_tokens": 2}
        return super().generation_options(direction)

    def _scored(self, sources: Sentences, output: Tensor) -> list[Translation]:
        """A forced tag says nothing of how sure the model is, so its share is taken out of each mean."""
        translations = super()._scored(sources, output)
        if not isinstance(self.naming, Forced):
            return translations
        tags = super()._scored(sources, output[:, :2])
        lengths = ((output[:, 1:] == self.eos_id).int().argmax(1) + 1).tolist()  # with the tag and </s>
        return [
            Translation(text, (mean * length - tag.score) / (length - 1))
            for (text, mean, _), tag, length in zip(translations, tags, lengths, strict=True)
        ]

    def output_limit(self, source_tokens: int) -> int:
        """A tokenizer made for other languages cuts the translation much finer than the source."""
        return min(4 * source_tokens + 10, self.positions - 1)

    def set_decoding(self, *, beams: int, length_penalty: float, forced_tag: str | None = None) -> None:
        forcible = (
            {self.ids[tag] for tag in self.naming.all_tags} if isinstance(self.naming, Forced) else set()
        )
        spare_rows = range(max(self.ids.values()) + 1, self.model.config.vocab_size)
        self.model.generation_config = GenerationConfig(
            max_length=self.positions,
            num_beams=beams,
            **({"length_penalty": length_penalty} if beams > 1 else {}),
            suppress_tokens=sorted({*self._controls, *spare_rows} - forcible - {self.eos_id}),
            forced_bos_token_id=self.ids[forced_tag] if forced_tag else None,
            decoder_start_token_id=self.model.config.decoder_start_token_id,
            eos_token_id=self.eos_id,
            pad_token_id=self.pad_id,
        )

    def save(self, folder: Path) -> None:
        self.model.config.use_cache = True  # Trainer turns it off
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def open_engine(folder: Path) -> PretrainedEngine:
    model = open_model(folder)
    engine = PretrainedEngine(model, open_tokenizer(folder))
    saved = model.generation_config
    penalty = 1.0 if saved.length_penalty is None else saved.length_penalty
    engine.set_decoding(beams=saved.num_beams or BEAMS, length_penalty=penalty)
    return engine
