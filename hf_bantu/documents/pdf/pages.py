"""Each page's text with its places, read by PDFium."""

import ctypes
import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hf_bantu.documents.markup import raised
from hf_bantu.documents.pdf.fragment import SAME_LINE, WIDEST_SPACE, Fragment
from hf_bantu.errors import DataError

logger = logging.getLogger(__name__)

MAX_PAGES = 1_000
NARROWEST_SPACE = 0.2  # ems
SCRIPT_SHIFT, SCRIPT_SIZE = 0.1, 0.85  # a raised or lowered sign is so many ems off its line, and so large
MOST_UNREADABLE = 0.2  # of the letters
STAMP_MARGIN = 0.06  # of the page's height
FEWEST_OUTLINES = 20
UNREADABLE = "\ufffd"
_BOLD = re.compile(rb"bold|black|heavy|demi|-bd|cmbx|-medi(?!um)", re.IGNORECASE)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_CURE = "Pass it through a text recognition (OCR) program, such as OCRmyPDF, first."


class Letter(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    margin: float
    is_bold: bool
    follows_space: bool


def read_pages(content: bytes, name: str) -> list[list[Fragment]]:
    pages, scanned = [], []
    try:
        with pdfium.PdfDocument(content) as document:
            if len(document) > MAX_PAGES:
                raise DataError(
                    f"{name} has {len(document):,} pages, and the limit is {MAX_PAGES:,}. Divide it."
                )
            for number, page in enumerate(document, 1):
                pages.append(_fragments(list(_letters(page)), number))
                # A scanner may stamp its name in the margin.
                inner = (fragment.text for fragment in pages[-1] if fragment.margin > STAMP_MARGIN)
                has_words = re.search(r"[^\W\d]{2}|\ufffd", " ".join(inner))
                if not has_words and _is_picture(page):
                    scanned.append(number)
                page.close()
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DataError(
                f"{name} is locked. Open it with its password, and save a copy that has none."
            ) from error
        raise DataError(f"{name} is not a PDF, or is damaged. Download it or export it again.") from error
    _check_text("".join(fragment.text for page in pages for fragment in page), scanned, len(pages), name)
    return pages


def _is_picture(page: Any) -> bool:
    """It has a photograph, or so many shapes that they may be letters."""
    kinds = [shape.type for shape in page.get_objects()]
    return raw.FPDF_PAGEOBJ_IMAGE in kinds or len(kinds) > FEWEST_OUTLINES


def _check_text(text: str, scanned: list[int], pages: int, name: str) -> None:
    unreadable = text.count(UNREADABLE)
    if unreadable > MOST_UNREADABLE * len(text):
        raise DataError(f"{name} has fonts that do not say which letters they draw. {_CURE}")
    if len(scanned) == pages or not any(map(str.isalpha, text)):
        raise DataError(f"{name} has no text, so it is probably a scan: pictures of pages. {_CURE}")
    if scanned:
        numbers = ", ".join(map(str, scanned))
        logger.warning(f"{name}: pages with no text, which may be scans and are left out: {numbers}.")
    if unreadable:
        logger.warning(f"{name}: signs that cannot be read, and are shown as {UNREADABLE}: {unreadable:,}.")


def _letters(page: Any) -> Iterator[Letter]:
    text = page.get_textpage()
    page_left, page_bottom, page_right, page_top = page.get_bbox()
    matrix, box, font = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.create_string_buffer(256)
    origin_x, origin_y = ctypes.c_double(), ctypes.c_double()
    follows_space = False
    for index in range(text.count_chars()):
        character = _character(text, index)
        if not character.strip():
            # PDFium adds line ends of its own, also around a raised sign.
            follows_space |= bool(character) and character not in "\r\n"
            continue
        raw.FPDFText_GetCharOrigin(text, index, origin_x, origin_y)
        x, y = origin_x.value, origin_y.value
        raw.FPDFText_GetMatrix(text, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
        if not (page_left - size <= x <= page_right + size and page_bottom - size <= y <= page_top + size):
            continue  # a printer's marks, or the facing page
        raw.FPDFText_GetLooseCharBox(text, index, box)
        raw.FPDFText_GetFontInfo(text, index, font, len(font), None)
        angle = math.atan2(matrix.b, matrix.a)
        cosine, sine = math.cos(angle), math.sin(angle)
        ends = box.left * cosine + box.bottom * sine, box.right * cosine + box.top * sine
        is_upright = abs(cosine) > abs(sine)
        place = (
            (y - page_bottom) / (page_top - page_bottom)
            if is_upright
            else (x - page_left) / (page_right - page_left)
        )
        yield Letter(
            character,
            min(ends),
            max(ends),
            x * sine - y * cosine,
            max(0.5, round(size, 1)),
            round(math.degrees(angle) / 5) * 5 % 360,  # a scan's recognised lines are a little askew
            min(place, 1 - place),
            bool(_BOLD.search(font.value)),
            follows_space,
        )
        follows_space = False


def _character(text: Any, index: int) -> str:
    code = raw.FPDFText_GetUnicode(text, index)
    if 0xD800 <= code < 0xDC00:  # the first half of a UTF-16 pair
        pair = chr(code) + chr(raw.FPDFText_GetUnicode(text, index + 1) & 0xFFFF)
        return pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace")[0]
    if 0xDC00 <= code < 0xE000 or code in (0x200B, 0xFEFF):
        return ""
    if code == 2 and raw.FPDFText_IsHyphen(text, index):  # PDFium's sign for one at a line's end
        return "-"
    if code in (9, 10, 13) or 32 <= code < 0xFFFE or 0xFFFF < code < 0xF0000:
        return _LIGATURES.get(code, chr(code))
    return UNREADABLE


def _fragments(letters: list[Letter], page: int) -> list[Fragment]:
    runs: list[list[Letter]] = []
    for letter in letters:
        if runs and _runs_on(runs[-1][-1], letter):
            runs[-1].append(letter)
        else:
            runs.append([letter])
    angles = Counter(letter.angle for letter in letters)
    usual = max(angles, key=angles.__getitem__, default=0)
    fragments = (_fragment(run, page, order) for order, run in enumerate(runs))
    return [replace(fragment, angle=(fragment.angle - usual) % 360) for fragment in fragments]


def _runs_on(last: Letter, letter: Letter) -> bool:
    em = max(last.size, letter.size)
    is_level = last.angle == letter.angle and abs(last.baseline - letter.baseline) < SAME_LINE * em
    is_drop_cap = last.size > 2 * letter.size and last.text.isupper()
    return is_level and not is_drop_cap and last.left - em <= letter.left < last.right + WIDEST_SPACE * em


def _fragment(run: list[Letter], page: int, order: int) -> Fragment:
    size = Counter(letter.size for letter in run).most_common(1)[0][0]
    size = max(size, run[0].size) if len(run) < 4 else size  # as in m² or 10³
    model = next(letter for letter in run if letter.size == size)
    pieces = []
    for before, letter in zip([run[0], *run], run, strict=False):
        shift = (letter.baseline - model.baseline) / size
        is_script = abs(shift) > SCRIPT_SHIFT and letter.size < SCRIPT_SIZE * size
        is_apart = letter.follows_space or letter.left - before.right > NARROWEST_SPACE * size
        pieces += [" " * is_apart, raised(letter.text, lowered=shift > 0) if is_script else letter.text]
    return Fragment(
        "".join(pieces).strip(),
        page,
        order,
        run[0].left,
        max(letter.right for letter in run),
        model.baseline,
        size,
        all(letter.is_bold for letter in run if letter.text.isalnum()) and model.is_bold,
        model.angle,
        model.margin,
    )
