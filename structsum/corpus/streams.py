"""Open a file as bytes, text or lines, within the limits. Every format's reader starts here."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any

import webencodings

from structsum.core.errors import InputError
from structsum.corpus.compression import DECOMPRESSORS, Expanding, split_compression
from structsum.corpus.file_range import FileRange
from structsum.corpus.limits import FREE_EXPANSION, check_size
from structsum.corpus.options import ReadOptions
from structsum.corpus.zip_folder import end_of, open_member
from structsum.storage.files import open_raw

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CHUNK = 1 << 16
_BYTES_PER_CHARACTER = 4  # the most that any encoding takes
# What a file is, by how it starts.
_SIGNATURES = {
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04": "a zip archive, as DOCX and XLSX files are",
    rb"\xd0\xcf\x11\xe0": "an old Office file, such as .doc or .xls",
    rb"\x1f\x8b": "compressed with gzip",
    rb"\{\\rtf": "an RTF file",
    rb"(?is)\W*<.*\b(html|body)\b": "a web page, perhaps an error page saved in its place",
}

# Bytes that do not decode become a surrogate, which no text holds, so only their own row is lost.
_UNDECODED = "\udc80"
codecs.register_error("structsum.mark", lambda error: (_UNDECODED, error.end))


@contextmanager
def open_bytes(place: FileRange | str, options: ReadOptions) -> Iterator[io.BufferedReader]:
    """The content of a range's file, or of a path, decompressed if its name says so."""
    stored: AbstractContextManager[IO[bytes]]
    if isinstance(place, str):
        path, member, stored = place, None, open_raw(place, ahead_to=sys.maxsize)
    else:
        path, member = place.path, place.member
        stored = place.file.open(ahead_to=end_of(member) if member else place.end or sys.maxsize)
    _, compression = split_compression(path)
    file: Any
    with stored as file:
        if member:
            file = Expanding(file, open_member(file, member), options)
        if compression:
            file = Expanding(file, DECOMPRESSORS[compression](file), options)
        yield io.BufferedReader(file, _CHUNK)


@contextmanager
def open_text(
    file_range: FileRange, options: ReadOptions, newline: str | None = ""
) -> Iterator[IO[str]]:
    """The text of a file, from the byte at which the range starts. `newline` is as for `open`."""
    with open_bytes(file_range, options) as file:
        if file_range.start:
            file.seek(file_range.start)
        yield decode(file, options, newline)


def decode(file: io.BufferedReader, options: ReadOptions, newline: str | None = "") -> IO[str]:
    """Text in the encoding of the byte-order mark, or else of the options."""
    head = file.peek(3)[:3]
    file.read(sum(len(mark) for mark in _BYTE_ORDER_MARKS if head.startswith(mark)))
    return io.TextIOWrapper(file, encoding_of(head, options), "structsum.mark", newline)


def decode_value(value: bytes, options: ReadOptions) -> str:
    return checked(webencodings.decode(value, options.encoding, "structsum.mark")[0], options)


def encoding_of(head: bytes, options: ReadOptions) -> str:
    return webencodings.decode(head, options.encoding)[1].codec_info.name


def lines(text: IO[str], options: ReadOptions) -> Iterator[str]:
    """Lines with their endings. One that is past the size limit is cut short, still past it."""
    limit = options.max_record_size + len("\r\n")
    after_cut_return = False
    while line := text.readline(limit):
        if after_cut_return and line == "\n":
            after_cut_return = False
            continue
        yield line
        while len(line) == limit and line[-1] not in "\r\n":
            line = text.readline(limit)
        after_cut_return = len(line) == limit and line[-1] == "\r"


def whole_text(text: IO[str], options: ReadOptions) -> str:
    """All of a file that is one record."""
    chunks = []
    size = 0
    while size <= options.max_record_size and (chunk := text.read(_CHUNK)):
        chunks.append(chunk)
        size += len(chunk)
    return checked("".join(chunks), options)


def most_bytes(options: ReadOptions) -> int:
    """The limit on the size of a file that is read whole."""
    return FREE_EXPANSION + _BYTES_PER_CHARACTER * options.max_record_size


def whole_bytes(file: IO[bytes], options: ReadOptions) -> bytes:
    """All of a file that a parser takes at once."""
    limit = most_bytes(options)
    content = io.BytesIO()
    while chunk := file.read(_CHUNK):
        content.write(chunk)
        if content.tell() > limit:
            raise InputError(
                "too_large",
                f"the file has over {limit:,} bytes; cut it up, or raise --max-record-size",
            )
    return content.getvalue()


def checked(text: str, options: ReadOptions, first_line: int = 1) -> str:
    """The text of one record, if it is within the size limit and all of it decoded."""
    check_size(len(text), options)
    # UTF-16 with no byte-order mark does decode, full of NULs. Real text has a stray one at most.
    is_binary = "\0" in text and text.count("\0") > 2 + len(text) // 50
    if is_binary or _UNDECODED in text:
        if text.startswith(("%PDF-", "PK\x03\x04")):
            raise wrong_format("text", text[:5].encode(errors="replace"))
        before = text[: text.index("\0" if is_binary else _UNDECODED)]
        line = first_line + line_breaks(before)
        column = len(before) - max(before.rfind("\n"), before.rfind("\r"))
        raise InputError(
            "bad_encoding",
            f"line {line}, column {column} is not {options.encoding} text; "
            "name the file's encoding, as in --encoding windows-1252 or --encoding utf-16le",
        )
    return text


def line_breaks(text: str) -> int:
    returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + returns


def wrong_format(expected: str, content: bytes) -> InputError:
    """The error for a file that is not what its name says, with what it seems to be."""
    kinds = (kind for start, kind in _SIGNATURES.items() if re.match(start, content[:1000]))
    found = next(kinds, "something else" if content else "empty")
    return InputError(
        "wrong_format",
        f"the file is not {expected}, but {found}; get a new copy, or name its real format "
        "with --input-format",
    )
