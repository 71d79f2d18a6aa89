"""Find what a pretrained tokenizer loses, and add pieces and tags to it.

`add_tokens` would cut a word at the new character, and put a space there on decoding. So the pieces go into
the tokenizer's own model.
"""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hf_bantu.models.pretrained.checkpoint import with_own_unknown
from hf_bantu.system.files import read_json, write_json

MOST_SHOWN = 30


def lost_pieces(tokenizer: Any, texts: Iterable[str], *, is_target: bool) -> set[str]:
    """What the texts need and the vocabulary lacks: characters, and rarely a longer piece."""
    if tokenizer.is_fast:
        backend = tokenizer.backend_tokenizer
        normalised = map(backend.normalizer.normalize_str, texts) if backend.normalizer else texts
        signs = {sign for text in normalised for sign in text}
        return {sign for sign in signs if not sign.isspace() and backend.token_to_id(sign) is None}
    if not hasattr(tokenizer, "encoder"):  # ByT5 reads bytes
        return set()
    cutter = getattr(tokenizer, "sp_model", None) or (
        tokenizer.spm_target if is_target else tokenizer.spm_source
    )
    lost: set[str] = set()
    for piece in {piece for text in texts for piece in cutter.encode(text, out_type=str)}:
        if piece not in tokenizer.encoder:
            # SentencePiece joins unknown characters that stand together.
            lost.update(piece if cutter.is_unknown(cutter.piece_to_id(piece)) else [piece])
    return lost


def shown(pieces: Collection[str]) -> str:
    names = [piece if piece.isprintable() else ascii(piece) for piece in sorted(pieces)[:MOST_SHOWN]]
    return " ".join(names) + (f" and {len(pieces) - MOST_SHOWN} more" if len(pieces) > MOST_SHOWN else "")


def extended(tokenizer: Any, pieces: list[str], tags: list[str]) -> Any:
    """A tokenizer that has them too. The ids of its control tokens may have moved."""
    with TemporaryDirectory() as scratch:
        tokenizer.save_pretrained(scratch)
        extend = _extend_backend if tokenizer.is_fast else _extend_sentencepiece
        return extend(tokenizer, Path(scratch), pieces, tags)


def _extend_backend(tokenizer: Any, folder: Path, pieces: list[str], tags: list[str]) -> Any:
    whole = read_json(folder / "tokenizer.json")
    vocabulary = whole["model"]["vocab"]
    # Added tokens are numbered after the model's own, so they join those to keep their ids.
    added = [token["content"] for token in whole["added_tokens"] if token["id"] >= len(vocabulary)]
    if whole["model"]["type"] == "Unigram":
        rarest = min(score for _, score in vocabulary)
        vocabulary += [[piece, rarest] for piece in (*added, *pieces)]
    else:
        vocabulary.update({piece: id_ for id_, piece in enumerate((*added, *pieces), len(vocabulary))})
    (folder / "tokenizer.json").write_text(json.dumps(whole), encoding="utf-8")
    tokenizer = with_own_unknown(type(tokenizer).from_pretrained(folder))
    tokenizer.add_special_tokens({"extra_special_tokens": tags}, replace_extra_special_tokens=False)
    return tokenizer


def _extend_sentencepiece(tokenizer: Any, folder: Path, pieces: list[str], tags: list[str]) -> Any:
    tokens = sorted(tokenizer.encoder, key=tokenizer.encoder.get)
    tokens += [piece for piece in pieces if piece not in tokenizer.encoder]
    characters = [piece for piece in pieces if len(piece) == 1]
    if hasattr(tokenizer, "spm_source"):
        files = {"source_spm": "source.spm", "target_spm": "target.spm"}
        options = {"source_lang": tokenizer.source_lang, "target_lang": tokenizer.target_lang}
        # <pad> stays last, where CTranslate2's converter looks for it.
        tokens = sorted([*tokens, *tags], key=lambda token: token == tokenizer.pad_token)
        vocabulary_key = "vocab"
    else:
        files, vocabulary_key = {"spm_file": "sentencepiece.bpe.model"}, "vocab_file"
        # M2M-100 numbers its languages from the end of the vocabulary, in their own order.
        specials = dict.fromkeys(
            [*tokenizer.lang_token_to_id, *map(str, tokenizer.extra_special_tokens), *tags]
        )
        options = {"language_codes": tokenizer.language_codes, "additional_special_tokens": list(specials)}
    for name in files.values():
        _add_characters(folder / name, characters)
    write_json(folder / "vocab.json", {token: id_ for id_, token in enumerate(tokens)})
    paths = {key: str(folder / name) for key, name in {**files, vocabulary_key: "vocab.json"}.items()}
    return type(tokenizer)(**paths, **options, model_max_length=tokenizer.model_max_length)


def _add_characters(file: Path, characters: list[str]) -> None:
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    model = ModelProto.FromString(file.read_bytes())
    known, rarest = {entry.piece for entry in model.pieces}, min(entry.score for entry in model.pieces)
    for character in characters:
        if character not in known:
            model.pieces.add(piece=character, score=rarest)
    file.write_bytes(model.SerializeToString())
