"""Fine-tune a pretrained model for one stage, after adding the languages and characters that it lacks."""

import logging
import unicodedata
from dataclasses import asdict
from typing import Any

from hf_bantu.languages import Direction
from hf_bantu.models import lora, neural
from hf_bantu.models.family import Fitted, Job
from hf_bantu.models.pretrained.checkpoint import open_model, open_tokenizer
from hf_bantu.models.pretrained.engine import PretrainedEngine
from hf_bantu.models.pretrained.naming import Marks, Naming, crossed, find_naming
from hf_bantu.models.pretrained.vocabulary import extended, lost_pieces, shown
from hf_bantu.models.token_tables import closest_relative, fit_to_vocabulary, hold_pad_at_zero
from hf_bantu.records import Json
from hf_bantu.translation.spelling import straightened

logger = logging.getLogger(__name__)


def fit(job: Job) -> Fitted:
    folder, settings = job.parent or (job.base and job.base.folder), job.settings
    assert folder, "the family refuses a plan without a base"
    model = open_model(folder, settings.dropout)
    tokenizer, added = _extend(model, open_tokenizer(folder), job)
    engine, directions = PretrainedEngine(model, tokenizer), crossed(job.train)
    engine.naming.note(directions)
    marks = {direction: engine.naming.marks(direction) for direction in directions}
    forced, *other_forced = {own.forced_tag for own in marks.values()}
    engine.set_decoding(
        beams=settings.num_beams,
        length_penalty=settings.length_penalty,
        forced_tag=None if other_forced else forced,
    )
    if model.config.model_type == "marian":
        hold_pad_at_zero(model)
    tags = {tag for own in marks.values() for tag in (own.source_tag, own.forced_tag) if tag}
    with lora.adapted(model, job, [engine.ids[token] for token in (*tags, *added["characters"])]):
        fitted = neural.train(job, engine)
    if default_source := _src_lang(tokenizer, marks[directions[0]]):
        tokenizer.src_lang = default_source
    described = {
        "architecture": type(model).__name__,
        "all_parameters": model.num_parameters(),
        "positions": engine.positions,
        "added": added,
        "naming": {
            str(key): {**asdict(own), "src_lang": _src_lang(tokenizer, own)} for key, own in marks.items()
        },
    }
    return fitted._replace(record={**fitted.record, **described})


def _extend(model: Any, tokenizer: Any, job: Job) -> tuple[Any, Json]:
    """The tokenizer that serves the stage, with the model changed to match, and what was added."""
    naming = find_naming(tokenizer, model.config)
    tags, pieces = naming.new_tags(job.train), _lost(naming, job)
    if not tags and not pieces:
        return tokenizer, {"languages": {}, "characters": []}
    if pieces:
        logger.warning("The tokenizer loses %s from the training text. They are added to it.", shown(pieces))
    relatives = {code: closest_relative(code, naming.tags) for code in tags}
    seeds = {piece: [_most_like(piece, naming)] for piece in pieces}
    for code, relative in relatives.items():
        seeds[tags[code]] = (
            [naming.tags[relative]] if relative else list(naming.all_tags or naming.vocabulary)
        )
    tokenizer = extended(tokenizer, pieces, list(tags.values()))
    fit_to_vocabulary(model, naming.vocabulary, tokenizer.get_vocab(), seeds)
    return tokenizer, {"languages": relatives, "characters": pieces}


def _lost(naming: Naming, job: Job) -> list[str]:
    lost: set[str] = set()
    for direction, rows in (*job.train.items(), *job.synthetic.items()):
        written = rows["source"][:]  # which is how plain transformers will be given them
        sources = {
            _prompt(naming, direction),
            *written,
            *(straightened(text, direction.source) for text in written),
        }
        lost |= lost_pieces(naming.tokenizer, sources, is_target=False)
        lost |= lost_pieces(naming.tokenizer, rows["target"][:], is_target=True)
    return sorted(lost)


def _prompt(naming: Naming, direction: Direction) -> str:
    return "" if naming.lacking(direction) else naming.marks(direction).prompt


def _most_like(piece: str, naming: Naming) -> str:
    """The plain sign, as d for ḓ or a straight quote, or else what the model has read it as until now."""
    letter = unicodedata.normalize("NFD", straightened(piece, "en"))[0]
    return letter if len(piece) == 1 and letter in naming.vocabulary else naming.tokenizer.unk_token


def _src_lang(tokenizer: Any, marks: Marks) -> str | None:
    """The tokenizer's own name for the source language. M2M-100's takes only its first hundred."""
    if not marks.forced_tag:
        return None
    if not hasattr(tokenizer, "lang_code_to_token"):
        return marks.source_tag
    return next((code for code, tag in tokenizer.lang_code_to_token.items() if tag == marks.source_tag), None)
