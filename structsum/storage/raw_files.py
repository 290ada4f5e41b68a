"""The unbuffered files that every parser reads through."""

import errno
import io
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO, Any

# A request to a store takes about as long as the transfer of a few hundred kB. The first block is
# small, since a reader may only want a look at the file, and each later one is four times larger.
_FIRST_BLOCK = 1 << 17
_LARGEST_BLOCK = 1 << 24


class Guarded(io.RawIOBase):
    """A file whose reads fail only with what `errors` raises, which no parser takes for its own.

    Attributes:
        failure: The first such error, in case a parser swallows it.
    """

    def __init__(self, file: Any, errors: Callable[[], AbstractContextManager]) -> None:
        self._file = file
        self._errors = errors
        self.failure: Exception | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        if self.failure:
            raise self.failure
        try:
            with self._errors():
                return self._file.readinto(buffer)
        except Exception as error:
            self.failure = error
            raise


class Window(io.RawIOBase):
    """A place of its own in a seekable file, which others may read at the same time.

    Args:
        file: The file, which is left open.
        size: How many bytes it has from `origin` on.
        origin: Where in the file the window starts.
        ahead_to: Reads before this offset fetch whole blocks, and none goes past it. From there
            on, only what is asked for is fetched.
    """

    def __init__(self, file: IO[bytes], size: int, origin: int = 0, ahead_to: int = 0) -> None:
        self._file = file
        self._size = size
        self._origin = origin
        self._ahead_to = min(ahead_to, size)
        self._position = 0
        self._block = memoryview(b"")
        self._block_start = 0
        self._next_block_size = _FIRST_BLOCK

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "a seek went before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        start = self._position
        limit = self._ahead_to if start < self._ahead_to else self._size
        stop = min(start + len(buffer), limit)
        while self._position < stop:
            if not 0 <= self._position - self._block_start < len(self._block):
                self._fetch(stop)
            piece = self._block[self._position - self._block_start : stop - self._block_start]
            buffer[self._position - start : self._position - start + len(piece)] = piece
            self._position += len(piece)
        return self._position - start

    def _fetch(self, stop: int) -> None:
        if self._position != self._block_start + len(self._block):
            self._next_block_size = _FIRST_BLOCK
        stop = max(stop, min(self._position + self._next_block_size, self._ahead_to))
        self._file.seek(self._origin + self._position)
        if not (block := self._file.read(stop - self._position)):
            raise OSError("it was cut short while it was being read; run again")
        self._block, self._block_start = memoryview(block), self._position
        self._next_block_size = min(4 * self._next_block_size, _LARGEST_BLOCK)
