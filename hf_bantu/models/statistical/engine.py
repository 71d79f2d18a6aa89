"""A statistical model as the rest of the package uses it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from hf_bantu.languages import Direction
from hf_bantu.models.statistical.decoder import Hypothesis, path, search
from hf_bantu.models.statistical.options import Options
from hf_bantu.models.statistical.subwords import UNKNOWN, SourceSubwords, Subword, join
from hf_bantu.translation.engines.engine import Alignment, Engine, Translation
from hf_bantu.translation.sentences import has_words, plain_sentences

LONGEST = 2000  # characters. Search takes linear time, but keeps all its hypotheses until the end.
REMEMBERED = 8192  # sentences: a run scores this system alone and as a guide, on the same ones
EDGES = 2  # a sentence pays for its start and end too, which would make every short one look doubtful


@dataclass(frozen=True)
class StatisticalEngine(Engine):
    source_subwords: SourceSubwords
    options: Options
    beams: int
    distortion_limit: int
    low_score = -4.0

    def with_weights(self, weights: Mapping[str, float]) -> "StatisticalEngine":
        old = self.options
        return replace(
            self, options=Options(old.table, old.model, old.texts, weights, fills_numbers=old.fills_numbers)
        )

    @property
    def prefers_curly_quotes(self) -> bool:
        return " ’" in self.source_subwords.words and " '" not in self.source_subwords.words

    def fits(self, text: str, direction: Direction) -> bool:
        return len(text) <= LONGEST

    def search(self, text: str, beams: int | None = None) -> Hypothesis:
        source = self.source_subwords.split(text)
        return search(source, self.options, beams=beams or self.beams, distortion_limit=self.distortion_limit)

    def translate(self, texts: Sequence[str], direction: Direction, beams: int | None) -> list[Translation]:
        return [self._remembered(text, beams) for text in texts]

    @cached_property
    def _remembered(self) -> Callable[[str, int | None], Translation]:
        return lru_cache(REMEMBERED)(self._translate)

    def _translate(self, text: str, beams: int | None) -> Translation:
        best = self.search(text, beams)
        return Translation(text_of(path(best), text), best.score / (best.coverage.bit_count() + EDGES))

    def align(self, source: str, translation: str, direction: Direction) -> Alignment | None:
        """The phrases that the model used, if this is its own translation at its saved number of beams."""
        for sentences in (plain_sentences(source, direction.source), [source]):
            alignment = self._phrase_alignment(sentences)
            if _letters("".join(alignment.target)) == _letters(translation):
                return alignment
        return None

    def _phrase_alignment(self, sentences: Sequence[str]) -> Alignment:
        source: list[Subword] = []
        target: list[tuple[str, range]] = []
        for sentence in sentences:
            at = len(source)
            if has_words(sentence):
                source += self.source_subwords.split(sentence)
                for step in path(self.search(sentence)):
                    target += [
                        (each.text, range(at + step.start, at + step.end)) for each in step.option.subwords
                    ]
            else:
                source.append(Subword(UNKNOWN, f" {sentence}"))
                target.append((f" {sentence}", range(at, at + 1)))
        weights = [[(index in span) / len(span) for index in range(len(source))] for _, span in target]
        return Alignment([subword.text for subword in source], [text for text, _ in target], weights)


def text_of(steps: Sequence[Hypothesis], source: str) -> str:
    return join([subword for step in steps for subword in step.option.subwords], source)


def _letters(text: str) -> str:
    return "".join(text.split()).casefold()
