"""From segments to drafts: the steps around the model, for every family and engine."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from hf_bantu.languages import Direction, in_wrong_language
from hf_bantu.translation.checks.checker import Checker
from hf_bantu.translation.checks.doubts import find_doubts
from hf_bantu.translation.drafts import EDITS, Draft, Part, Segment, Sentence, joined
from hf_bantu.translation.engines.chain import Hop, pass_through
from hf_bantu.translation.placeholders.masking import PLACEHOLDER, Placeholders
from hf_bantu.translation.placeholders.positions import insert_word
from hf_bantu.translation.placeholders.sentence import MaskedSentence
from hf_bantu.translation.placeholders.unseen import hide_unseen, show_unseen
from hf_bantu.translation.sentences import cells_of, has_letters, may_be_meaning, split_sentences
from hf_bantu.translation.terminology.enforcing import apply_glossary
from hf_bantu.translation.terminology.glossary import Glossary
from hf_bantu.translation.terminology.memory import Memory

logger = logging.getLogger(__name__)


# A line's placeholders, and for each of its cells the margin and the sentences.
Line = tuple[Placeholders, list[tuple[str, list[MaskedSentence]]]]


@dataclass(frozen=True, kw_only=True)
class Drafter:
    hops: Sequence[Hop]
    direction: Direction
    beams: int | None
    memory: Memory
    glossary: Glossary | None
    checker: Checker
    # The model's other languages. None skips the slower checks, where nobody will read the doubts.
    other_languages: Sequence[str] | None

    def draft(self, segments: Sequence[Segment]) -> list[Draft]:
        texts = [[self._read(line) for line in _lines(segment)] for segment in segments]
        worded = [sentence for lines in texts for sentence in _worded(lines)]
        for_model = [sentence for sentence in worded if not sentence.is_approved]
        self._translate(for_model)
        wrong = self._in_wrong_language(for_model)
        tagged = self._with_tags(worded)
        drafts = []
        for lines in texts:
            parts = [part for line in lines for part in ("\n", *_written(line, tagged))][1:]
            sentences = (
                self._account(sentence, tagged.get(sentence, sentence.source), sentence in wrong)
                for sentence in _worded(lines)
            )
            drafts.append(Draft(tuple(joined(parts)), tuple(sentences)))
        return drafts

    def _read(self, parts: list[Part]) -> Line:
        placeholders = Placeholders()
        cells = cells_of(placeholders.hide_given(parts), placeholders)
        return placeholders, [self._read_cell(margin, text, placeholders) for margin, text in cells]

    def _read_cell(
        self, margin: str, text: str, placeholders: Placeholders
    ) -> tuple[str, list[MaskedSentence]]:
        """The memory may hold the whole cell or any of its sentences. An entry with the margin wins."""
        marker = margin.lstrip()
        meant = marker if may_be_meaning(marker, placeholders.visible(text)) else ""

        def look_up(source: str) -> str | None:
            return self.memory.look_up(placeholders.visible(source))

        is_held = look_up(marker + text) or (not meant and look_up(text))
        first, *others = [text] if is_held else split_sentences(text, placeholders, self.direction.source)
        if marker and look_up(marker + first):
            margin, first, meant = margin.removesuffix(marker), marker + first, ""
        sentences = [MaskedSentence(source, placeholders) for source in (first, *others)]
        sentences[0].margin = meant
        for sentence in sentences:
            if not sentence.margin and (approved := look_up(sentence.source)):
                _take_approved(sentence, approved)
        return margin, sentences

    def _pass_through(self, sentences: Sequence[MaskedSentence]) -> None:
        if self.checker.copies_unseen and (known := self.checker.known):
            for sentence in sentences:
                sentence.text = hide_unseen(
                    sentence.text, sentence.placeholders, known, self.direction.source
                )
        pass_through(self.hops, sentences, self.beams)
        for sentence in sentences:
            sentence.text = show_unseen(sentence.text, sentence.placeholders)

    def _translate(self, sentences: list[MaskedSentence]) -> None:
        self._pass_through(sentences)
        if empty := sum(sentence.was_empty for sentence in sentences):
            logger.warning("Sentences left as they were, since the model gave nothing for them: %d.", empty)
        if self.glossary:
            apply_glossary(self.glossary, sentences, self._pass_through)

    def _with_tags(self, sentences: list[MaskedSentence]) -> dict[MaskedSentence, str]:
        """The translations that differ from their sources, with the sources' tags."""
        changed = [sentence for sentence in sentences if sentence.text != sentence.markup.text]
        phrases = [
            {phrase: MaskedSentence(phrase, sentence.placeholders) for phrase in sentence.markup.phrases()}
            for sentence in changed
        ]
        self._pass_through([phrase for alone in phrases for phrase in alone.values()])
        tagged = {}
        for sentence, alone in zip(changed, phrases, strict=True):
            translated = {source: phrase.text for source, phrase in alone.items()}
            tagged[sentence], is_guessed = sentence.markup.lay_on(sentence.text, translated)
            if is_guessed:
                sentence.put_back.append("the formatting")
        return tagged

    def _in_wrong_language(self, sentences: list[MaskedSentence]) -> set[MaskedSentence]:
        if self.other_languages is None or not sentences:
            return set()
        texts = [PLACEHOLDER.sub("", sentence.text) for sentence in sentences]
        return set(compress(sentences, in_wrong_language(texts, self.direction, self.other_languages)))

    def _account(self, sentence: MaskedSentence, translation: str, is_wrong_language: bool) -> Sentence:
        source, text = (
            sentence.placeholders.visible(sentence.margin + side) for side in (sentence.source, translation)
        )
        doubts = tuple(find_doubts(source, text, sentence, self.direction, is_wrong_language))
        edits = tuple(
            compress(EDITS, (sentence.put_back or sentence.removed, sentence.loop_cut, sentence.was_empty))
        )
        account = Sentence(
            source,
            text,
            sentence.score,
            edits,
            doubts,
            approved=sentence.is_approved,
            agreement=sentence.agreement,
        )
        return (
            account if self.other_languages is None else self.checker.checked(account, sentence.uncertainty)
        )


def _take_approved(sentence: MaskedSentence, text: str) -> None:
    """It is used as written, but a format's own parts must still come back."""
    sentence.markup.keep_given_tags()
    for found in PLACEHOLDER.finditer(sentence.markup.text):
        span = sentence.placeholders[found[0]]
        if span.given and span.text and span.text in text:
            text = text.replace(span.text, found[0], 1)
        elif span.given:
            text = insert_word(text, found[0], found.start() / len(sentence.markup.text))
            sentence.put_back.append(span.text)
    sentence.text, sentence.is_approved = text, True


def _lines(segment: Segment) -> list[list[Part]]:
    lines: list[list[Part]] = [[]]
    for part in joined(segment):
        first, *further = part.split("\n") if isinstance(part, str) else [part]
        lines[-1].append(first)
        lines += [[line] for line in further]
    return lines


def _worded(lines: Sequence[Line]) -> list[MaskedSentence]:
    """The others, such as a lone number, stay as they are."""
    sentences = (sentence for _, cells in lines for _, cell in cells for sentence in cell)
    return [sentence for sentence in sentences if sentence.is_approved or has_letters(sentence.source)]


def _written(line: Line, translations: dict[MaskedSentence, str]) -> list[Part]:
    placeholders, cells = line
    texts = (
        margin + " ".join(translations.get(sentence, sentence.source) for sentence in sentences)
        for margin, sentences in cells
    )
    return placeholders.parts("\t".join(texts))
