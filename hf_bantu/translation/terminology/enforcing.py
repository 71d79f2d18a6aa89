"""Give each glossary term its approved translation, changing as little of the model's as will do."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from hf_bantu.translation.engines.chain import Work
from hf_bantu.translation.placeholders.masking import MASK
from hf_bantu.translation.placeholders.positions import SURE_LIKENESS, insert_word, nearest_words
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

Translate = Callable[[Sequence[Work]], None]


@dataclass
class Terms:
    """One sentence, with the terms that its translation lacks so far."""

    source: str
    work: Work
    occurrences: list[Occurrence]
    language: str
    forced: list[Term] = field(default_factory=list)  # placed by rule

    def lacking(self) -> list[Occurrence]:
        return [each for each in self.occurrences if not self._has(each.term)]

    def _has(self, term: Term) -> bool:
        # An acronym is matched by its case, which a sentence in capitals has lost.
        target = term.target.lower() if is_in_capitals(self.source) else term.target
        return bool(pattern(target, self.language).search(self.work.text))

    def swap(self, occurrence: Occurrence, own: str) -> None:
        """Replace the model's own translation of the term, if the sentence has it."""
        text, size = self.work.text, len(self.source)
        start, end, likeness = nearest_words(text, own, occurrence.start / size, occurrence.end / size)
        found = text[start:end]
        is_spoken_for = any(
            pattern(each.term.target, self.language).search(found) for each in self.occurrences
        )
        if likeness >= SURE_LIKENESS and not MASK.search(found) and not is_spoken_for:
            prefix = prefix_of(found, own, self.language)
            self.work.text = text[:start] + self._written(occurrence.term, prefix, text[:start]) + text[end:]

    def as_spans(self) -> tuple[Work, dict[str, Term]]:
        """The source with a span for each lacking term, for the model to place as it does a number."""
        text, terms = self.source, {}
        for term, start, end in reversed(self.lacking()):
            mask = self.work.masks.add(Span(self.work.masks.visible(term.target), "word"))
            text, terms[mask] = text[:start] + mask + text[end:], term
        return Work(text, self.work.masks), terms

    def adopt(self, second: Work, terms: dict[str, Term]) -> None:
        """Take the second translation if the model placed the terms in it, or a term holds a span."""
        holds_span = any(MASK.search(term.source) for term in terms.values())
        if not holds_span and (second.was_empty or len(second.put_back) > len(self.work.put_back)):
            return
        text = second.text
        for mask, term in terms.items():
            before, _, after = text.partition(mask)
            prefix = re.search(r"(?:(?<![\w-])[^\W\d]{1,7}-?)?$", before)[0]  # type: ignore[index]
            before = before.removesuffix(prefix)
            space = " " if before[-1:].isalnum() else ""
            text = before + space + self._written(term, prefix.lower(), before) + after
        vars(self.work).update(vars(replace(second, text=text)))

    def force(self) -> None:
        while lacking := [each for each in self.lacking() if each.term not in self.forced]:
            term, start, _ = lacking[0]
            self.forced.append(term)
            if not MASK.search(term.target):  # or its span would be there twice
                written = self._written(term, "", self.source[:start])
                self.work.text = insert_word(self.work.text, written, start / len(self.source))

    def _written(self, term: Term, prefix: str, before: str) -> str:
        written = with_prefix(prefix.lower(), term.target, self.language)
        if is_in_capitals(self.source):
            return written.upper()
        is_opening = (
            not any(map(str.isalnum, before)) and not MASK.search(before) and self.source[:1].isupper()
        )
        return written[0].upper() + written[1:] if is_opening else written


def apply_glossary(
    glossary: Glossary, sources: Sequence[str], works: Sequence[Work], translate: Translate
) -> list[list[Term]]:
    """Change the translations in `works`. Returns, for each, the terms that only a rule could place."""
    sentences = [
        Terms(source, work, glossary.find(source, work.masks), glossary.direction.target)
        for source, work in zip(sources, works, strict=True)
    ]
    lone_terms = [
        (sentence, each, Work(sentence.source[each.start : each.end], sentence.work.masks))
        for sentence in sentences
        for each in sentence.lacking()
        if not MASK.search(each.term.source + each.term.target)
    ]
    translate([alone for _, _, alone in lone_terms])
    for sentence, occurrence, alone in lone_terms:
        sentence.swap(occurrence, alone.text)

    retries = [(sentence, *sentence.as_spans()) for sentence in sentences if sentence.lacking()]
    translate([second for _, second, _ in retries])
    for sentence, second, terms in retries:
        sentence.adopt(second, terms)
        sentence.force()
    return [sentence.forced for sentence in sentences]
