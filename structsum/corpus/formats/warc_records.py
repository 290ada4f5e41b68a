"""Find where each record of a web archive starts and ends, and go on after a damaged one.

FastWARC's own iterator stops for good at damage, and takes a record that is cut short for whole.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from structsum.core.errors import InputError
from structsum.corpus.gzip_members import SkippedMember
from structsum.corpus.limits import damaged
from structsum.corpus.streams import wrong_format

_VERSION = re.compile(rb"WARC/\d\.\d+\r?\n")
_LENGTH = re.compile(rb"^content-length:[ \t]*(\d{1,18})[ \t]*\r?$", re.I | re.M)
_BLANK = (b"\r\n", b"\n")
_LONGEST_HEADER = 1 << 15  # bytes, as in FastWARC
_CHUNK = 1 << 16
_MOST_REREADINGS = 4


class Record(NamedTuple):
    header: bytes
    block: bytes
    is_whole: bool  # false if the block is only the start of a larger one


class _Stream:
    """A file that can take back what a wrong length made it read."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._taken_back = io.BytesIO()
        self._read_again = 0  # bytes

    def line(self) -> bytes:
        line = self._taken_back.readline(_LONGEST_HEADER)
        return line if line.endswith(b"\n") else line + self._file.readline(_LONGEST_HEADER)

    def read(self, size: int) -> bytes:
        return self._taken_back.read(size) or self._file.read1(size)

    def take_back(self, content: bytes) -> None:
        # Without a bound, each record could have all the others read again.
        if self._read_again < _MOST_REREADINGS * self._file.tell():
            content += self._taken_back.read()
            self._read_again += len(content)
            self._taken_back = io.BytesIO(content)


def records(file: io.BufferedReader, largest: int) -> Iterator[Record | InputError]:
    """Each record with at most `largest` bytes of its block, or an error for each damaged stretch.

    Raises:
        InputError: The file is no web archive, or cannot be read further.
    """
    stream = _Stream(file)
    is_lost, is_at_start = False, True
    while True:
        try:
            if not (line := stream.line()):
                break
            if _VERSION.fullmatch(line):
                is_lost = is_at_start = False
                record = _record(stream, line, largest)
                is_lost = isinstance(record, InputError)
                yield record
            elif line not in _BLANK and not is_lost:
                if is_at_start and b"WARC" not in (opening := line + file.peek()[:1000]):
                    raise wrong_format("a web archive", opening)
                is_lost = True
                yield damaged("there is no record where one should start")
        except SkippedMember as error:
            if not is_lost:
                yield InputError(*error.args)
            is_lost = True


def _record(stream: _Stream, version: bytes, largest: int) -> Record | InputError:
    header = version
    while (line := stream.line()) not in _BLANK:
        header += line
        if not line or len(header) > _LONGEST_HEADER:
            return damaged("a record's header does not end")
    if not (length := _LENGTH.search(header)):
        return damaged("a record has no length")
    size = left = int(length[1])
    block = bytearray()
    while left and (chunk := stream.read(min(left, _CHUNK))):
        left -= len(chunk)
        block += chunk[: largest - len(block)]
    ending = stream.line()
    if ending in _BLANK:
        ending += stream.line()
    if not left and ending in (b"\r\n\r\n", b"\n\n"):
        return Record(header + line, bytes(block), size <= largest)
    if size - left <= largest:
        stream.take_back(bytes(block) + ending)
    return damaged("a record is not of the length that its header gives")
