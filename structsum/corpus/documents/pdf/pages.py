"""Read the pages of a PDF into passages. This runs in the parser's process."""

import re
from collections.abc import Iterator
from itertools import compress, repeat

import pypdfium2 as pdfium

from structsum.core.blocks import Notes
from structsum.core.errors import InputError
from structsum.corpus.documents.pdf import calls, furniture
from structsum.corpus.documents.pdf.accents import join_marks
from structsum.corpus.documents.pdf.characters import Characters
from structsum.corpus.documents.pdf.drawing import Drawing, printed_page
from structsum.corpus.documents.pdf.flow import passages_of
from structsum.corpus.documents.pdf.hyphens import Spelling, joined
from structsum.corpus.documents.pdf.kinds import label
from structsum.corpus.documents.pdf.lines import Line, lines_of, pieces_of
from structsum.corpus.documents.pdf.order import in_reading_order
from structsum.corpus.documents.pdf.paragraphs import lines_below, paragraphs_of, usual_leading
from structsum.corpus.documents.pdf.runs import Run, blanks_for, runs_of, set_walls
from structsum.corpus.documents.pdf.scripts import is_right_to_left
from structsum.corpus.documents.pdf.visibility import unseen
from structsum.corpus.documents.symbols import UNKNOWN
from structsum.corpus.limits import check_expansion, check_size, damaged, needs_password
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed

_LATIN_WORD = re.compile(r"\b[A-Z]?[a-z]*[aeiouy][a-z]+\b")
_MOST_ON_A_SCAN = 150  # characters: an archive's stamp, or a page number
_MARGIN = 0.15  # of a page's height or width


class _Page:
    """What is kept of a page once PDFium has closed it.

    Attributes:
        lines: For each direction in which the text runs, the main one first, its lines.
        is_scan: Whether it is a picture with no text but in its margins.
        unmapped: The text whose fonts do not say which characters they draw.
    """

    def __init__(self, page: pdfium.PdfPage, characters: Characters) -> None:
        join_marks(characters)
        drawing, runs = Drawing(page), runs_of(characters)
        if runs and (hidden := unseen(page, drawing, characters, runs)):
            blanks = list(blanks_for(hidden, runs, characters, drawing.box))
            characters.leave_out(hidden)
            runs = runs_of(characters)
            runs += blanks if runs else []
        set_walls(runs, drawing.rules)
        is_stamp = len(characters.text) <= _MOST_ON_A_SCAN and all(
            _is_in_margin(run, drawing.box) for run in runs if run.text
        )
        self.is_scan = drawing.is_picture and is_stamp
        directions = [] if self.is_scan else furniture.by_direction(runs, drawing.box)
        self.lines = [_lines(each, characters.has_right_to_left) for each in directions]
        lines = [line for each in self.lines for line in each]
        is_unmapped = map(
            calls.is_unmapped_at, repeat(characters.text_page), _middles(lines, characters)
        )
        self.unmapped = [line.text for line in compress(lines, is_unmapped)]
        for line in lines:
            line.runs.clear()  # a long book's would fill the memory


def read_pages(content: bytes, options: ReadOptions) -> Parsed:
    try:
        with pdfium.PdfDocument(content) as document:
            pages = list(_pages(document, len(content), options))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise needs_password() from None
        raise damaged("its pages cannot be read") from None
    scans = sum(page.is_scan for page in pages)
    if not any(lines for page in pages for lines in page.lines) or scans > len(pages) / 2:
        raise InputError(
            "no_text_layer",
            "the PDF is a scan: its pages are pictures, or hold no text; run OCR on it first",
        )
    _check_legible(pages)
    numbers = [number for number, page in enumerate(pages, 1) for _ in page.lines]
    sheets = furniture.without_running_lines([lines for page in pages for lines in page.lines])
    below = list(map(lines_below, sheets))
    leading = usual_leading(below)
    laid_out = [
        in_reading_order(paragraphs_of(*sheet, leading))
        for sheet in zip(sheets, below, numbers, strict=True)
    ]
    title = label(laid_out)
    paragraphs = [each for sheet in laid_out for each in sheet]
    spelling = Spelling(joined([each.text for each in paragraphs]))
    passages = list(passages_of(paragraphs, spelling))
    return Parsed(passages, title and spelling.mended(title), Notes(scanned_pages=scans))


def _pages(document: pdfium.PdfDocument, stored: int, options: ReadOptions) -> Iterator[_Page]:
    total = 0
    for number in range(len(document)):
        page = printed_page(document, number)
        text_page = page.get_textpage()
        count = text_page.count_chars()
        total += count
        check_size(total, options)
        check_expansion(total, stored, options)
        yield _Page(page, Characters(text_page.raw, count))
        page.close()


def _lines(runs: list[Run], may_be_mirrored: bool) -> list[Line]:
    runs = furniture.without_line_numbers(furniture.without_watermarks(runs))
    lines = lines_of(pieces_of(runs))
    if may_be_mirrored and is_right_to_left("".join([line.text for line in lines])):
        for line in lines:  # in a mirror, its indents and columns are those of any other page
            line.left, line.right = -line.right, -line.left
    return lines


def _middles(lines: list[Line], characters: Characters) -> list[int]:
    runs = [line.runs[len(line.runs) // 2] for line in lines]
    return [characters.inked[(run.start + run.stop) // 2] for run in runs]


def _is_in_margin(run: Run, page: calls.Box) -> bool:
    """Whether a run is a stamp. A slide's words are further in, or larger."""
    x, y = (
        (run.box[at] + run.box[at + 2] - 2 * page[at]) / 2 / (page[at + 2] - page[at])
        for at in (0, 1)
    )
    is_outside = min(y, 1 - y) < _MARGIN or (min(x, 1 - x) < _MARGIN and run.angle != 0)
    return is_outside and run.size < 16


def _check_legible(pages: list[_Page]) -> None:
    """Refuse a text that is mostly the numbers of glyphs, as fonts with no Unicode map give."""
    text = "".join([line.text for page in pages for lines in page.lines for line in lines])
    unmapped = " ".join([each for page in pages for each in page.unmapped])
    # TeX's old bitmap fonts have no map either, but number their glyphs as ASCII does.
    is_gibberish = len(unmapped) > len(text) / 2 and (
        sum(map(len, _LATIN_WORD.findall(unmapped))) < 0.4 * len(unmapped)
    )
    if is_gibberish or text.count(UNKNOWN) > len(text) / 3:
        raise InputError(
            "unmapped_fonts",
            "the PDF's fonts do not say which letters they draw, so its text is gibberish; "
            "export it again, or run OCR on it",
        )
