"""Translate with CTranslate2, which needs neither torch nor transformers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import ctranslate2

from hf_bantu.errors import RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.system.cores import worker_threads
from hf_bantu.system.devices import check_device_name
from hf_bantu.system.files import read_json
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engines.engine import Engine, Translation, fits, output_limit, prefers_curly_quotes

BATCH_TOKENS = 2048  # by tokens, so that long sentences take no more memory than short ones


@dataclass(frozen=True)
class Decoding:
    """What the converted files do not keep of a model's configuration. Exports store these fields."""

    positions: int
    beams: int
    length_penalty: float


def convert(model: Path, output: Path, quantization: str = "float32") -> Decoding:
    """Write one Marian model in CTranslate2's format. This, unlike translating, imports torch."""
    try:
        converter = ctranslate2.converters.TransformersConverter(str(model))
        converter.convert(str(output), quantization=quantization, force=True)
    except Exception as error:  # the converter lets through the errors of every library under it
        raise RunError(f"Cannot convert {model}: {error}. Check its files, and the free space.") from error
    Vocabulary.open(model).save(output)
    generation = read_json(model / "generation_config.json")
    return Decoding(
        positions=read_json(model / "config.json")["max_position_embeddings"],
        beams=generation.get("num_beams", 1),
        length_penalty=generation.get("length_penalty", 1.0),
    )


class CTranslate2Engine(Engine):
    def __init__(self, folder: Path, decoding: Decoding, device: str = "cpu") -> None:
        """`device` is "cpu", "cuda", or "auto" for a GPU where there is one."""
        self.vocabulary = Vocabulary.open(folder)
        self.decoding = decoding
        device = _usable_device(device)
        self.workers = worker_threads() if device == "cpu" else 1
        try:
            # These matrices are too small to share among threads, so each core takes whole batches.
            self.model = ctranslate2.Translator(
                str(folder), device, inter_threads=self.workers, intra_threads=1, max_queued_batches=-1
            )
        except (RuntimeError, ValueError) as error:
            raise RunError(f"Cannot open the export in {folder}: {error}. Export the run again.") from error
        tokenizer = self.vocabulary.tokenizer
        self.tokens = list(map(tokenizer.id_to_token, range(len(self.vocabulary))))
        self.ids = {token: index for index, token in enumerate(self.tokens)}
        # The converted vocabulary has no <pad>.
        self.suppressed = [
            [self.tokens[i]] for i in self.vocabulary.control_ids if i != self.vocabulary.pad_id
        ]

    @cached_property
    def prefers_curly_quotes(self) -> bool:
        return prefers_curly_quotes(self.vocabulary)

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self.vocabulary.encode_sources(texts, direction.target)

    def fits(self, text: str, direction: Direction) -> bool:
        return fits(self.vocabulary, self.decoding.positions, text, direction.target)

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        sources = self.encode_sources(texts, direction)
        # As in `generate`, a limit counts the closing </s>.
        limits = [output_limit(len(source), self.decoding.positions) - 1 for source in sources]
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for batch in _batches(list(map(len, sources)), self.workers):
            results = self.model.translate_batch(
                [[self.tokens[i] for i in sources[index]] for index in batch],
                beam_size=beams or self.decoding.beams,
                length_penalty=self.decoding.length_penalty,
                suppress_sequences=self.suppressed,
                max_input_length=0,  # never truncate
                max_decoding_length=limits[batch[0]],
                return_scores=True,
                asynchronous=True,
            )
            pending.update(zip(batch, results, strict=True))
        return [self._translation(pending[index].result(), limit) for index, limit in enumerate(limits)]

    def _translation(self, result: ctranslate2.TranslationResult, limit: int) -> Translation:
        tokens = result.hypotheses[0]
        [text] = self.vocabulary.decode([[self.ids[token] for token in tokens[:limit]]])
        length = len(tokens) + 1  # with </s>
        return Translation(text, result.scores[0] * length**self.decoding.length_penalty / length)


def _batches(lengths: list[int], workers: int) -> Iterator[list[int]]:
    """Indexes, the longest first, so that no core is left alone with a slow batch at the end."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    tokens = min(BATCH_TOKENS, sum(lengths) // workers)
    start = 0
    while start < len(order):
        size = max(1, tokens // lengths[order[start]])
        yield order[start : start + size]
        start += size


def _usable_device(name: str) -> str:
    """Asked of CTranslate2, since an export runs without torch."""
    check_device_name(name)
    if name == "cpu":
        return name
    if name != "mps" and ctranslate2.get_cuda_device_count():
        return "cuda"
    if name == "auto":
        return "cpu"
    cause = "cannot use Apple's GPU" if name == "mps" else "finds no NVIDIA GPU"
    raise SettingsError(f"The device {name} is not available: ctranslate2 {cause}. Use --device cpu or auto.")
