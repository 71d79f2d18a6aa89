"""Translate with CTranslate2, which needs neither torch nor transformers."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2

from hf_bantu.errors import RunError, SettingsError
from hf_bantu.languages import Direction
from hf_bantu.system.cores import worker_threads
from hf_bantu.system.devices import check_device_name
from hf_bantu.system.files import read_json
from hf_bantu.tokenization import Vocabulary
from hf_bantu.translation.engines.engine import LogProb, RescoringNetwork, Translation
from hf_bantu.translation.engines.pretrained_tokens import CONVERTED_VOCABULARY, PretrainedTokens
from hf_bantu.translation.engines.tokens import OwnTokens, Tokens

logger = logging.getLogger(__name__)

BATCH_TOKENS = 1024  # by tokens, so that long sentences take no more memory than short ones


@dataclass(frozen=True)
class Decoding:
    """What the converted files do not keep of a model's configuration. Exports store these fields."""

    positions: int
    beams: int
    length_penalty: float
    cutter: str | None = None  # of a fine-tuned model's tokenizer


def convert(model: Path, output: Path, quantization: str = "float32") -> Decoding:
    """Write one Marian model in CTranslate2's format. This, unlike translating, imports torch."""
    run_converter(ctranslate2.converters.TransformersConverter(str(model)), model, output, quantization)
    Vocabulary.open(model).save(output)
    generation = read_json(model / "generation_config.json")
    return Decoding(
        positions=read_json(model / "config.json")["max_position_embeddings"],
        beams=generation.get("num_beams", 1),
        length_penalty=generation.get("length_penalty", 1.0),
    )


def run_converter(converter: Any, model: Path, output: Path, quantization: str) -> None:
    try:
        converter.convert(str(output), quantization=quantization, force=True)
    except Exception as error:  # the converter lets through the errors of every library under it
        raise RunError(f"Cannot convert {model}: {error}. Check its files, and the free space.") from error


class CTranslate2Engine(RescoringNetwork):
    def __init__(self, folder: Path, decoding: Decoding, device: str = "cpu") -> None:
        """`device` is "cpu", "cuda", or "auto" for a GPU where there is one that works."""
        self.decoding = decoding
        self.tokens: Tokens = (
            PretrainedTokens(folder, decoding.cutter) if decoding.cutter else OwnTokens(folder)
        )
        self.pieces: list[str] = read_json(folder / CONVERTED_VOCABULARY)
        self.ids = {piece: index for index, piece in enumerate(self.pieces)}
        # Marian's converted vocabulary has no <pad>.
        self.suppressed = [[self.pieces[i]] for i in self.tokens.suppressed if i < len(self.pieces)]
        self.model = _open_on_gpu(folder, device, self.pieces[0]) or _open_on_cpu(folder)

    @property
    def prefers_curly_quotes(self) -> bool:
        return self.tokens.prefers_curly_quotes

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        return self.tokens.encode_sources(texts, direction)

    def fits(self, text: str, direction: Direction) -> bool:
        return self.tokens.fits(text, direction, self.decoding.positions)

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        return [best for best, *_ in self._search(texts, direction, beams or self.decoding.beams, 1)]

    def candidates(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[list[str]]:
        width = beams or self.decoding.beams
        return [[offer.text for offer in found] for found in self._search(texts, direction, width, width)]

    def log_probs(
        self, texts: Sequence[str], candidates: Sequence[Sequence[str]], direction: Direction
    ) -> list[list[LogProb]]:
        assert isinstance(self.tokens, OwnTokens)  # a fine-tuned model is never rescored
        pending = []
        for source, offered in zip(self.encode_sources(texts, direction), candidates, strict=True):
            targets = [ids[: self.decoding.positions - 1] for ids in self.tokens.encode_targets(offered)]
            sources = [self._named(source)] * len(targets)
            pending.append(
                self.model.score_batch(
                    sources, list(map(self._named, targets)), max_input_length=0, asynchronous=True
                )
            )
        scored = ([result.result().log_probs for result in results] for results in pending)
        return [[LogProb(sum(values), len(values)) for values in sentence] for sentence in scored]

    def _named(self, ids: list[int]) -> list[str]:
        return [self.pieces[token] for token in ids]

    def _search(
        self, texts: Sequence[str], direction: Direction, beams: int, wanted: int
    ) -> list[list[Translation]]:
        sources, prefix = self.encode_sources(texts, direction), self._named(self.tokens.prefix(direction))
        # As in `generate`, a limit counts the closing </s>.
        limits = [self.tokens.output_limit(len(source), self.decoding.positions) - 1 for source in sources]
        pending: dict[int, ctranslate2.AsyncTranslationResult] = {}
        for batch in _batches(list(map(len, sources)), self.model.num_translators):
            results = self.model.translate_batch(
                [self._named(sources[index]) for index in batch],
                [prefix] * len(batch) if prefix else None,
                beam_size=beams,
                num_hypotheses=wanted,
                length_penalty=self.decoding.length_penalty,
                suppress_sequences=self.suppressed,
                max_input_length=0,  # never truncate
                min_decoding_length=1 + len(prefix),
                max_decoding_length=limits[batch[0]],
                return_scores=True,
                asynchronous=True,
            )
            pending.update(zip(batch, results, strict=True))
        return [self._read(pending[index].result(), limit, len(prefix)) for index, limit in enumerate(limits)]

    def _read(self, result: ctranslate2.TranslationResult, limit: int, forced: int) -> list[Translation]:
        hypotheses = result.hypotheses
        texts = self.tokens.decode([[self.ids[piece] for piece in pieces[:limit]] for pieces in hypotheses])
        lengths = [len(pieces) + 1 for pieces in hypotheses]  # with </s>
        return [
            Translation(text, score * length**self.decoding.length_penalty / (length - forced))
            for text, score, length in zip(texts, result.scores, lengths, strict=True)
        ]


def _batches(lengths: list[int], workers: int) -> Iterator[list[int]]:
    """Indexes, the longest first, so that no core is left alone with a slow batch at the end."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    tokens = min(BATCH_TOKENS, sum(lengths) // workers)
    start = 0
    while start < len(order):
        size = max(1, tokens // lengths[order[start]])
        yield order[start : start + size]
        start += size


def _open_on_cpu(folder: Path) -> ctranslate2.Translator:
    try:
        # These matrices are too small to share among threads, so each core takes whole batches.
        return ctranslate2.Translator(
            str(folder), "cpu", inter_threads=worker_threads(), intra_threads=1, max_queued_batches=-1
        )
    except (RuntimeError, ValueError) as error:
        raise RunError(f"Cannot open the export in {folder}: {error}. Export the run again.") from error


def _open_on_gpu(folder: Path, device: str, any_piece: str) -> ctranslate2.Translator | None:
    """None where the CPU is to be used. CTranslate2 is asked, since an export runs without torch."""
    check_device_name(device)
    if device == "cpu":
        return None
    cause = "cannot use Apple's GPU" if device == "mps" else "finds no NVIDIA GPU"
    if device != "mps" and ctranslate2.get_cuda_device_count():
        try:
            model = ctranslate2.Translator(str(folder), "cuda", max_queued_batches=-1)
            # Counting devices needs only the driver. cuBLAS is loaded by the first product.
            model.translate_batch([[any_piece]], beam_size=1, max_decoding_length=1)
        except (RuntimeError, ValueError) as error:
            cause = f"cannot use the GPU ({error})"
        else:
            return model
        if device == "auto":
            logger.warning("ctranslate2 %s, so it translates on the CPU.", cause)
    if device == "auto":
        return None
    raise SettingsError(
        f"The device {device} is not available: ctranslate2 {cause}. Use --device cpu or auto."
    )
