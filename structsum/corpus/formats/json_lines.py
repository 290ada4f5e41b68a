"""JSON Lines. A row's number is its line's."""

from collections.abc import Iterator
from itertools import islice

import msgspec

from structsum.core.document import InputError
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.limits import too_deep
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import checked, encoding_of, line_breaks, lines, open_text
from structsum.storage.files import open_file
from structsum.storage.listing import InputFile

_BLOCK = 1 << 18


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options = fields.options
    with open_text(file_range.file.path, options, file_range.start) as text:
        for number, line in enumerate(
            islice(lines(text, options), file_range.count), file_range.first_row
        ):
            if not line.isspace() or len(line) > options.max_record_size:
                # Files that were joined end to end have a byte-order mark at each seam.
                yield Row(number, parse(line.rstrip("\r\n").lstrip("\ufeff"), options, number))


def parse(text: str, options: ReadOptions, line: int) -> Record | InputError:
    try:
        record = msgspec.json.decode(checked(text, options, line))
    except InputError as error:
        return error
    except RecursionError:
        return too_deep(options)
    except msgspec.DecodeError as error:
        return _bad_json(error)
    if not isinstance(record, dict):
        return _bad_json("the record is not an object")
    return record


def _bad_json(cause: object) -> InputError:
    fix = "write each record as a valid JSON object (an array of them needs --input-format json)"
    return InputError("bad_json", f"{cause}; {fix}")


def cut(file: InputFile, size: int, options: ReadOptions) -> Iterator[FileRange]:
    """An uncompressed file as pieces of about `size` bytes, in one pass that counts its lines."""
    start, first_row, count = 0, 1, 0
    with open_file(file.path) as stream:
        if {encoding_of(head, options) for head in (stream.read(3), b"")} != {"utf-8"}:
            yield FileRange(file)  # elsewhere, a newline's byte need not be a newline
            return
        stream.seek(0)
        last = ""
        while block := stream.read(min(size, _BLOCK)).decode("latin-1"):
            count += line_breaks(block) - (last == "\r" and block[0] == "\n")
            last = block[-1]
            _, newline, tail = block.rpartition("\n")
            end = stream.tell() - len(tail)
            if newline and end - start >= size and "\r" not in tail and end < file.size:
                yield FileRange(file, start, count, first_row)
                start, first_row, count = end, first_row + count, 0
    yield FileRange(file, start, None, first_row)
