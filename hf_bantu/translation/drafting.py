"""From segments to drafts: the steps around the model, for every family and engine."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hf_bantu.languages import Direction, in_wrong_language
from hf_bantu.translation.checks.doubts import find_doubts, risk
from hf_bantu.translation.drafts import Doubt, Draft, Edits, Part, Segment, Sentence, joined
from hf_bantu.translation.engines.chain import Hop, Work, pass_through
from hf_bantu.translation.placeholders.markup import Markup
from hf_bantu.translation.placeholders.masking import MASK, Masks
from hf_bantu.translation.placeholders.positions import insert_word
from hf_bantu.translation.sentences import cells_of, has_letters, split_sentences
from hf_bantu.translation.terminology.enforcing import apply_glossary
from hf_bantu.translation.terminology.glossary import Glossary
from hf_bantu.translation.terminology.memory import Memory

logger = logging.getLogger(__name__)


class _Unit:
    """A masked sentence, or several that the memory holds together."""

    def __init__(self, source: str, masks: Masks, memory: Memory) -> None:
        self.source = self.translation = source
        self.masks, self.markup = masks, Markup(source, masks)
        self.work = Work(self.markup.text, masks)
        self.forced_terms: list[str] = []
        self.approved = memory.look_up(masks.visible(source))
        self.needs_model = not self.approved and has_letters(source)
        if self.approved:
            self._take_approved(self.approved)

    def _take_approved(self, text: str) -> None:
        """It is used as written, but a format's own parts must still come back."""
        self.markup.keep_given_tags()
        for found in MASK.finditer(self.markup.text):
            span = self.masks[found[0]]
            if span.given and span.text and span.text in text:
                text = text.replace(span.text, found[0], 1)
            elif span.given:
                text = insert_word(text, found[0], found.start() / len(self.markup.text))
                self.work.put_back.append(span.text)
        self.work.text = text


@dataclass
class _Line:
    masks: Masks
    cells: list[tuple[str, list[_Unit]]]  # each with its margin

    def parts(self) -> list[Part]:
        cells = (margin + " ".join(unit.translation for unit in units) for margin, units in self.cells)
        return self.masks.parts("\t".join(cells))


@dataclass(frozen=True, kw_only=True)
class Drafter:
    hops: Sequence[Hop]
    direction: Direction
    beams: int | None
    memory: Memory
    glossary: Glossary | None
    # The model's other languages. None skips the language identifier, where nobody will read the doubts.
    other_languages: Sequence[str] | None

    def draft(self, segments: Sequence[Segment]) -> list[Draft]:
        texts = [[self._read(line) for line in _lines(segment)] for segment in segments]
        units = [unit for lines in texts for unit in _units(lines)]
        self._translate([unit for unit in units if unit.needs_model])
        self._lay_markup([unit for unit in units if unit.needs_model or unit.approved])
        wrong = self._in_wrong_language([unit for unit in units if unit.needs_model])

        drafts = []
        for lines in texts:
            parts = [part for line in lines for part in ("\n", *line.parts())][1:]
            worded = [unit for unit in _units(lines) if unit.needs_model or unit.approved]
            drafts.append(
                Draft(tuple(joined(parts)), tuple(self._account(unit, unit in wrong) for unit in worded))
            )
        return drafts

    def _read(self, parts: list[Part]) -> _Line:
        masks, cells = Masks(), []
        for margin, text in cells_of(masks.hide_given(parts), masks):
            is_approved = self.memory.look_up(masks.visible(text))
            sentences = [text] if is_approved else split_sentences(text, masks, self.direction.source)
            cells.append((margin, [_Unit(sentence, masks, self.memory) for sentence in sentences]))
        return _Line(masks, cells)

    def _pass_through(self, works: Sequence[Work]) -> None:
        pass_through(self.hops, works, self.beams)

    def _translate(self, units: list[_Unit]) -> None:
        works = [unit.work for unit in units]
        self._pass_through(works)
        if empty := sum(work.was_empty for work in works):
            logger.warning("Sentences left as they were, since the model gave nothing for them: %d.", empty)
        if self.glossary:
            sources = [unit.markup.text for unit in units]
            for unit, terms in zip(
                units, apply_glossary(self.glossary, sources, works, self._pass_through), strict=True
            ):
                unit.forced_terms = [unit.masks.visible(term.target) for term in terms]

    def _lay_markup(self, units: list[_Unit]) -> None:
        changed = [unit for unit in units if unit.work.text != unit.markup.text]
        phrases = [{phrase: Work(phrase, unit.masks) for phrase in unit.markup.phrases()} for unit in changed]
        self._pass_through([work for each in phrases for work in each.values()])
        for unit, alone in zip(changed, phrases, strict=True):
            translated = {phrase: work.text for phrase, work in alone.items()}
            unit.translation, is_guessed = unit.markup.lay_on(unit.work.text, translated)
            if is_guessed:
                unit.work.put_back.append("the formatting")

    def _in_wrong_language(self, units: list[_Unit]) -> set[_Unit]:
        if self.other_languages is None or not units:
            return set()
        texts = [MASK.sub("", unit.work.text) for unit in units]
        verdicts = in_wrong_language(texts, self.direction, self.other_languages)
        return {unit for unit, is_wrong in zip(units, verdicts, strict=True) if is_wrong}

    def _account(self, unit: _Unit, is_wrong_language: bool) -> Sentence:
        source, text, work = unit.masks.visible(unit.source), unit.masks.visible(unit.translation), unit.work
        language = self.direction.target if is_wrong_language else None
        doubts: tuple[Doubt, ...] = tuple(find_doubts(source, text, work, unit.forced_terms, language))
        edits = Edits(int(bool(work.put_back or work.removed)), int(work.loop_cut), int(work.was_empty))
        if unit.approved:
            doubts = tuple(doubt for doubt in doubts if doubt.kind == "span")
            return Sentence(source, text, None, edits, doubts, approved=True)
        return Sentence(source, text, work.score, edits, doubts, risk(source, text, work, doubts))


def _lines(segment: Segment) -> list[list[Part]]:
    lines: list[list[Part]] = [[]]
    for part in joined(segment.parts):
        first, *further = part.split("\n") if isinstance(part, str) else [part]
        lines[-1].append(first)
        lines += [[line] for line in further]
    return lines


def _units(lines: Sequence[_Line]) -> Iterator[_Unit]:
    return (unit for line in lines for _, units in line.cells for unit in units)
