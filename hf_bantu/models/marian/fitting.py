"""Train one stage of a Marian model."""

import torch
from transformers import set_seed

from hf_bantu.languages import tag
from hf_bantu.models import lora, neural
from hf_bantu.models.family import Fitted, Job
from hf_bantu.models.marian.engine import MarianEngine, open_engine
from hf_bantu.models.marian.language_bias import language_bias
from hf_bantu.models.marian.model import new_model
from hf_bantu.models.marian.settings import Architecture
from hf_bantu.models.token_tables import closest_relative, fit_to_vocabulary, hold_pad_at_zero
from hf_bantu.training.data.auxiliary_tasks import denoisings, reversals, texts_by_language


def fit(job: Job) -> Fitted:
    folder = job.parent or (job.base and job.base.folder)
    auxiliary_tasks = reversals(job.train, job.settings.reverse_ratio)
    auxiliary_tasks += denoisings(job.train, job.settings.denoising_ratio, job.seed)
    directions = [*job.train, *(task.direction for task in auxiliary_tasks)]
    targets = sorted({direction.target for direction in directions})
    engine = open_engine(folder) if folder else _new_engine(job, targets)
    known = engine.vocabulary.languages
    relatives = {code: closest_relative(code, known) for code in targets if code not in known}
    if relatives:
        engine = _with_tags(engine, relatives)
    engine.set_decoding(beams=job.settings.num_beams, length_penalty=job.settings.length_penalty)
    hold_pad_at_zero(engine.model)
    engine.model.final_logits_bias.zero_()  # training would learn to cancel a parent's language bias
    with lora.adapted(engine.model, job, list(map(engine.vocabulary.tag_id, targets))):
        fitted = neural.train(job, engine, auxiliary_tasks)
    if job.only_into:
        bias = language_bias(engine.vocabulary, texts_by_language(job.train), job.only_into)
        engine.model.final_logits_bias.copy_(torch.from_numpy(bias))
    added = {"added": {"languages": relatives, "characters": []}} if relatives else {}
    return fitted._replace(record={**fitted.record, **added})


def _with_tags(engine: MarianEngine, relatives: dict[str, str | None]) -> MarianEngine:
    old, new = engine.vocabulary, engine.vocabulary.with_tags(relatives)
    seeds = {tag(code): list(map(tag, [like] if like else old.languages)) for code, like in relatives.items()}
    fit_to_vocabulary(engine.model, old.tokenizer.get_vocab(), new.tokenizer.get_vocab(), seeds)
    return MarianEngine(engine.model, new)


def _new_engine(job: Job, targets: list[str]) -> MarianEngine:
    vocabulary = neural.new_vocabulary(job, targets)
    set_seed(job.seed)
    return MarianEngine(new_model(vocabulary, **job.settings.part(Architecture)), vocabulary)
