"""PDF. PDFium gives each page's characters and shapes, and their places say how they are read.

    characters → runs → lines → paragraphs → order → kinds → flow

`visibility` takes out the characters that cannot be seen, and `furniture` the runs and lines that
stand around the content. Nothing else is left out.
"""

import gc
import os
import re
import zlib
from contextlib import suppress
from io import BufferedReader

from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import check_expansion, damaged
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.streams import whole_bytes, wrong_format

_MARGIN = 1024  # bytes that viewers let stand before a PDF's first line, and after its last
_STREAM = re.compile(rb">>\s*stream\r?\n")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_CHUNK = 1 << 13  # which can grow a thousandfold


def parse(file: BufferedReader, options: ReadOptions) -> Parsed:
    content = whole_bytes(file, options)
    if b"%PDF-" not in content[:_MARGIN]:
        raise wrong_format("a PDF", content)
    if b"%%EOF" not in content.rstrip(b"\0 \r\n")[-_MARGIN:]:
        raise damaged("it lacks a PDF's last line")  # PDFium would give the pages that are left
    return parse_in_child(_parse, content, options)


def _parse(content: bytes, options: ReadOptions) -> Parsed:
    """Only the parser's own process runs this, and loads PDFium."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy would take memory for a thread on each core
    from structsum.corpus.documents.pdf.pages import read_pages

    _check_streams(content, options)
    gc.disable()  # it would search the document's many small objects again and again
    try:
        return read_pages(content, options)
    finally:
        gc.enable()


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
