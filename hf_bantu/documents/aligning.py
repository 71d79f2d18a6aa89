"""From two versions of a document, or two folders of them, to sentence pairs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import regex

from hf_bantu.corpus.alignment.aligner import Part, align, graded
from hf_bantu.corpus.alignment.evidence import Evidence
from hf_bantu.corpus.alignment.versions import Versions, versions_in
from hf_bantu.corpus.bitext import Bitext, Pair, Source
from hf_bantu.corpus.cleaning.checks import warn_of_text
from hf_bantu.documents import read_paragraphs
from hf_bantu.documents.pdf import is_pdf
from hf_bantu.errors import DataError, LanguageError
from hf_bantu.languages import Direction
from hf_bantu.translation.placeholders.spans import find_spans
from hf_bantu.translation.sentences import margin_of, plain_sentences
from hf_bantu.translation.translator import Translator

CONFIDENT = 0.9
MAX_SENTENCES = 50_000  # on each side, in all
LINE_IS_SENTENCE = 0.8  # where so many lines are one sentence, somebody has already divided the text
LONG_LINE = 600  # characters
_INNER_STOP = re.compile(r"[.!?…][^\w\s]*\s")  # the splitter is slow, and most lines have no use for it
# Text that was copied from a PDF often has no space after a full stop: Africa.It is
_GLUED = regex.compile(
    r"""(?<=(?:\p{L}{2}|\d|[)%])[.!?][”’]?)(?=[“‘]?(?:\p{Lu}\p{Lu}?\p{Ll}|\p{Lu}[ -]\p{L}))"""
)


class Found(NamedTuple):
    source: str
    target: str
    confidence: float
    document: str


class Unpaired(NamedTuple):
    document: str
    language: str
    sentence: str


@dataclass
class DocumentText:
    """All the sentences in one language."""

    language: str
    sentences: list[str] = field(default_factory=list)
    # As the aligner sees them: ¶ marks the start of a paragraph, which a translation keeps.
    marked: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)

    def add(self, paragraphs: list[list[str]], document: str) -> range:
        start = len(self.sentences)
        for first, *others in paragraphs:
            self.sentences += [first, *others]
            self.marked += [f"¶{first}", *others]
        self.documents += [document] * (len(self.sentences) - start)
        if len(self.sentences) > MAX_SENTENCES:
            raise DataError(
                f"With {document} there are over {MAX_SENTENCES:,} sentences. Align fewer at once."
            )
        return range(start, len(self.sentences))

    def text(self, run: range) -> str:
        return " ".join(self.sentences[row] for row in run)

    def unpaired(self, runs: list[range]) -> Iterator[Unpaired]:
        for row in sorted(set(range(len(self.sentences))).difference(*runs)):
            yield Unpaired(self.documents[row], self.language, self.sentences[row])


def align_documents(
    first: Path,
    second: Path,
    direction: Direction,
    *,
    translator: Translator | None = None,
    least: float = CONFIDENT,
    column: str | None = None,
    wrapped: bool = False,
) -> tuple[list[Found], list[Unpaired]]:
    """The pairs whose confidence is above `least`, in order, and the sentences that are in none."""
    source, target = DocumentText(direction.source), DocumentText(direction.target)
    parts: list[Part] = []
    for versions in versions_in(first, second, direction):
        left, right = _paragraphs(versions, direction, column, wrapped)
        parts.append((source.add(left, versions.name), target.add(right, versions.name)))
    for side, path in ((source, first), (target, second)):
        if not side.sentences:
            raise DataError(f"{path} has no text to align.")
    evidence = Evidence(source.marked, target.marked, *_translations(translator, source, target))
    placed = (graded(evidence, match) for match in align(evidence, parts, least))
    matches = [match for match in placed if match.confidence > least]
    found = [
        Found(
            source.text(match.source),
            target.text(match.target),
            match.confidence,
            source.documents[match.source[0]],
        )
        for match in matches
    ]
    pairs = [Pair(pair.source, pair.target, line) for line, pair in enumerate(found, 1)]
    warn_of_text(Bitext(Source("aligned"), f"{first} and {second}", direction, None, pairs))
    lone_sources = source.unpaired([match.source for match in matches])
    return found, [*lone_sources, *target.unpaired([match.target for match in matches])]


def _paragraphs(
    versions: Versions, direction: Direction, column: str | None, wrapped: bool
) -> list[list[list[str]]]:
    """For each side, each paragraph's sentences."""
    sides = []
    for path, language in zip((versions.source, versions.target), direction, strict=True):
        lines = read_paragraphs(path, column=column, wrapped=wrapped)
        lines = [piece for line in lines for piece in _unglued(line, language)]
        sides.append([sentences for line in lines if (sentences := _sentences(line, language))])
    counts = [len(sentences) for side in sides for sentences in side]
    has_pdf = is_pdf(versions.source) or is_pdf(versions.target)  # whose lines nobody chose
    if has_pdf or counts.count(1) < LINE_IS_SENTENCE * len(counts):
        return sides
    return [
        [paragraph if len(line := " ".join(paragraph)) > LONG_LINE else [line] for paragraph in side]
        for side in sides
    ]


def _unglued(line: str, language: str) -> list[str]:
    """Cut where only a missing space hides the end of a sentence."""
    if not (places := [glued.start() for glued in _GLUED.finditer(line)]):
        return [line]
    in_spans = {at for start, span in find_spans(line) for at in range(start + 1, start + len(span.text))}
    cuts = [
        at for at in places if at not in in_spans and _ends_sentence(line[max(0, at - 20) : at], language)
    ]
    return [line[start:end] for start, end in pairwise([0, *cuts, len(line)])]


def _ends_sentence(text: str, language: str) -> bool:
    """The splitter knows the stops that do not, as in Mr.Dube."""
    return len(plain_sentences(f"See {text.split()[-1]} Then rest.", language)) > 1


def _sentences(paragraph: str, language: str) -> list[str]:
    """Without a list's bullet or number."""
    text = paragraph[len(margin_of(paragraph)) :]
    return plain_sentences(text, language) if _INNER_STOP.search(text) else text.splitlines()


def _translations(
    translator: Translator | None, source: DocumentText, target: DocumentText
) -> tuple[list[str] | None, list[str] | None]:
    """Of one side, whichever the model can translate into the other."""
    if not translator:
        return None, None
    try:
        translator.direction(target.language, source.language)
    except LanguageError:
        return None, translator.translate(
            target.sentences, to=source.language, source=target.language, beams=1
        )
    return translator.translate(source.sentences, to=target.language, source=source.language, beams=1), None
