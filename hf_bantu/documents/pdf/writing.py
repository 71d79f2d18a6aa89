"""A PDF's headings and paragraphs as a file that can be translated and edited."""

import io
import re

from hf_bantu.documents.pdf.paragraphs import Paragraph

SUFFIXES = (".docx", ".md", ".txt")
_BULLET = re.compile(r"[-–*·•‣⁃◦●○▪▫■\uf000-\uf0ff] ")


def converted(paragraphs: list[Paragraph], suffix: str) -> bytes:
    if suffix == ".docx":
        return _word(paragraphs)
    write = _markdown if suffix == ".md" else _text
    return "\n".join(f"{write(paragraph)}\n" for paragraph in paragraphs).encode()


def _item(paragraph: Paragraph) -> str | None:
    """Its text without its bullet. A number stays as text, since other text may refer to it."""
    bullet = _BULLET.match(paragraph.text)
    return paragraph.text[bullet.end() :] if bullet and not paragraph.level else None


def _text(paragraph: Paragraph) -> str:
    return re.sub("^[\uf000-\uf0ff] ", "• ", paragraph.text)  # a symbol font's bullet


def _markdown(paragraph: Paragraph) -> str:
    from hf_bantu.documents.formats.markdown import literal

    if item := _item(paragraph):
        return f"- {literal(item)}"
    return f"{'#' * paragraph.level} {literal(paragraph.text)}".lstrip()


def _word(paragraphs: list[Paragraph]) -> bytes:
    import docx
    from docx.shared import Mm

    document = docx.Document()
    document.sections[0].page_width, document.sections[0].page_height = Mm(210), Mm(297)  # A4
    document.core_properties.author = document.core_properties.comments = ""  # the library names itself
    for paragraph in paragraphs:
        if paragraph.level:
            document.add_heading(paragraph.text, paragraph.level)
        elif item := _item(paragraph):
            document.add_paragraph(item, "List Bullet")
        else:
            document.add_paragraph(paragraph.text)
    document.save(result := io.BytesIO())
    return result.getvalue()
