"""PDF: PDFium gives each page's lines, and `page_layout` makes prose of them."""

import ctypes
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from itertools import repeat
from statistics import median
from typing import Any

from structsum.core.blocks import Notes
from structsum.core.errors import InputError
from structsum.corpus.documents.page_layout import LINE_END_HYPHEN, Line, prose_of
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import check_expansion, damaged, needs_password, too_large
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import whole_bytes, wrong_format

_MARGIN = 1024  # bytes that viewers let stand before a PDF's first line, and after its last
_STREAM = re.compile(rb">>\s*stream\r?\n")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_CHUNK = 1 << 13  # which can grow a thousandfold
_LINE = re.compile(rf"\S[^\r\n{LINE_END_HYPHEN}]*{LINE_END_HYPHEN}?")
_NO_CHARACTER = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_LATIN_WORD = re.compile(r"\b[A-Z]?[a-z]*[aeiouy][a-z]+\b")
_MOST_ON_A_SCAN = 150  # characters: an archive's stamp, or a page number


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    content = whole_bytes(file, options)
    if b"%PDF-" not in content[:_MARGIN]:
        raise wrong_format("a PDF", content)
    if b"%%EOF" not in content.rstrip(b"\0 \r\n")[-_MARGIN:]:
        raise damaged("it lacks a PDF's last line")  # PDFium would give the pages that are left
    return parse_in_child(_parse, content, options)


def _parse(content: bytes, options: ReadOptions) -> Parsed:
    import pypdfium2 as pdfium

    _check_streams(content, options)
    try:
        with pdfium.PdfDocument(content) as document:
            pages, scans = _pages(document, len(content), options)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise needs_password() from None
        raise damaged("its pages cannot be read") from None
    _check_legible([line for page in pages for line in page])
    prose = prose_of([[_cleaned(line) for line in page] for page in pages])
    return Parsed(prose["text"], prose["title"], Notes(scanned_pages=scans))


def _check_streams(content: bytes, options: ReadOptions) -> None:
    """Hold the compressed streams, but for images, to the limit on expansion. PDFium has none."""
    expanded = 0
    for stream in _STREAM.finditer(content):
        entries = content[content.rfind(b"obj", 0, stream.start()) : stream.start()]
        if _IMAGE.search(entries):
            continue
        decompressor = zlib.decompressobj()
        with suppress(zlib.error):  # it may be encrypted, or not compressed after all
            for start in range(stream.end(), len(content), _CHUNK):
                expanded += len(decompressor.decompress(content[start : start + _CHUNK]))
                check_expansion(expanded, len(content), options)
                if decompressor.eof:
                    break


def _pages(document: Any, stored: int, options: ReadOptions) -> tuple[list[list[Line]], int]:
    """The lines of each page, and how many of the pages are scans."""
    pages = []
    characters = scans = 0
    for page in document:
        text_page = page.get_textpage()
        count = text_page.count_chars()
        characters += count
        if characters > options.max_record_size:
            raise too_large(options)
        check_expansion(characters, stored, options)
        scans += count <= _MOST_ON_A_SCAN and _is_picture(page)
        pages.append(list(_lines(text_page.raw, count)))
        page.close()
    if not any(pages) or scans > len(pages) / 2:
        raise InputError(
            "no_text_layer",
            "the PDF is a scan: its pages are pictures, or hold no text; run OCR on it first",
        )
    return pages, scans


def _is_picture(page: Any) -> bool:
    """Whether images cover most of a page."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    boxes = (image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return covered > math.prod(page.get_size()) / 2


def _lines(text_page: Any, count: int) -> Iterator[Line]:
    from pypdfium2 import raw

    # A character at a time, since the indices into PDFium's whole text drift from these.
    codes = map(raw.FPDFText_GetUnicode, repeat(text_page), range(count))
    text = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()

    def size_at(index: int) -> float:
        raw.FPDFText_GetMatrix(text_page, index, matrix)
        return abs(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)

    def place_of(index: int, angle: float) -> complex:
        raw.FPDFText_GetCharOrigin(text_page, index, x, y)
        return complex(x.value, y.value) * complex(math.cos(angle), -math.sin(angle))

    for line in _LINE.finditer(text):
        inked = [index for index in range(*line.span()) if not text[index].isspace()]
        samples = [inked[len(inked) * sixths // 6] for sixths in (1, 3, 5)]
        size = median(map(size_at, samples))
        angle = math.atan2(matrix.b, matrix.a)
        yield Line(
            text=line[0].rstrip(),
            size=round(size, 1),
            left=place_of(inked[0], angle).real,
            right=place_of(inked[-1], angle).real + size / 2,
            baseline=median(place_of(index, angle).imag for index in samples),
            angle=round(math.degrees(angle) / 15) * 15 % 360,
            is_unmapped=raw.FPDFText_HasUnicodeMapError(text_page, samples[1]) == 1,
        )


def _check_legible(lines: list[Line]) -> None:
    """Refuse a text that is mostly the numbers of glyphs, as fonts with no Unicode map give."""
    total = sum(len(line.text) for line in lines)
    unmapped = " ".join(line.text for line in lines if line.is_unmapped)
    # TeX's old bitmap fonts have no map either, but number their glyphs as ASCII does.
    in_words = sum(map(len, _LATIN_WORD.findall(unmapped)))
    is_gibberish = len(unmapped) > total / 2 and in_words < 0.4 * len(unmapped)
    if is_gibberish or sum(len(_NO_CHARACTER.findall(line.text)) for line in lines) > total / 3:
        raise InputError(
            "unmapped_fonts",
            "the PDF's fonts do not say which letters they draw, so its text is gibberish; "
            "export it again, or run OCR on it",
        )


def _cleaned(line: Line) -> Line:
    text = line.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins pairs
    text = re.sub(r"^[\ue000-\uf8ff] ", "• ", text)  # Word's bullets
    return line._replace(text=" ".join(_NO_CHARACTER.sub("", text).split()))
