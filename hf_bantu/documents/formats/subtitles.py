"""SRT and WebVTT. A sentence is translated whole, though it is shown over several lines or cues."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from hf_bantu.documents.job import Job
from hf_bantu.documents.markup import Markup, Parts
from hf_bantu.documents.splicing import Edit, rewrite_text, splice_checked
from hf_bantu.errors import DataError
from hf_bantu.translation.drafts import Part

MAX_CUES = 4  # of one sentence: lyrics and unpunctuated captions never end theirs
MAX_PAUSE = 2  # seconds
_TIMES = re.compile(r"^.*-->.*\n?", re.MULTILINE)
_UNNUMBERED = re.compile(r"(?:\A|\n[ \t]*\n)(?=.*-->)")
_TAG = re.compile(r"(</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\})")
_SPEAKER = re.compile(r"(?:<[ibu]>)?[-–—](?!\d)|<v[ .]|>>|&gt;&gt;")
_WORD = re.compile(r"(?:<[^<>]*>|\d \d|\d (?=\S{1,3}(?!\S))|\S)+")  # "5 ml" and "1 000" stay on one line
_SPACE = re.compile(r"\s*")


@dataclass
class Utterance:
    """The lines of a cue that one speaker says."""

    start: int
    end: int
    lines: list[str]
    pause: float | None  # since the cue before, if this is all of its own


def rewrite(content: bytes, job: Job) -> bytes:
    is_vtt = job.name.lower().endswith(".vtt")
    return rewrite_text(content, job, partial(_translate, is_vtt=is_vtt))


def _translate(text: str, job: Job, *, is_vtt: bool) -> str:
    sentences = _sentences(list(_utterances(text, _captions(text, job.name, is_vtt), job.name)))
    edits: list[Edit] = []
    while sentences:
        sources = [" ".join(line for cue in sentence for line in cue.lines) for sentence in sentences]
        changes = job.changes([_parts(source, is_vtt) for source in sources])
        too_short = []
        for sentence, change in zip(sentences, changes, strict=True):
            words = _WORD.findall("".join(_written(part, is_vtt) for part in change or []))
            if change and len(words) < len(sentence):  # a cue would be left empty, so each goes alone
                too_short += [[cue] for cue in sentence if len(sentence) > 1]
            elif change:
                shares = _share(words, [sum(map(len, cue.lines)) for cue in sentence])
                edits += map(_edit, sentence, shares)
        sentences = too_short
    return splice_checked(text, edits, _outline, job)


def _outline(text: str) -> list[tuple[str, list[str]]]:
    """Each cue's times, and the tags after them."""
    cues = zip(_TIMES.findall(text), _TIMES.split(text)[1:], strict=True)
    return [(times, sorted(_TAG.findall(words))) for times, words in cues]


def _captions(text: str, name: str, is_vtt: bool) -> list[webvtt.Caption]:
    # Players do not need an SRT cue's number, but the library does.
    numbered = text.lstrip() if is_vtt else _UNNUMBERED.sub(r"\g<0>1\n", text.lstrip())
    try:
        read = webvtt.from_buffer(numbered.split("\n"), format="vtt" if is_vtt else "srt")
    except (MalformedFileError, MalformedCaptionError) as error:
        start = "the line WEBVTT" if is_vtt else "a cue's number or its times"
        raise DataError(f"{name} cannot be read as subtitles. It must start with {start}.") from error
    return [caption for caption in read.captions if caption.raw_text.strip()]


def _utterances(text: str, captions: list[webvtt.Caption], name: str) -> Iterator[Utterance]:
    """Find each cue's lines in the text. The library passes over a broken cue, which we must not."""
    waiting, ended = captions[::-1], None
    for times in _TIMES.finditer(text):
        lines = [line.strip() for line in waiting[-1].lines if line.strip()] if waiting else []
        if not (lines and text.startswith(lines[0], _skip_space(text, times.end()))):
            if text[times.end() : times.end() + 1].strip():
                number = text.count("\n", 0, times.start()) + 1
                raise DataError(
                    f"{name}, line {number}: this cue's number or times cannot be read. Mend them."
                )
            continue
        caption, end = waiting.pop(), times.end()
        said: list[Utterance] = []
        for line in lines:
            start = text.index(line, end)
            end = start + len(line)
            if not said or _SPEAKER.match(line):
                said.append(Utterance(start, end, [], None))
            said[-1].end = end
            said[-1].lines.append(line)
        if ended is not None and not _SPEAKER.match(lines[0]):
            said[0].pause = caption.start_in_seconds - ended
        ended = caption.end_in_seconds
        yield from said


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _sentences(utterances: list[Utterance]) -> list[list[Utterance]]:
    sentences: list[list[Utterance]] = []
    for utterance in utterances:
        if sentences and len(sentences[-1]) < MAX_CUES and _runs_on(sentences[-1][-1], utterance):
            sentences[-1].append(utterance)
        else:
            sentences.append([utterance])
    return sentences


def _runs_on(before: Utterance, after: Utterance) -> bool:
    if after.pause is None or after.pause > MAX_PAUSE or any(map(_TAG.search, before.lines + after.lines)):
        return False
    last, first = before.lines[-1][-1], after.lines[0][0]
    return (last.isalnum() or last in ",;") and (first.islower() or first.isdigit())


def _parts(source: str, is_vtt: bool) -> Parts:
    parts: Parts = []
    for index, piece in enumerate(_TAG.split(source)):
        if index % 2 == 0:
            parts.append(html.unescape(piece) if is_vtt else piece)
        elif tag := re.match(r"<(/?)([A-Za-z]+)", piece):
            parts.append(Markup("", "close" if tag[1] else "open", piece, name=tag[2].lower()))
        else:
            parts.append(Markup("", "mark", piece, ordered=True))  # a time or a position
    return parts


def _written(part: Part, is_vtt: bool) -> str:
    if not isinstance(part, str):
        return part.payload
    return html.escape(part, quote=False) if is_vtt else part.replace("-->", "→")


def _share(words: list[str], weights: list[int]) -> list[list[str]]:
    """Divide the words in these proportions, with at least one for each share."""
    ends = list(accumulate(len(_TAG.sub("", word)) + 1 for word in words))
    cuts = [0]
    for index, weight in enumerate(accumulate(weights[:-1]), 1):
        ideal = ends[-1] * weight / sum(weights)
        choices = range(cuts[-1] + 1, len(words) - (len(weights) - index) + 1)
        cuts.append(min(choices, key=lambda cut: abs(ends[cut - 1] - ideal)))
    return [words[start:end] for start, end in pairwise([*cuts, len(words)])]


def _edit(utterance: Utterance, words: list[str]) -> Edit:
    lines = _share(words, [1] * min(len(utterance.lines), len(words)))
    return Edit(utterance.start, utterance.end, "\n".join(map(" ".join, lines)))
