"""From a PDF, which only says where each letter is drawn, to its headings and paragraphs."""

from pathlib import PurePath

from hf_bantu.documents.pdf.columns import in_reading_order
from hf_bantu.documents.pdf.lines import lines_of, with_justified_lines, with_markers
from hf_bantu.documents.pdf.paragraphs import Paragraph, paragraphs_of
from hf_bantu.documents.pdf.running_heads import without_running_heads
from hf_bantu.system.extras import require


def is_pdf(path: PurePath | None) -> bool:
    return bool(path and path.suffix.lower() == ".pdf")


def read_pdf(content: bytes, name: str) -> list[Paragraph]:
    require("pdf")
    from hf_bantu.documents.pdf.pages import read_pages

    pages = without_running_heads(read_pages(content, name), name)
    ordered = (in_reading_order(with_markers(with_justified_lines(page))) for page in pages)
    return paragraphs_of([line for page in ordered for line in lines_of(page)])
