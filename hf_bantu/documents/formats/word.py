"""Word: the body, tables, text boxes, headers, footers, notes, comments and drawings, in place."""

import io
import locale
import zlib
from zipfile import BadZipFile, ZipFile

import docx
from docx.opc.constants import CONTENT_TYPE
from docx.opc.exceptions import OpcError
from docx.opc.part import PartFactory, XmlPart
from docx.oxml.ns import qn

from hf_bantu.documents.formats.word_drawings import DRAWINGS, translate_drawings
from hf_bantu.documents.formats.word_markup import leaves_from, read_paragraph
from hf_bantu.documents.formats.word_runs import leaves_of, replace_content, set_language
from hf_bantu.documents.job import Job
from hf_bantu.errors import DataError
from hf_bantu.system.unpacking import check_unpacked
from hf_bantu.translation.drafts import joined

MAX_TAGS = 2_000_000  # each takes up to a kilobyte of memory

# python-docx would otherwise keep these as bytes that it does not parse.
for _content_type in (CONTENT_TYPE.WML_FOOTNOTES, CONTENT_TYPE.WML_ENDNOTES, *DRAWINGS):
    PartFactory.part_type_for.setdefault(_content_type, XmlPart)


def rewrite(content: bytes, job: Job) -> bytes:
    check_unpacked(content, job.name)
    try:
        _check_size(content, job.name)
        document = docx.Document(io.BytesIO(content))
    except (OpcError, BadZipFile, KeyError, ValueError, SyntaxError, OSError, zlib.error) as error:
        raise DataError(
            f"{job.name} is not a Word document that can be read. "
            'Save it as a plain "Word Document (.docx)", with no password.'
        ) from error
    roots = [part.element for part in document.part.package.iter_parts() if isinstance(part, XmlPart)]
    styles = {style.get(qn("w:styleId")): style for root in roots for style in root.findall(qn("w:style"))}
    holders = [holder for root in roots for holder in root.iter(qn("w:p"), qn("w:sdtContent"))]
    paragraphs = [read_paragraph(list(leaves_of(holder)), styles) for holder in holders]

    changes = job.changes([paragraph.parts for paragraph in paragraphs])
    asides = [leaf for paragraph in paragraphs for leaf in paragraph.asides]
    changed_asides = set()
    for leaf, text in zip(asides, job.translate_texts(leaf.text for leaf in asides), strict=True):
        if text != leaf.text:
            leaf.text = text
            changed_asides.add(leaf)
    language = _word_language(job.target)
    has_new_drawings = translate_drawings(roots, job, language)
    if not (any(changes) or changed_asides or has_new_drawings):
        return content

    for holder, paragraph, change in zip(holders, paragraphs, changes, strict=True):
        if change or changed_asides.intersection(paragraph.asides):
            replace_content(holder, leaves_from(change or joined(paragraph.parts), paragraph.plain), language)
    for root in roots:
        for defaults in root.iterfind(f"{qn('w:docDefaults')}/{qn('w:rPrDefault')}/{qn('w:rPr')}"):
            set_language(defaults, language)
    document.save(result := io.BytesIO())
    return result.getvalue()


def _check_size(content: bytes, name: str) -> None:
    with ZipFile(io.BytesIO(content)) as archive:
        tags = sum(archive.read(part).count(b"<") for part in archive.namelist() if part.endswith(".xml"))
    if tags > MAX_TAGS:
        raise DataError(
            f"{name} has over {MAX_TAGS:,} XML tags, which is the limit. Divide it into smaller files."
        )


def _word_language(code: str) -> str:
    """Word names a language with its country: zu-ZA."""
    usual = {"sn": "sn-Latn-ZW", "sw": "sw-KE"}.get(code) or locale.normalize(code).split(".")[0].replace(
        "_", "-"
    )
    return usual if usual.startswith(f"{code}-") else code
