"""A Marian model with its vocabulary."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from hf_bantu.batch import Batch, Sentences, Side
from hf_bantu.languages import Direction
from hf_bantu.models.marian.guidance import Guidance
from hf_bantu.models.marian.model import open_model
from hf_bantu.models.marian.packed import predict, predict_slots
from hf_bantu.models.marian.rescoring import log_probs
from hf_bantu.models.marian.search import Hypothesis, can_follow, search
from hf_bantu.tokenization import Vocabulary
from hf_bantu.training.steps.lanes import in_lanes
from hf_bantu.translation.engines.engine import LogProb, RescoringNetwork, Translation
from hf_bantu.translation.engines.guided import GuidableEngine
from hf_bantu.translation.engines.transformers_engine import TaggedEngine

FEWEST_FOR_LANES = 32  # sentences. With fewer, the lanes mostly wait for Python.


class MarianEngine(TaggedEngine, GuidableEngine, RescoringNetwork):
    cpu_batch_sentences = 128

    @property
    def runs_in_lanes(self) -> bool:
        return not self.model.config.attention_dropout

    def predict(self, batch: Batch, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        if self.model.training:
            self.model.config.dropout = dropout  # so that the saved model says what it last trained with
        return predict(self.model, batch, dropout)

    def predict_slots(self, batch: Batch, dropout: Tensor, compiled: bool) -> Tensor:
        return predict_slots(self.model, batch, dropout, compiled)

    def candidates(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[list[str]]:
        if not can_follow(self.model.generation_config):
            return [[translation.text] for translation in self.translate(texts, direction, beams)]
        sources, width = self.encode_sources(texts, direction), self._width(beams)
        found = self._batcher().map(lambda batch: self._search(batch, width), sources, width)
        return [self.decode([hypothesis.ids for hypothesis in hypotheses]) for hypotheses in found]

    def log_probs(
        self, texts: Sequence[str], candidates: Sequence[Sequence[str]], direction: Direction
    ) -> list[list[LogProb]]:
        model = self.model.eval()
        targets = [
            [ids[: self.positions] for ids in self.encode_targets(own, direction)] for own in candidates
        ]
        sentences = list(zip(self.encode_sources(texts, direction), targets, strict=True))
        totals = in_lanes(lambda share: [log_probs(model, *one) for one in share], sentences, model.device)
        return [list(map(LogProb, sums, map(len, own))) for sums, own in zip(totals, targets, strict=True)]

    def translate_towards(
        self,
        texts: Sequence[str],
        direction: Direction,
        beams: int | None,
        drafts: Sequence[str],
        strength: float,
    ) -> list[Translation]:
        sources, width = self.encode_sources(texts, direction), self._width(beams)
        draft_of = dict(zip(map(tuple, sources), self.encode_targets(drafts, direction), strict=True))
        start_id, device = self.model.config.decoder_start_token_id, self.model.device

        def generate(batch: Sentences) -> list[Translation]:
            guidance = Guidance([draft_of[tuple(source)] for source in batch], strength, start_id, device)
            if not can_follow(self.model.generation_config):
                return self._scored(batch, self._generated_ids(batch, direction, width, guidance))
            outputs = [best.ids for best, *_ in self._search(batch, width, guidance)]
            return self._scored(batch, Side.of(outputs).to(device).filled(self.pad_id))

        return self._batcher().map(generate, sources, width)

    def _generate(self, sources: Sentences, direction: Direction, beams: int) -> list[Translation]:
        if not can_follow(self.model.generation_config):
            return super()._generate(sources, direction, beams)
        outputs, scores = zip(*(best for best, *_ in self._search(sources, beams)), strict=True)
        return list(map(Translation, self.decode(outputs), scores))

    def _search(
        self, sources: Sentences, beams: int, guidance: Guidance | None = None
    ) -> list[list[Hypothesis]]:
        model = self.model.eval()

        def of_share(share: Sentences) -> list[list[Hypothesis]]:
            return search(model, share, [self.output_limit(len(source)) for source in share], beams, guidance)

        if guidance or len(sources) < FEWEST_FOR_LANES:  # guidance keeps its own list of the sentences
            return of_share(sources)
        return in_lanes(of_share, sources, model.device)


def open_engine(folder: Path) -> MarianEngine:
    return MarianEngine(open_model(folder), Vocabulary.open(folder))
