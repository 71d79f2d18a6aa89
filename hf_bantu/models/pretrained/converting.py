"""Write a fine-tuned model for CTranslate2, with all that is needed to cut its text without transformers."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter

from hf_bantu.languages import Direction
from hf_bantu.models.pretrained.engine import PretrainedEngine, open_engine
from hf_bantu.records import Json
from hf_bantu.system.files import write_json, write_text
from hf_bantu.translation.engines.ctranslate2_engine import Decoding, run_converter
from hf_bantu.translation.engines.pretrained_tokens import CUTTER_FILES, TOKENS


class _Converter(TransformersConverter):
    """It takes the model as we open it, which mends what transformers gets wrong."""

    def __init__(self, folder: Path, engine: PretrainedEngine, pieces: list[str]) -> None:
        super().__init__(str(folder))
        self.engine, self.pieces = engine, pieces

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self.engine.model

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return _Vocabulary(self.engine.tokenizer, self.pieces)


class _Vocabulary:
    """A tokenizer that names each of the model's rows once. The converter's own guesses can repeat a name."""

    num_madeup_words = 0

    def __init__(self, tokenizer: Any, pieces: list[str]) -> None:
        self.tokenizer, self.pieces = tokenizer, pieces

    def get_vocab(self) -> dict[str, int]:
        return {piece: index for index, piece in enumerate(self.pieces)}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.tokenizer, name)


def convert(model: Path, output: Path, quantization: str, directions: Iterable[Direction]) -> Decoding:
    engine = open_engine(model)
    config, generation = engine.model.config, engine.model.generation_config
    named = {index: piece for piece, index in engine.ids.items()}
    pieces = [named.get(index, f"<spare {index}>") for index in range(config.vocab_size)]
    if config.model_type == "marian":
        _start_from_zero(engine.model)
    run_converter(_Converter(model, engine, pieces), model, output, quantization)
    described = {
        "marks": {str(direction): _marks(engine, direction) for direction in directions},
        "suppressed": generation.suppress_tokens,
        "controls": sorted(engine._controls),
        "eos_id": engine.eos_id,
        "unknown_id": engine.tokenizer.unk_token_id,
    }
    write_json(output / TOKENS, described)
    return Decoding(
        positions=engine.positions,
        beams=generation.num_beams,
        length_penalty=1.0 if generation.length_penalty is None else generation.length_penalty,
        cutter=_save_cutter(engine.tokenizer, output),
    )


@torch.no_grad()
def _start_from_zero(model: Any) -> None:
    """CTranslate2 starts from zeros, so the first position takes over whatever the start token held."""
    decoder = model.model.decoder
    start = decoder.embed_tokens.weight[model.config.decoder_start_token_id]
    decoder.embed_positions.weight[0] += start * decoder.embed_scale


def _marks(engine: PretrainedEngine, direction: Direction) -> Json:
    marks = engine.naming.marks(direction)
    return {
        "prompt": marks.prompt,
        "source": engine.naming.tag_ids(marks.source_tag) if marks.source_tag else [],
        "forced": [engine.ids[marks.forced_tag]] if marks.forced_tag else [],
    }


def _save_cutter(tokenizer: Any, output: Path) -> str:
    if tokenizer.is_fast:
        write_text(output / CUTTER_FILES["tokenizers"][0], tokenizer.backend_tokenizer.to_str())
        return "tokenizers"
    if model := getattr(tokenizer, "spm_source", None) or getattr(tokenizer, "sp_model", None):
        (output / CUTTER_FILES["sentencepiece"][0]).write_bytes(model.serialized_model_proto())
        return "sentencepiece"
    return "bytes"
