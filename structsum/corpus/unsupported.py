"""The endings of formats that have no reader: what each is, and what to do with such a file."""

import os
from typing import NamedTuple

from structsum.core.errors import InputError
from structsum.corpus.compression import split_compression


class Unsupported(NamedTuple):
    """A kind of file that is not read."""

    what: str  # it follows "the file is"
    fix: str
    suffixes: str
    holds_text: bool = True  # whether anyone could have meant it as a document


_LEAVE_OUT = "leave it out with --exclude"
_KINDS = (
    Unsupported("an Outlook message", "save it as .eml", ".msg .oft"),
    Unsupported("an Outlook mailbox", "export it as .mbox, or as .eml files", ".pst .ost .olm"),
    Unsupported("a message in Apple Mail's store", "export its mailbox as .mbox", ".emlx"),
    Unsupported("an RTF document", "save it as .docx", ".rtf"),
    Unsupported("an old Word document", "save it as .docx", ".doc .dot"),
    Unsupported("a Word template or macro file", "save it as .docx", ".docm .dotx .dotm"),
    Unsupported("an OpenDocument text", "save it as .docx", ".odt .ott .fodt"),
    Unsupported("a word processor's document", "save it as .docx", ".pages .wpd .wps .hwp"),
    Unsupported("a OneNote notebook", "export it as .docx or .pdf", ".one"),
    Unsupported("a link to a Google document", "download the document", ".gdoc .gsheet .gslides"),
    Unsupported(
        "a presentation in another format",
        "save it as .pptx",
        ".ppt .pps .ppsx .pptm .potx .odp .fodp .key",
    ),
    Unsupported(
        "a spreadsheet in another format", "save it as .xlsx", ".xls .xlsb .ods .fods .numbers"
    ),
    Unsupported("an e-book", "convert it to .html or .txt", ".epub .mobi .azw .azw3 .fb2"),
    Unsupported("a print file or a scan", "convert it to .pdf", ".ps .eps .xps .oxps .djvu"),
    Unsupported("LaTeX source", "give the PDF that it makes", ".tex"),
    Unsupported("a notebook", "export it as .md or .html", ".ipynb"),
    Unsupported("a news feed", "convert its items to .jsonl", ".rss .atom"),
    Unsupported("XML", "convert it to .jsonl, .html or .txt", ".xml"),
    Unsupported("a web page packed in one file", "save it as .html", ".mht .mhtml .webarchive"),
    Unsupported("a packed web archive", "unzip it, and give its .warc.gz files", ".wacz"),
    Unsupported("an extract of a crawl", "give the crawl's .warc.gz files", ".wet .wat"),
    Unsupported(
        "a subtitle file in another format",
        "convert it to .srt or .vtt",
        ".ass .ssa .sub .sbv .ttml .dfxp .scc .smi",
    ),
    Unsupported("a calendar or an address book", "export its text as .csv", ".ics .vcf"),
    Unsupported(
        "a table in another format",
        "export it as .parquet, .csv or .jsonl",
        ".avro .orc .db .sqlite .sqlite3 .mdb .accdb .pkl .pickle .h5 .hdf5 .sav .dta .rds",
    ),
    Unsupported("an archive", "unpack it, or pack it as .zip", ".tar .tgz .7z .rar"),
    Unsupported(
        "a recording",
        f"{_LEAVE_OUT}, or give its transcript as .vtt or .srt",
        ".mp3 .wav .m4a .aac .flac .ogg .opus .wma .mp4 .m4v .mov .avi .mkv .webm .wmv",
        holds_text=False,
    ),
    Unsupported(
        "a picture",
        f"{_LEAVE_OUT}, or run OCR on it",
        ".png .jpg .jpeg .gif .webp .avif .heic .bmp .tif .tiff .svg .ico",
        holds_text=False,
    ),
    Unsupported("a style sheet or a script", _LEAVE_OUT, ".css .js .mjs", holds_text=False),
    Unsupported("a font", _LEAVE_OUT, ".ttf .otf .woff .woff2 .eot", holds_text=False),
    Unsupported("a program", _LEAVE_OUT, ".exe .dll .so .jar .pyc .wasm", holds_text=False),
)
_BY_SUFFIX = {suffix: kind for kind in _KINDS for suffix in kind.suffixes.split()}


def unsupported_kind(path: str) -> Unsupported | None:
    """What a file is, if its name says that it is in a format that has no reader."""
    return _BY_SUFFIX.get(os.path.splitext(split_compression(path)[0])[1].lower())


def unsupported_format(kind: Unsupported) -> InputError:
    code = "unknown_format" if kind.holds_text else "not_text"
    return InputError(code, f"the file is {kind.what}, which is not read; {kind.fix}")
