"""Decompress a file as it is read, and stop at damage or at the limit on expansion."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any

from structsum.corpus.limits import check_expansion, damaged
from structsum.corpus.options import ReadOptions

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK = 1 << 16
_COST_OF_A_LINE = 16  # bytes: a flood of blank lines takes far longer than its size suggests
# `zstd --long` asks for up to 2 GiB, of which only as much is used as the file has expanded to.
_ANY_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}


class _JoinedStreams(io.RawIOBase):
    """bzip2 or xz streams, end to end. Python's own readers end quietly at a damaged one."""

    def __init__(self, file: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._file = file
        self._new_decompressor = new_decompressor
        self._decompressor = new_decompressor()

    def readinto(self, buffer: Any) -> int:
        while True:
            stored = b""
            if self._decompressor.eof:
                stored = self._decompressor.unused_data.lstrip(b"\0")  # xz allows such padding
                while not stored and (more := self._file.read(_CHUNK)):
                    stored = more.lstrip(b"\0")
                if not stored:
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (stored := self._file.read(_CHUNK)):
                raise damaged("it ends in the middle of a stream")
            try:
                content = self._decompressor.decompress(stored, len(buffer))
            except (OSError, lzma.LZMAError) as error:
                raise damaged(error) from error
            if content:
                buffer[: len(content)] = content
                return len(content)

    readinto1 = readinto


DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".zst": lambda file: zstd.open(file, options=_ANY_WINDOW),
    ".bz2": lambda file: _JoinedStreams(file, bz2.BZ2Decompressor),
    ".xz": lambda file: _JoinedStreams(file, lzma.LZMADecompressor),
}
DECOMPRESSED_FILES = (gzip.GzipFile, zstd.ZstdFile, bz2.BZ2File, lzma.LZMAFile)


def split_compression(path: str) -> tuple[str, str | None]:
    """A path without its `.gz`, `.zst`, `.bz2` or `.xz`, and that ending."""
    rest, suffix = os.path.splitext(path)
    return (rest, suffix.lower()) if suffix.lower() in DECOMPRESSORS else (path, None)


class Expanding(io.RawIOBase):
    """The bytes of `content`, which decompresses `file` from where that stands."""

    def __init__(self, file: IO[bytes], content: Any, options: ReadOptions) -> None:
        self._file = file
        self._start = file.tell()
        self._content = content
        self._options = options
        self._position = 0
        self._line_breaks = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._content.readinto1(buffer)
        except (gzip.BadGzipFile, zipfile.BadZipFile) as error:  # their messages quote the data
            raise damaged("it fails its format's checks") from error
        except (EOFError, zlib.error, zstd.ZstdError) as error:
            raise damaged(str(error) or "it ends early") from error
        if self._file.tell() == 0:
            raise damaged("it has no bytes")
        self._position += count
        self._line_breaks += sum(map(bytes(buffer[:count]).count, b"\r\n"))
        expanded = self._position + _COST_OF_A_LINE * self._line_breaks
        check_expansion(expanded, self._file.tell() - self._start, self._options)
        return count
