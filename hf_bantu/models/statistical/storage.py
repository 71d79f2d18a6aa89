"""The files of a statistical model. docs/statistical.md describes them."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from hf_bantu.errors import RunError
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.models.statistical.language_model import LanguageModel
from hf_bantu.models.statistical.ngrams import ROOT, Tree
from hf_bantu.models.statistical.options import Model, target_pieces
from hf_bantu.models.statistical.phrases import PhraseTable
from hf_bantu.models.statistical.subwords import PAD, UNKNOWN, SourceSubwords
from hf_bantu.models.statistical.words import Words
from hf_bantu.system.files import read_json, write_json, write_text

FORMAT_VERSION = 3
FILES = ("statistical.json", "source_tokenizer.json", "phrases.safetensors", "language_model.safetensors")
MODEL, TOKENIZER, PHRASES, LANGUAGE_MODEL = FILES
_NGRAM_ARRAYS = ("keys", "logs", "backoffs", "shorter")


def save_engine(engine: StatisticalEngine, folder: Path) -> None:
    model = engine.model
    described = {
        "format_version": FORMAT_VERSION,
        "weights": engine.weights,
        "num_beams": engine.beams,
        "distortion_limit": engine.distortion_limit,
        "learnt_numbers": engine.source_subwords.learnt_numbers,
        "source_words": sorted(engine.source_subwords.words),
        "target_pieces": engine.target_texts,
    }
    write_json(folder / MODEL, described)
    write_text(folder / TOKENIZER, engine.source_subwords.tokenizer.to_str())
    phrases = {"sources": _narrow(model.table.sources), "targets": _narrow(model.table.targets)}
    save_file({**phrases, "scores": model.table.scores, "orders": model.table.orders}, folder / PHRASES)
    arrays = {
        "word_keys": model.words.tree.keys,
        "word_counts": model.words.counts,
        "word_letters": model.words.letters,
    }
    for prefix, (tree, *values) in (("", model.language), ("own_", model.own_language)):
        arrays |= {
            prefix + name: array for name, array in zip(_NGRAM_ARRAYS, (tree.keys, *values), strict=True)
        }
    save_file(arrays, folder / LANGUAGE_MODEL)


def _narrow(ids: np.ndarray) -> np.ndarray:
    return ids.astype(np.min_scalar_type(ids.max(initial=0)))


def _read_model(folder: Path, texts: list[str], learnt_numbers: bool) -> Model:
    """One without a language model of own text, or without known words, has no weights for them."""
    phrases, arrays = load_file(folder / PHRASES), load_file(folder / LANGUAGE_MODEL)
    table = PhraseTable(
        phrases["sources"].astype(np.int32),
        phrases["targets"].astype(np.int32),
        phrases["scores"],
        phrases.get("orders", np.zeros((0, 3))).astype(np.float32),
    )
    if np.count_nonzero(arrays["shorter"] == ROOT) - 1 != len(texts) or table.targets.max(initial=0) >= len(
        texts
    ):
        raise ValueError("its files are of different models")

    def language_model(prefix: str) -> LanguageModel:
        keys, *values = (arrays[prefix + name] for name in _NGRAM_ARRAYS)
        return LanguageModel(Tree.of(keys, len(texts)), *values)

    language, none = language_model(""), np.zeros(0, np.int32)
    tree = Tree.of(arrays.get("word_keys", none.astype(np.int64)), len(texts))
    words = Words(tree, arrays.get("word_counts", none), arrays.get("word_letters", none))
    own_language = language_model("own_") if "own_keys" in arrays else language
    return Model(table, language, own_language, words, target_pieces(texts, fills_numbers=learnt_numbers))


def open_engine(folder: Path) -> StatisticalEngine:
    described = read_json(folder / MODEL)
    version = described.get("format_version") if isinstance(described, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise RunError(
            f"{folder / MODEL} has format version {version}, and this hf_bantu reads up to {FORMAT_VERSION}. "
            "Upgrade hf_bantu."
        )
    try:
        learnt_numbers = described.get("learnt_numbers", False)
        source = SourceSubwords(
            Tokenizer.from_file(str(folder / TOKENIZER)),
            described["source_words"],
            learnt_numbers=learnt_numbers,
        )
        texts = described["target_pieces"]
        model = _read_model(folder, texts, learnt_numbers)
        return StatisticalEngine(
            source, texts, model, described["weights"], described["num_beams"], described["distortion_limit"]
        )
    except Exception as error:  # tokenizers raises nothing narrower
        raise RunError(
            f"Cannot read the statistical model in {folder}: {error}. Restore it from a copy, or train again."
        ) from error


def check_files_agree(folder: Path) -> None:
    """Refuse a tokenizer or a phrase table from another model, as far as sizes and ids can show it."""
    engine = open_engine(folder)
    tokenizer = engine.source_subwords.tokenizer
    # The phrases are made of the subwords of the words that training saw.
    seen = {token.id for word in engine.source_subwords.words for token in tokenizer.model.tokenize(word)}
    if not set(np.unique(engine.model.table.sources).tolist()) - {PAD} <= seen or UNKNOWN in seen:
        raise RunError(
            f"{folder / TOKENIZER} and the files beside it are of different models. Restore them from a copy."
        )
