"""From a file to its translation, or to its text."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from hf_bantu.documents import formats
from hf_bantu.documents.formats.text import translate_stream
from hf_bantu.documents.job import Job
from hf_bantu.documents.markup import plain
from hf_bantu.documents.pdf import is_pdf, read_pdf
from hf_bantu.documents.pdf.writing import SUFFIXES, converted
from hf_bantu.documents.review import check_review, write_review
from hf_bantu.errors import DataError, SettingsError
from hf_bantu.languages import language_name
from hf_bantu.system.extras import require
from hf_bantu.system.files import check_writable, replacing, writing
from hf_bantu.translation.checks.tally import Tally
from hf_bantu.translation.drafts import Draft, Segment, Sentence
from hf_bantu.translation.translator import Translator

STANDARD_INPUT = "Standard input"
PDF = "pdf"  # it is only read, so it is not among the formats


def translate_file(
    translator: Translator,
    input: str | Path | None,
    output: str | Path | None,
    *,
    to: str,
    source: str | None = None,
    beams: int | None = None,
    column: str | None = None,
    wrapped: bool = False,
    review: str | Path | None = None,
) -> int:
    """Translate a file of the format that its suffix names, and give the number of doubtful sentences.

    None stands for standard input, which is text, or standard output. `review` names a sheet to write.
    A PDF becomes a Word, Markdown or text file, as the output's suffix says.
    """
    path, destination, sheet = (
        Path(file_name) if file_name else None for file_name in (input, output, review)
    )
    return translate_and_tally(
        translator,
        path,
        destination,
        to=to,
        source=source,
        beams=beams,
        column=column,
        wrapped=wrapped,
        sheet=sheet,
    ).doubtful


def translate_and_tally(
    translator: Translator,
    path: Path | None,
    destination: Path | None,
    *,
    to: str,
    source: str | None,
    beams: int | None,
    column: str | None,
    wrapped: bool,
    sheet: Path | None,
) -> Tally:
    kind = check_files(path, destination, sheet, column)
    translator.draft([], to=to, source=source, beams=beams)  # refuse a wrong option before waiting for input
    direction = translator.direction(to, source)
    sentences: list[Sentence] = []
    checker = translator.checker(direction)
    tally = Tally(checker.unknown_shares)

    def draft(segments: list[Segment]) -> list[Draft]:
        drafts = translator.draft(segments, to=to, source=source, beams=beams)
        tally.add(drafts)
        if sheet:  # otherwise a stream of any length takes little memory
            sentences.extend(sentence for translation in drafts for sentence in translation.sentences)
        return drafts

    job = Job(str(path or STANDARD_INPUT), draft, *direction, column=column, wrapped=wrapped)
    with _reading(path) as stream:
        pieces: Iterable[bytes]
        if kind == PDF:
            pieces = [translate_pdf(stream.read(), _suffix(destination) or ".txt", job)]
        elif kind == formats.TEXT:
            pieces = translate_stream(stream, job)
        else:
            pieces = [formats.rewrite(stream.read(), job)]
        with _writing(destination) as sink:
            for piece in pieces:
                sink.write(piece)
                sink.flush()
    job.left.warn(job.name, language_name(direction.source))
    if sheet:
        write_review(sheet, sentences, checker)
    return tally


def translate_pdf(content: bytes, suffix: str, job: Job) -> bytes:
    paragraphs = read_pdf(content, job.name)
    return formats.rewrite(converted(paragraphs, suffix), replace(job, name=job.name + suffix, wrapped=False))


def check_files(input: Path | None, output: Path | None, review: Path | None, column: str | None) -> str:
    """Refuse what can be refused before a model is loaded, and give the input's format."""
    start = _start(input) if input else b""
    kind = PDF if is_pdf(input) else formats.format_of(input, start) if input else formats.TEXT
    formats.check_options(kind, str(input or STANDARD_INPUT), column)
    if kind == PDF:
        _check_pdf_output(output)
    else:
        _check_suffixes(input, output)
    for option, path in ("--output", output), ("--review", review):
        if path and path.is_dir():
            raise SettingsError(f"{path} is a folder. Give {option} a file's name.")
        if path and path.is_file() and _is_input(path, input):
            raise SettingsError(f"{path} is the input, which would be lost. Give {option} another name.")
    if output:
        check_writable(output)
    if review:
        if output and review.resolve() == output.resolve():
            raise SettingsError(f"{review} cannot hold both the translation and the review. Give two names.")
        check_review(review)
    return kind


def _start(path: Path) -> bytes:
    if path.is_fifo() or path.is_char_device():  # what is read from these is gone
        return b""
    with _reading(path) as stream:
        return stream.read(formats.START)


def _suffix(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    return formats.SYNONYMS.get(suffix, suffix)


def _check_pdf_output(output: Path | None) -> None:
    require("pdf")
    if _suffix(output) not in ("", *SUFFIXES):
        raise SettingsError(
            f"A PDF cannot become {output}. End --output with one of these: {' '.join(SUFFIXES)}."
        )
    if _suffix(output) == ".docx":
        require("docx")


def _check_suffixes(input: Path | None, output: Path | None) -> None:
    if is_pdf(output):
        raise SettingsError(
            f"A PDF can be read, but not written. Give --output another kind of file than {output}."
        )
    given, made = _suffix(input), _suffix(output)
    binary = [suffix for suffix in (given, made) if formats.FORMATS.get(suffix) in formats.BINARY]
    if given != made and (binary or all(map(formats.is_structured, (given, made)))):
        raise SettingsError(
            f"A file keeps its format: give {[*binary, given][0]} files to --input and --output."
        )


def _is_input(path: Path, input: Path | None) -> bool:
    try:
        return os.path.samestat(path.stat(), input.stat() if input else os.fstat(sys.stdin.fileno()))
    except (OSError, ValueError):  # standard input is no file
        return False


def read_paragraphs(path: str | Path, *, column: str | None = None, wrapped: bool = False) -> list[str]:
    """A document's headings, paragraphs, cells or cues as plain text, in order, without blank ones."""
    with _reading(Path(path)) as stream:
        return paragraphs_of(stream.read(), str(path), column=column, wrapped=wrapped)


def paragraphs_of(
    content: bytes, name: str, *, column: str | None = None, wrapped: bool = False
) -> list[str]:
    if is_pdf(Path(name)):
        formats.check_options(PDF, name, column)
        return [cell for paragraph in read_pdf(content, name) for cell in paragraph.text.split("\t")]
    seen: list[str] = []

    def note(segments: list[Segment]) -> list[Draft]:
        seen.extend(" ".join(plain(segment).split()) for segment in segments)
        return [Draft(tuple(segment)) for segment in segments]

    formats.rewrite(content, Job(name, note, column=column, wrapped=wrapped))
    return list(filter(None, seen))


def _reading(path: Path | None) -> AbstractContextManager[Any]:
    try:
        return path.open("rb") if path else nullcontext(sys.stdin.buffer)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


@contextmanager
def _writing(path: Path | None) -> Iterator[BinaryIO]:
    """A file changes only once all of it is translated."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
        with writing(path), path.open("wb") as sink:
            yield sink
    else:
        with replacing(path.resolve(), keep_old=True) as draft, draft.open("wb") as sink:
            yield sink
