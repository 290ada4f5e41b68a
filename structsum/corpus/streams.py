"""From stored bytes to lines of text: compression, encodings and line endings, for all formats."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import webencodings

from structsum.core.document import InputError
from structsum.corpus.limits import check_expansion, too_large
from structsum.corpus.options import ReadOptions
from structsum.storage.files import open_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COMPRESSIONS: dict[str, Any] = {".gz": gzip.open, ".zst": zstd.open}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CHUNK = 1 << 16
_COST_OF_A_LINE = 16  # bytes: a flood of blank lines takes far longer than its size suggests

# Bytes that do not decode become a surrogate, which no text holds, so only their own row is lost.
_UNDECODED = "\udc80"
codecs.register_error("structsum.mark", lambda error: (_UNDECODED, error.end))


def split_compression(path: str) -> tuple[str, str | None]:
    """A path without its `.gz` or `.zst`, and that ending."""
    rest, suffix = os.path.splitext(path)
    return (rest, suffix.lower()) if suffix.lower() in _COMPRESSIONS else (path, None)


@contextmanager
def open_bytes(path: str, options: ReadOptions) -> Iterator[io.BufferedReader]:
    """A file's content, decompressed if its name says so."""
    _, compression = split_compression(path)
    with open_file(path) as file:
        content: Any = _Expanding(file, compression, options) if compression else file
        yield io.BufferedReader(content, _CHUNK)


@contextmanager
def open_text(path: str, options: ReadOptions, start: int = 0) -> Iterator[IO[str]]:
    with open_bytes(path, options) as file:
        if start:
            file.seek(start)
        yield decode(file, options)


def decode(file: io.BufferedReader, options: ReadOptions) -> IO[str]:
    """Text in the encoding of the byte-order mark, or else of the options. Line endings stay."""
    head = file.peek(3)[:3]
    file.read(sum(len(mark) for mark in _BYTE_ORDER_MARKS if head.startswith(mark)))
    return io.TextIOWrapper(file, encoding_of(head, options), "structsum.mark", newline="")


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


def checked(text: str, options: ReadOptions, first_line: int = 1) -> str:
    """The text of one record, if it is within the size limit and all of it decoded."""
    if len(text) > options.max_record_size:
        raise too_large(options)
    # UTF-16 with no byte-order mark does decode, full of NULs. Real text has a stray one at most.
    is_binary = "\0" in text and text.count("\0") > 2 + len(text) // 50
    if is_binary or _UNDECODED in text:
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


def damaged(cause: object) -> InputError:
    return InputError("damaged_file", f"the file is cut short or corrupt ({cause}); get a new copy")


class _Expanding(io.RawIOBase):
    """Decompresses a file, and stops at damage or at the limit on expansion."""

    def __init__(self, file: IO[bytes], compression: str, options: ReadOptions) -> None:
        self._file = file
        self._content = _COMPRESSIONS[compression](file)
        self._options = options
        self._expanded = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._content.readinto1(buffer)
        except gzip.BadGzipFile as error:
            raise damaged("it fails gzip's checks") from error
        except (EOFError, zlib.error, zstd.ZstdError) as error:
            raise damaged(error) from error
        if self._file.tell() == 0:
            raise damaged("it has no bytes")
        self._expanded += count + _COST_OF_A_LINE * sum(map(bytes(buffer[:count]).count, b"\r\n"))
        check_expansion(self._expanded, self._file.tell(), self._options)
        return count
