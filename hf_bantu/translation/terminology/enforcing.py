"""Give each glossary term its approved translation, changing as little of the model's as will do."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hf_bantu.translation.placeholders.masking import PLACEHOLDER
from hf_bantu.translation.placeholders.positions import SURE_LIKENESS, insert_word, nearest_words
from hf_bantu.translation.placeholders.sentence import MaskedSentence
from hf_bantu.translation.placeholders.spans import Span
from hf_bantu.translation.spelling import is_in_capitals
from hf_bantu.translation.terminology.glossary import (
    Glossary,
    Occurrence,
    Term,
    pattern,
    prefix_of,
    with_prefix,
)

Translate = Callable[[Sequence[MaskedSentence]], None]


@dataclass
class Terms:
    """The glossary's terms in one sentence."""

    sentence: MaskedSentence
    occurrences: list[Occurrence]
    language: str
    forced: list[Term] = field(default_factory=list)  # placed by rule

    @property
    def source(self) -> str:
        return self.sentence.markup.text

    def lacking(self) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if not self._has(occurrence.term)]

    def _has(self, term: Term) -> bool:
        # An acronym is matched by its case, which a sentence in capitals has lost.
        target = term.target.lower() if is_in_capitals(self.source) else term.target
        return bool(pattern(target, self.language).search(self.sentence.text))

    def swap(self, occurrence: Occurrence, own: str) -> None:
        """Replace the model's own translation of the term, if the sentence has it."""
        text, size = self.sentence.text, len(self.source)
        start, end, likeness = nearest_words(text, own, occurrence.start / size, occurrence.end / size)
        found = text[start:end]
        is_spoken_for = any(
            pattern(other.term.target, self.language).search(found) for other in self.occurrences
        )
        if likeness >= SURE_LIKENESS and not PLACEHOLDER.search(found) and not is_spoken_for:
            prefix = prefix_of(found, own, self.language)
            self.sentence.text = (
                text[:start] + self._written(occurrence.term, prefix, text[:start]) + text[end:]
            )

    def as_spans(self) -> tuple[MaskedSentence, dict[str, Term]]:
        """The source with a span for each lacking term, for the model to place as it does a number."""
        text, terms = self.source, {}
        for term, start, end in reversed(self.lacking()):
            placeholder = self.sentence.placeholders.add(
                Span(self.sentence.placeholders.visible(term.target), "word")
            )
            text, terms[placeholder] = text[:start] + placeholder + text[end:], term
        return MaskedSentence(text, self.sentence.placeholders), terms

    def adopt(self, second: MaskedSentence, terms: dict[str, Term]) -> None:
        """Take the second translation if the model placed the terms in it, or a term holds a span."""
        holds_span = any(PLACEHOLDER.search(term.source) for term in terms.values())
        if not holds_span and (second.was_empty or len(second.put_back) > len(self.sentence.put_back)):
            return
        text = second.text
        for placeholder, term in terms.items():
            before, _, after = text.partition(placeholder)
            prefix = re.search(r"(?:(?<![\w-])[^\W\d]{1,7}-?)?$", before)[0]  # type: ignore[index]
            before = before.removesuffix(prefix)
            space = " " if before[-1:].isalnum() else ""
            text = before + space + self._written(term, prefix.lower(), before) + after
        second.text = text
        self.sentence.adopt(second)

    def force(self) -> None:
        while lacking := [occurrence for occurrence in self.lacking() if occurrence.term not in self.forced]:
            term, start, _ = lacking[0]
            self.forced.append(term)
            self.sentence.forced_terms.append(self.sentence.placeholders.visible(term.target))
            if not PLACEHOLDER.search(term.target):  # or its span would be there twice
                written = self._written(term, "", self.source[:start])
                self.sentence.text = insert_word(self.sentence.text, written, start / len(self.source))

    def _written(self, term: Term, prefix: str, before: str) -> str:
        written = with_prefix(prefix.lower(), term.target, self.language)
        if is_in_capitals(self.source):
            return written.upper()
        is_opening = (
            not any(map(str.isalnum, before)) and not PLACEHOLDER.search(before) and self.source[:1].isupper()
        )
        return written[0].upper() + written[1:] if is_opening else written


def apply_glossary(glossary: Glossary, sentences: Sequence[MaskedSentence], translate: Translate) -> None:
    """Change the sentences' translations."""
    found = [
        Terms(sentence, glossary.find(sentence.markup.text, sentence.placeholders), glossary.direction.target)
        for sentence in sentences
    ]
    lone_terms = [
        (terms, place, MaskedSentence(terms.source[place.start : place.end], terms.sentence.placeholders))
        for terms in found
        for place in terms.lacking()
        if not PLACEHOLDER.search(place.term.source + place.term.target)
    ]
    translate([alone for _, _, alone in lone_terms])
    for terms, occurrence, alone in lone_terms:
        terms.swap(occurrence, alone.text)

    retries = [(terms, *terms.as_spans()) for terms in found if terms.lacking()]
    translate([second for _, second, _ in retries])
    for terms, second, spans in retries:
        terms.adopt(second, spans)
        terms.force()
