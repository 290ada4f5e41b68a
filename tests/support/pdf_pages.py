"""Draw the parts of a PDF's page, and read the page back."""

import ctypes
import functools
import io

import pypdfium2 as pdfium

import structsum
from tests.support.document_files import FONTS, line, pdf
from tests.support.reading import labelled

FIRST = "Swing bridges turn on bearings that stand in the wet, and few of them are ever inspected."
SECOND = "Our survey covers forty bridges on six canals, each of them visited twice in one year."
LAST = "Bearings near the sea rusted three times as fast as those that stood far from it."
GREY_PICTURE = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"


def document_of(*pages, **options):
    [document] = structsum.read(io.BytesIO(pdf(*pages, **options)), input_format="pdf")
    return document


def blocks_of(*pages, **options):
    return labelled(document_of(*pages, **options))


def texts_of(*pages, **options):
    return [text for _, text in blocks_of(*pages, **options)]


def rows(*texts, y=700, step=12, **style):
    """The drawing of lines, one below another."""
    return b"".join(line(text, y - step * n, **style) for n, text in enumerate(texts) if text)


def box(x, y, wide, high, colour="0 0 0"):
    return f"q {colour} rg {x} {y} {wide} {high} re f Q\n".encode()


def styled(state, drawing):
    """A drawing in a graphics state, such as "1 g" for white."""
    return b"q %s %s Q\n" % (state.encode(), drawing)


def width(text, size=10, font="F"):
    return size * sum(_advance(FONTS[font], letter) for letter in text)


def in_a_row(*pieces, y=700, x=72):
    """The drawings of pieces that follow one another. Each is a text, or a text and its style."""
    drawings = []
    for text, style in ((each, {}) if isinstance(each, str) else each for each in pieces):
        size, font = style.get("size", 10), style.get("font", "F")
        drawings.append(line(text, y + style.get("rise", 0), x, size, font=font))
        x += width(text.replace("m", "µ") if font == "S" else text, size, font)
    return drawings


@functools.cache
def _advance(font, letter):
    with pdfium.PdfDocument.new() as document:
        loaded, advance = (
            pdfium.raw.FPDFText_LoadStandardFont(document, font.encode()),
            ctypes.c_float(),
        )
        pdfium.raw.FPDFFont_GetGlyphWidth(loaded, ord(letter), 1000, advance)
        pdfium.raw.FPDFFont_Close(loaded)
    return advance.value / 1000
