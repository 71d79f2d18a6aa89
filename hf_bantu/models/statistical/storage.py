"""The files of a statistical model. docs/statistical.md describes them."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from hf_bantu.errors import RunError
from hf_bantu.models.statistical.engine import StatisticalEngine
from hf_bantu.models.statistical.language_model import LanguageModel
from hf_bantu.models.statistical.options import Options
from hf_bantu.models.statistical.phrases import PhraseTable
from hf_bantu.models.statistical.subwords import PAD, UNKNOWN, SourceSubwords
from hf_bantu.system.files import read_json, write_json, write_text

FORMAT_VERSION = 2
FILES = ("statistical.json", "source_tokenizer.json", "phrases.safetensors", "language_model.safetensors")
MODEL, TOKENIZER, PHRASES, LANGUAGE_MODEL = FILES


def save_engine(engine: StatisticalEngine, folder: Path) -> None:
    options = engine.options
    described = {
        "format_version": FORMAT_VERSION,
        "weights": options.weights,
        "num_beams": engine.beams,
        "distortion_limit": engine.distortion_limit,
        "learnt_numbers": options.fills_numbers,
        "source_words": sorted(engine.source_subwords.words),
        "target_pieces": options.texts,
    }
    write_json(folder / MODEL, described)
    write_text(folder / TOKENIZER, engine.source_subwords.tokenizer.to_str())
    save_file(options.table.arrays, folder / PHRASES)
    save_file(options.model.arrays, folder / LANGUAGE_MODEL)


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
        table = PhraseTable(**load_file(folder / PHRASES))
        model = LanguageModel(**load_file(folder / LANGUAGE_MODEL))
        if model.vocabulary != len(described["target_pieces"]):
            raise ValueError("its files are of different models")
        options = Options(
            table, model, described["target_pieces"], described["weights"], fills_numbers=learnt_numbers
        )
        return StatisticalEngine(source, options, described["num_beams"], described["distortion_limit"])
    except Exception as error:  # tokenizers raises nothing narrower
        raise RunError(
            f"Cannot read the statistical model in {folder}: {error}. Restore it from a copy, or train again."
        ) from error


def check_files_agree(folder: Path) -> None:
    """Refuse a tokenizer or a phrase table from another model, as far as sizes and ids can show it."""
    engine = open_engine(folder)
    tokenizer, table = engine.source_subwords.tokenizer, engine.options.table
    sources = table.arrays["sources"]
    # The phrases are made of the subwords of the words that training saw.
    seen = {token.id for word in engine.source_subwords.words for token in tokenizer.model.tokenize(word)}
    if not set(np.unique(sources).tolist()) - {PAD} <= seen or UNKNOWN in seen:
        mismatch = TOKENIZER
    elif table.arrays["targets"].max() >= len(engine.options.texts):
        mismatch = PHRASES
    else:
        return
    raise RunError(
        f"{folder / mismatch} and the files beside it are of different models. Restore them from a copy."
    )
