"""A Generate stage: translate text into new pairs."""

import logging
import random
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from accelerate import PartialState

from hf_bantu.corpus.cleaning.synthetic import filter_synthetic
from hf_bantu.corpus.text import key
from hf_bantu.languages import Direction
from hf_bantu.loading import open_engine, open_model
from hf_bantu.models import find_family
from hf_bantu.models.family import Fitted
from hf_bantu.plan import TEACHER, Generate, Train
from hf_bantu.records import MANIFEST, Json, read_manifest
from hf_bantu.runner.stages.jobs import PAIRS, Jobs
from hf_bantu.system.files import read_json, write_json
from hf_bantu.training.schedule import Budget
from hf_bantu.translation.translator import Hop, Translator

logger = logging.getLogger(__name__)

CHUNK_LINES = 500  # saved together, so a kill loses no more


@dataclass(frozen=True)
class Generation:
    stage: Generate
    jobs: Jobs
    checkpoints: Path

    def run(self) -> Fitted:
        processes, texts = PartialState(), self._texts()
        chunks = {
            self.checkpoints / f"chunk-{number}.json": texts[start : start + CHUNK_LINES]
            for number, start in enumerate(range(0, len(texts), CHUNK_LINES))
        }
        if done := sum(len(chunk) for file, chunk in chunks.items() if file.exists()):
            logger.info("Resuming from sentence %d.", done)
        spent, seconds = 0.0, self.jobs.budget(self.stage).seconds
        for file in list(chunks)[processes.process_index :: processes.num_processes]:
            if not file.exists():
                if seconds and spent > seconds:
                    break
                write_json(file, self._translated(chunks[file]))
            spent += read_json(file)["seconds"]
        processes.wait_for_everyone()
        return self._filtered([read_json(file) for file in chunks if file.exists()], len(texts))

    def _texts(self) -> list[str]:
        """Shuffled, so that a part of them is a fair sample."""
        corpus, direction = self.jobs.corpus, self.stage.direction
        lines = corpus.text_in(direction.source)
        if self.jobs.spec.minutes_needed:
            logger.info("Nothing is translated, since the network has too little time to learn from it.")
            return []
        if self.stage.distil:
            texts = list(dict.fromkeys([*corpus.sentences(direction.source), *lines]))
            logger.info(f"Translating {len(texts):,} lines.")
        else:
            paired = set(map(key, corpus.pairs("train", direction)["source"][:]))
            texts = [line for line in lines if key(line) not in paired]
            logger.info(
                f"Translating {len(texts):,} lines; {len(lines) - len(texts):,} more have a real pair."
            )
        return random.Random(0).sample(texts, len(texts))

    def _translated(self, texts: list[str]) -> Json:
        started, (source, target) = time.perf_counter(), self.stage.direction
        translator, beams, engine = self._model
        translations = translator.translate(texts, source=source, to=target, beams=beams)
        seconds = time.perf_counter() - started
        return {"texts": texts, "translations": translations, "seconds": seconds, "engine": engine}

    @cached_property
    def _model(self) -> tuple[Translator, int | None, str]:
        """The translator, its beams, and the name of the engine that runs it."""
        jobs, using, direction = self.jobs, self.stage.using, self.stage.direction
        settings = jobs.settings[jobs.spec.family_name]
        if using == TEACHER:
            assert jobs.spec.teacher
            translator = open_model(jobs.spec.teacher.folder, device=settings.wanted_device)
            return translator, None, _engine_of(jobs.spec.teacher.folder, direction)
        stage = using if isinstance(using, Train) else Train(direction, family=using)
        name = jobs.spec.family_of(stage)
        family = find_family(name)
        wanted = settings.scoring_engine if family.exports else None
        with TemporaryDirectory() as scratch:
            folder = jobs.products.get(stage) or self._quick_model(stage, Path(scratch) / "model")
            engine = open_engine(family, folder, wanted, settings.wanted_device)
        beams = family.generating_beams(jobs.spec.settings.typed().get("num_beams"))
        return Translator({direction: [Hop(engine, direction)]}), beams, wanted or family.library

    def _quick_model(self, stage: Train, folder: Path) -> Path:
        seconds = self.jobs.budget(self.stage).seconds
        job = self.jobs.alone(stage, Budget(seconds=seconds and seconds / 2), time.perf_counter(), folder)
        find_family(str(stage.family)).fit(job).save(folder)
        return folder

    def _filtered(self, chunks: list[Json], available: int) -> Fitted:
        texts = [line for chunk in chunks for line in chunk["texts"]]
        translations = [line for chunk in chunks for line in chunk["translations"]]
        if len(texts) < available:
            logger.warning(
                f"There was time for {len(texts):,} of the {available:,} lines. Give more --minutes for all."
            )
        direction, jobs = self.stage.direction, self.jobs
        sides, removed = filter_synthetic(
            texts,
            translations,
            direction,
            filters=jobs.request.options.filters(),
            held_out=jobs.corpus.held_out_keys,
        )
        kept = len(sides[direction.source])
        counts = ", ".join(f"{count:,} {reason}" for reason, count in removed.items())
        logger.info(f"{kept:,} synthetic pairs; removed: {counts or 'none'}")
        if texts and not kept:
            logger.warning("No synthetic pair is left, so training goes on with the real pairs alone.")
        record = {
            "pairs": kept,
            "sentences": len(texts),
            "removed": removed,
            "seconds": sum(chunk["seconds"] for chunk in chunks),
            "engine": ", ".join(sorted({chunk.get("engine", "not recorded") for chunk in chunks})),
        }
        return Fitted(record, lambda folder: write_json(folder / PAIRS, sides))


def _engine_of(model: Path, direction: Direction) -> str:
    if not (model / MANIFEST).is_file():
        return "transformers"
    manifest = read_manifest(model)
    if manifest.export:
        return "ctranslate2"
    parts = manifest.routes[str(direction)][0].parts
    return " with ".join(find_family(manifest.families[part]).library for part in parts)
