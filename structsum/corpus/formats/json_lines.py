"""JSON Lines. A row's number is its line's."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO, NamedTuple

import msgspec

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import checked, encoding_of, line_breaks, lines, open_text
from structsum.storage.files import open_file
from structsum.storage.listing import InputFile

_BLOCK = 1 << 18
_STRING_OR_NON_FINITE = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options = fields.options
    with open_text(file_range, options) as text:
        for number, line in enumerate(
            islice(lines(text, options), file_range.count), file_range.first_row
        ):
            if not line.isspace() or len(line) > options.max_record_size:
                # Files that were joined end to end have a byte-order mark at each seam.
                yield Row(number, parse(line.rstrip("\r\n").lstrip("\ufeff"), options, number))


def parse(text: str, options: ReadOptions, line: int) -> Record | InputError:
    """The JSON object in a text that starts on the given line of its file."""
    try:
        record = _decoded(checked(text, options, line))
    except InputError as error:
        return error
    except RecursionError:
        return too_deep(options)
    except msgspec.DecodeError as error:
        return _bad_json(error)
    if not isinstance(record, dict):
        return _bad_json("the record is not an object")
    return record


def _decoded(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        if "NaN" not in text and "Infinity" not in text:
            raise
    # Python's json and pandas write these for a missing number, though JSON has no such words.
    return msgspec.json.decode(_STRING_OR_NON_FINITE.sub(lambda found: found[1] or "null", text))


def _bad_json(cause: object) -> InputError:
    fix = "write each record as a valid JSON object (an array of them needs --input-format json)"
    return InputError("bad_json", f"{cause}; {fix}")


class Stretch(NamedTuple):
    """The lines of a file that start after a newline in the bytes from `start` up to `end`."""

    path: str
    start: int
    end: int


class LineCount(NamedTuple):
    """Where the first line of a stretch starts, and how many lines it has."""

    start: int
    lines: int


def stretches(file: InputFile, size: int, options: ReadOptions) -> list[Stretch]:
    """An uncompressed file as stretches of `size` bytes, or none if it cannot be cut."""
    with open_file(file.path) as stream:
        if {encoding_of(head, options) for head in (stream.read(3), b"")} != {"utf-8"}:
            return []  # elsewhere, a newline's byte need not be a newline
    return [Stretch(file.path, start, start + size) for start in range(0, file.size, size)]


def count_lines(stretch: Stretch) -> LineCount:
    """Count the lines of a stretch. Workers do this side by side, to number the rows."""
    with open_file(stretch.path) as stream:
        start = _after_newline(stream, stretch.start, stretch.end) if stretch.start else 0
        if start is None:
            return LineCount(stretch.start, 0)
        end = _after_newline(stream, stretch.end, math.inf) or math.inf
        stream.seek(start)
        count, last = 0, ""
        while block := stream.read(int(min(_BLOCK, end - stream.tell()))).decode("latin-1"):
            count += line_breaks(block) - (last == "\r" and block[0] == "\n")
            last = block[-1]
    return LineCount(start, count + (last not in ("", "\r", "\n")))


def ranges(file: InputFile, counts: Iterable[LineCount]) -> list[FileRange]:
    """The ranges of a file whose stretches have been counted. The last goes on to the end."""
    found, first_row = [], 1
    for start, count in counts:
        if count:
            found.append(FileRange(file, start, count, first_row))
            first_row += count
    return [*found[:-1], replace(found[-1], count=None)] if found else [FileRange(file)]


def _after_newline(stream: IO[bytes], start: int, end: float) -> int | None:
    """The offset after the first newline from `start` up to `end`, if there is one."""
    stream.seek(start)
    while block := stream.read(int(min(_BLOCK, end - stream.tell()))):
        if b"\n" in block:
            return stream.tell() - len(block) + block.index(b"\n") + 1
    return None
