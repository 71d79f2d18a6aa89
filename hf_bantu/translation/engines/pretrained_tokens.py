"""A fine-tuned model's tokenizer without transformers. `models/pretrained/converting.py` writes its files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tokenizers import Tokenizer

from hf_bantu.languages import Direction
from hf_bantu.system.extras import require
from hf_bantu.system.files import read_json
from hf_bantu.translation.engines.tokens import Tokens

TOKENS, CONVERTED_VOCABULARY = "tokens.json", "shared_vocabulary.json"
# By the way in which a model cuts its text: the files that this needs.
CUTTER_FILES = {"tokenizers": ["tokenizer.json"], "sentencepiece": ["source.spm"], "bytes": []}
FIRST_BYTE_ID = 3  # in ByT5


class PretrainedTokens(Tokens):
    def __init__(self, folder: Path, cutter: str) -> None:
        described = read_json(folder / TOKENS)
        self.marks, self.suppressed = described["marks"], described["suppressed"]
        self.eos_id, self.unknown_id = described["eos_id"], described["unknown_id"]
        self.controls = frozenset(described["controls"])
        self.pieces: list[str] = read_json(folder / CONVERTED_VOCABULARY)
        self.ids = {piece: index for index, piece in enumerate(self.pieces)}
        self._cut: Callable[[str], list[int]] = _cut_bytes
        self._join: Callable[[list[int]], str] = _join_bytes
        if cutter == "tokenizers":
            self._use_tokenizers(folder / CUTTER_FILES[cutter][0])
        elif cutter == "sentencepiece":
            self._use_sentencepiece(folder / CUTTER_FILES[cutter][0])

    def _use_tokenizers(self, file: Path) -> None:
        tokenizer = Tokenizer.from_file(str(file))
        tokenizer.encode_special_tokens = True
        self._cut = lambda text: tokenizer.encode(text, add_special_tokens=False).ids
        self._join = tokenizer.decode

    def _use_sentencepiece(self, file: Path) -> None:
        require("sentencepiece")
        from sentencepiece import SentencePieceProcessor

        model = SentencePieceProcessor(model_proto=file.read_bytes())
        self._cut = lambda text: self._ids_of(model.encode(text, out_type=str))
        self._join = lambda ids: "".join(self.pieces[token] for token in ids).replace("▁", " ").strip()

    def _ids_of(self, pieces: Sequence[str]) -> list[int]:
        return [self.ids.get(piece, self.unknown_id) for piece in pieces]

    def encode_sources(self, texts: Sequence[str], direction: Direction) -> list[list[int]]:
        marks = self.marks[str(direction)]
        rows = (self._as_text(self._cut(marks["prompt"] + text)) for text in texts)
        return [[*marks["source"], *row, self.eos_id] for row in rows]

    def _as_text(self, row: list[int]) -> list[int]:
        """T5 finds `</s>` among its pieces even when told not to, so that is spelt out."""
        spelt = []
        for token in row:
            is_control = token in self.controls and token != self.unknown_id
            spelt += self._ids_of(self.pieces[token]) if is_control else [token]
        return spelt

    def decode(self, sequences: Sequence[Sequence[int]]) -> list[str]:
        return [self._join([token for token in row if token not in self.controls]) for row in sequences]

    def prefix(self, direction: Direction) -> list[int]:
        return self.marks[str(direction)]["forced"]

    def output_limit(self, source_tokens: int, positions: int) -> int:
        """A tokenizer made for other languages cuts the translation much finer than the source."""
        return min(4 * source_tokens + 10, positions - 1)


def _cut_bytes(text: str) -> list[int]:
    return [FIRST_BYTE_ID + byte for byte in text.encode()]


def _join_bytes(ids: list[int]) -> str:
    return bytes(token - FIRST_BYTE_ID for token in ids).decode(errors="ignore")
