"""JSON Lines. A row's number is its line's."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, repeat
from typing import IO, NamedTuple

import msgspec

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import checked, encoding_of, line_breaks, lines, open_text
from structsum.storage.input_file import InputFile

_BLOCK = 1 << 18
_STRING_OR_NON_FINITE = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity')


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options = fields.options
    with open_text(file_range, options, newline=None) as text:  # one kind of ending is found faster
        for number, line in enumerate(
            islice(lines(text, options), file_range.count), file_range.first_row
        ):
            if not line.isspace() or len(line) > options.max_record_size:
                # Files that were joined end to end have a byte-order mark at each seam.
                yield Row(number, parse(line.rstrip("\n").lstrip("\ufeff"), options, number))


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

    file: InputFile
    start: int
    end: int


class LineCount(NamedTuple):
    """Where the first line of a stretch starts, and how many lines it has."""

    start: int
    lines: int | None  # None for all that are left


def stretches(file: InputFile, size: int, options: ReadOptions) -> list[Stretch]:
    """An uncompressed file as equal stretches of at most `size` bytes; none if it cannot be cut."""
    with file.open() as stream:
        if {encoding_of(head, options) for head in (stream.read(3), b"")} != {"utf-8"}:
            return []  # elsewhere, a newline's byte need not be a newline
    count = max(1, math.ceil(file.size / size))
    bounds = (file.size * number // count for number in range(count + 1))
    return [Stretch(file, start, end) for start, end in pairwise(bounds)]


def count_lines(stretch: Stretch) -> LineCount:
    """Count the lines of a stretch. Workers do this side by side, to number the rows."""
    file, is_last = stretch.file, stretch.end == stretch.file.size
    with file.open(ahead_to=0 if is_last else stretch.end) as stream:
        start = _after_newline(stream, stretch.start, stretch.end) if stretch.start else 0
        if start is None or is_last:  # no row's number depends on the last stretch's lines
            return LineCount(start or 0, 0 if start is None else None)
        stream.seek(start)
        count, last = 0, ""
        for block in _blocks_to_line_end(stream, stretch.end):
            count += line_breaks(text := block.decode("latin-1")) - (last + text[0] == "\r\n")
            last = text[-1]
    return LineCount(start, count + (last not in ("", "\r", "\n")))


def ranges(file: InputFile, counts: Iterable[LineCount]) -> list[FileRange]:
    """The ranges of a file whose stretches have been counted. The last goes on to the end."""
    held = [each for each in counts if each.lines != 0 and each.start < file.size]
    found, first_row = [], 1
    for (start, count), following in pairwise(held):
        found.append(FileRange(file, start, count, first_row, end=following.start))
        first_row += count or 0
    return [*found, FileRange(file, held[-1].start if held else 0, None, first_row)]


def _blocks_to_line_end(stream: IO[bytes], end: int) -> Iterator[bytes]:
    """The bytes up to the first newline from the offset `end` on, and that newline."""
    while stream.tell() < end and (block := stream.read(min(_BLOCK, end - stream.tell()))):
        yield block
    for size in _search_sizes():
        line, newline, _ = stream.read(size).partition(b"\n")
        if line or newline:
            yield line + newline
        if newline or not line:
            return


def _after_newline(stream: IO[bytes], start: int, end: int) -> int | None:
    """The offset after the first newline from `start` up to `end`, if there is one."""
    stream.seek(start)
    sizes = _search_sizes()
    while block := stream.read(min(next(sizes), end - stream.tell())):
        if b"\n" in block:
            return stream.tell() - len(block) + block.index(b"\n") + 1
    return None


def _search_sizes() -> Iterator[int]:
    """How much to read at a time in search of a line's end, which is most often near."""
    return chain((1 << 12, 1 << 14, 1 << 16), repeat(_BLOCK))
