"""The text of a Word file's drawings: SmartArt, the titles of charts, and the descriptions of pictures."""

import copy
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from docx.opc.constants import CONTENT_TYPE
from docx.oxml.ns import qn
from lxml import etree

from hf_bantu.documents.job import Job
from hf_bantu.documents.markup import Markup, Parts

# SmartArt is stored twice: as data, and as the shapes that were last drawn from it.
DRAWINGS = (
    CONTENT_TYPE.DML_DIAGRAM_DATA,
    "application/vnd.ms-office.drawingml.diagramDrawing+xml",
    CONTENT_TYPE.DML_CHART,
    CONTENT_TYPE.DML_CHARTSHAPES,
    "application/vnd.ms-office.chartex+xml",
)
_UNSEEN = ("altLang", "dirty", "err", "lang", "noProof", "smtClean")


def translate_drawings(roots: list[Any], job: Job, language: str) -> bool:
    """In place. True if anything has changed."""
    _note_left(roots, job)
    paragraphs = [paragraph for root in roots for paragraph in root.iter(qn("a:p"))]
    changes = job.changes([list(_parts(paragraph)) for paragraph in paragraphs])
    for paragraph, change in zip(paragraphs, changes, strict=True):
        if change:
            _replace(paragraph, change, language)

    pictures = [picture for root in roots for picture in root.iter(qn("wp:docPr"))]
    labels = [(picture, name) for picture in pictures for name in ("descr", "title") if picture.get(name)]
    texts = [picture.get(name) for picture, name in labels]
    translations = job.translate_texts(texts)
    for (picture, name), translation in zip(labels, translations, strict=True):
        picture.set(name, translation)
    return any(changes) or translations != texts


def _note_left(roots: list[Any], job: Job) -> None:
    """Word would fetch a chart's labels again from the workbook behind it."""
    for root in roots:
        holders = root.iter("{*}strCache", "{*}strLit", "{*}multiLvlStrCache", "{*}strDim")
        labels = (
            label.strip()
            for holder in holders
            for point in holder.iter("{*}pt")
            for label in point.itertext()
        )
        for label in dict.fromkeys(labels):
            job.leave("labels that a chart takes from its data", label)
        for art in root.iter("{urn:schemas-microsoft-com:vml}textpath"):
            job.leave("watermarks and WordArt", art.get("string", ""))
        for embedded in root.iter("{*}OLEObject", qn("w:altChunk")):
            job.leave("embedded files", embedded.get("ProgID", "a document"))


def _content(paragraph: Any) -> list[Any]:
    return [child for child in paragraph if child.tag not in (qn("a:pPr"), qn("a:endParaRPr"))]


def _look(child: Any) -> Any:
    """None for what is not a run of text."""
    if child.tag != qn("a:r"):
        return None
    properties = child.find(qn("a:rPr"))
    if properties is None:
        return [], []
    shown = sorted(setting for setting in properties.items() if setting[0] not in _UNSEEN)
    return shown, list(map(etree.tostring, properties))


def _plain_run(paragraph: Any) -> Any:
    runs = paragraph.findall(qn("a:r"))
    return max(runs, key=lambda run: len(run.findtext(qn("a:t"), "")), default=paragraph)


def _parts(paragraph: Any) -> Iterator[str | Markup]:
    plain = _look(_plain_run(paragraph))
    for look, group in groupby(_content(paragraph), key=_look):
        children = list(group)
        text = "".join(child.findtext(qn("a:t"), "") for child in children)
        if look is None:
            yield from (Markup("", "mark", child, stops=True) for child in children)
        elif look == plain:
            yield text
        else:
            yield from (Markup("", "open", children[0]), text, Markup("", "close", children[0]))


def _replace(paragraph: Any, parts: Parts, language: str) -> None:
    model = plain = _plain_run(paragraph)
    old = _content(paragraph)
    start, new = paragraph.index(old[0]), []
    for part in parts:
        if isinstance(part, str):
            new.append(run := copy.deepcopy(model))
            run.find(qn("a:t")).text = part
            for properties in run.findall(qn("a:rPr")):
                properties.set("lang", language)
        elif part.role == "mark":
            new.append(part.payload)
        else:
            model = part.payload if part.role == "open" else plain
    paragraph[start : start + len(old)] = new
