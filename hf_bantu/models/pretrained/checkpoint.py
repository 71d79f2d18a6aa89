"""Tell which kind of pretrained model a folder holds, and open it without running any code of its own."""

import json
import warnings
from pathlib import Path
from typing import Any

from hf_bantu.errors import RunError
from hf_bantu.system.extras import require
from hf_bantu.system.files import read_json

T5_TYPES = ("t5", "mt5")
MODEL_TYPES = ("marian", "m2m_100", *T5_TYPES)
# By tokenizer class: what it saves beside tokenizer_config.json.
TOKENIZER_FILES = {
    "MarianTokenizer": ["vocab.json", "source.spm", "target.spm"],
    "M2M100Tokenizer": ["vocab.json", "sentencepiece.bpe.model"],
    "NllbTokenizer": ["tokenizer.json"],
    "T5Tokenizer": ["tokenizer.json"],
    "ByT5Tokenizer": [],
}
CHOICES = "Give a run of hf_bantu, or an OPUS-MT, NLLB, M2M-100, MADLAD-400, T5, mT5 or ByT5 model."


def model_type(folder: Path) -> str:
    """Refuses, without importing torch, what cannot be opened."""
    if not (folder / "config.json").is_file():
        raise RunError(f"{folder} has no manifest.json and no config.json. {CHOICES}")
    config = read_json(folder / "config.json")
    found = config.get("model_type") if isinstance(config, dict) else None
    if found not in MODEL_TYPES:
        raise RunError(f"{folder} has no manifest.json, and its model is of the type {found}. {CHOICES}")
    if config.get("share_encoder_decoder_embeddings") is False:
        raise RunError(f"The model in {folder} has two vocabularies. Choose one with a shared vocabulary.")
    if not weight_files(folder):
        raise RunError(f"{folder} has no model.safetensors or pytorch_model.bin. Copy or fetch it again.")
    if not (folder / "tokenizer.json").is_file() and [*folder.glob("*.spm"), *folder.glob("*.model")]:
        require("sentencepiece")
    return found


def weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors")) or sorted(folder.glob("pytorch_model*.bin"))


def open_tokenizer(folder: Path) -> Any:
    from transformers import AutoTokenizer

    warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")  # which it never calls
    try:
        tokenizer = AutoTokenizer.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, clean_up_tokenization_spaces=False
        )
    except Exception as error:  # it lets through the errors of every library under it
        raise RunError(f"Cannot open the tokenizer in {folder}: {error}. Copy or fetch it again.") from error
    if (kind := type(tokenizer).__name__) not in TOKENIZER_FILES:
        raise RunError(f"{folder} has no manifest.json, and its tokenizer is a {kind}. {CHOICES}")
    # Without its file, a tokenizer opens all the same, and knows no word.
    if TOKENIZER_FILES[kind] and not any(
        (folder / n).is_file() for n in tokenizer.vocab_files_names.values()
    ):
        raise RunError(f"{folder} lacks {', '.join(TOKENIZER_FILES[kind])}. Copy or fetch it again.")
    if getattr(tokenizer, "legacy_behaviour", False):  # early copies of NLLB put the language last
        tokenizer.legacy_behaviour = tokenizer.init_kwargs["legacy_behaviour"] = False
    return with_own_unknown(tokenizer)


def with_own_unknown(tokenizer: Any) -> Any:
    """T5's tokenizer class reads an unknown character as id 2, which in MADLAD-400 ends the sentence."""
    if type(tokenizer).__name__ == "T5Tokenizer" and tokenizer.unk_token_id != 2:
        from tokenizers.models import Unigram

        backend = tokenizer.backend_tokenizer
        vocabulary = json.loads(backend.to_str())["model"]["vocab"]
        backend.model = Unigram(list(map(tuple, vocabulary)), unk_id=tokenizer.unk_token_id)
    return tokenizer


def open_model(folder: Path, dropout: float | None = None) -> Any:
    """In float32, since the small updates of fine-tuning vanish in half-precision weights."""
    import torch
    from transformers import AutoModelForSeq2SeqLM

    kind = model_type(folder)
    changes: dict[str, Any] = {}
    if dropout is not None:
        no_skipping = {"encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0}
        changes = {"dropout_rate": dropout} if kind in T5_TYPES else {"dropout": dropout, **no_skipping}
    try:
        model, report = AutoModelForSeq2SeqLM.from_pretrained(
            folder,
            local_files_only=True,
            trust_remote_code=False,
            use_kernels=False,  # they are remote code too, which a GPU would fetch from the Hub
            dtype=torch.float32,
            output_loading_info=True,
            **changes,
        )
    except Exception as error:  # as above
        raise RunError(f"Cannot open the model in {folder}: {error}. Copy or fetch it again.") from error
    if missing := sorted(report["missing_keys"]):
        raise RunError(f"The model in {folder} lacks weights, such as {missing[0]}. Give a whole model.")
    if model.get_output_embeddings().weight is not model.get_input_embeddings().weight:
        model.config.tie_word_embeddings = False  # transformers 5 says of every T5 that it is tied
    if kind == "marian":  # loading unfreezes the positions, but they are never saved
        model.model.encoder.embed_positions.requires_grad_(False)
        model.model.decoder.embed_positions.requires_grad_(False)
    return model
