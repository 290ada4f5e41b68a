"""CSV and TSV. Rows are counted from the first one below the header, blank ones left out."""

import csv
import re
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import msgspec

from structsum.core.document import InputError
from structsum.corpus.fields import Fields, Path, refuse_repeated_columns
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats import format_of
from structsum.corpus.limits import too_large
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import checked, lines, open_text

_DELIMITERS = ",\t;|"
_LINES_ABOVE_HEADER = 100
_LONGEST_HEADER = 100_000
_LIKE_A_NAME = re.compile(r"\s*[^\W\d][\w.-]{0,30}( [\w-]{1,20}){0,2}\s*")
_PYTHON_LIST = re.compile(r"""\[(['"].*['"])\]""", re.DOTALL)


class _Header(NamedTuple):
    names: list[str]
    paths: dict[str, Path]
    dialect: dict


class _LineSource:
    """Hands lines to the csv module, and keeps those of the row that it is reading."""

    def __init__(self, all_lines: Iterator[str], options: ReadOptions) -> None:
        self._lines = all_lines
        self._options = options
        self._size = 0
        self.taken: list[str] = []
        self.first_line = 1

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        line = next(self._lines)
        self.taken.append(line)
        self._size += len(line)
        if self._size > self._options.max_record_size:
            raise too_large(self._options)
        return line

    def start_row(self) -> None:
        self.first_line += len(self.taken)
        self.taken, self._size = [], 0


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options = fields.options
    csv.field_size_limit(2**31 - 1)  # _LineSource holds rows to the size limit
    usual_delimiter = "\t" if format_of(file_range.file.path, options) == "tsv" else ","
    with open_text(file_range, options) as text:
        source = _LineSource(lines(text, options), options)
        header = _find_header(source, fields, usual_delimiter)
        if header:
            yield from map(Row, count(1), _records(source, header, options))


def _find_header(source: _LineSource, fields: Fields, usual_delimiter: str) -> _Header | None:
    """The first line that names the text column, when cut at one of the delimiters."""
    likeliest: list[str] = []
    for line in islice(source, _LINES_ABOVE_HEADER):
        for names, dialect in _readings(line[:_LONGEST_HEADER], usual_delimiter, fields.options):
            record = dict.fromkeys(names, "")
            paths = fields.paths(record)
            if fields.has_content(paths):
                checked("".join(source.taken), fields.options)
                refuse_repeated_columns(names, paths.values())
                fields.require(record, paths)
                return _Header(names, paths, dialect)
            # Any other cell may be a document's text, which no message repeats.
            likeliest = max(likeliest, list(filter(_LIKE_A_NAME.fullmatch, names)), key=len)
    if checked("".join(source.taken), fields.options).strip():
        fields.require(dict.fromkeys(likeliest), {})
    return None


def _readings(line: str, usual: str, options: ReadOptions) -> list[tuple[list[str], dict]]:
    """A line's cells under each delimiter, with the most cells first."""
    dialects = [_dialect(line, mark, options) for mark in dict.fromkeys(usual + _DELIMITERS)]
    readings = [(next(csv.reader([line], **dialect)), dialect) for dialect in dialects]
    return sorted(readings, key=lambda reading: -len(reading[0]))


def _dialect(header: str, delimiter: str, options: ReadOptions) -> dict:
    return {
        "delimiter": delimiter,
        "skipinitialspace": delimiter + " " in header,
        "quoting": csv.QUOTE_NONE if options.literal_quotes else csv.QUOTE_MINIMAL,
    }


def _records(
    source: _LineSource, header: _Header, options: ReadOptions
) -> Iterator[Record | InputError]:
    reader = csv.reader(source, strict=True, **header.dialect)
    while True:
        source.start_row()
        try:
            cells = next(reader, None)
        except csv.Error:
            yield _bad_quotes(source)
            continue
        if cells is None:
            return
        is_header_again = cells == header.names and len(cells) > 1
        if any(map(str.strip, cells)) and not is_header_again:
            try:
                checked("".join(source.taken), options, source.first_line)
                yield _record(cells, header, source.first_line)
            except InputError as error:
                yield error


def _bad_quotes(source: _LineSource) -> InputError:
    fix = "double each one inside a quoted cell, or give --literal-quotes if no cell is quoted"
    # With a quote still open there is no telling where the next row starts.
    if sum(line.count('"') for line in source.taken) % 2:
        raise InputError(
            "damaged_file",
            f"from line {source.first_line} on, the file is cut short or a quotation mark is "
            f"left open; {fix}",
        )
    last_line = source.first_line + len(source.taken) - 1
    place = f"lines {source.first_line} to {last_line}" if source.taken[1:] else f"line {last_line}"
    return InputError("bad_csv", f"a quotation mark is out of place in {place}; {fix}")


def _record(cells: list[str], header: _Header, line: int) -> Record:
    if any(map(str.strip, cells[len(header.names) :] + header.names[len(cells) :])):
        raise InputError(
            "bad_csv",
            f"line {line} has {len(cells)} cells and the header {len(header.names)}; "
            "quote each cell that holds a delimiter or a line break",
        )
    record: Record = dict(zip(header.names, cells, strict=False))
    for role in ("sentences", "extract", "summary"):
        for name in header.paths.get(role, ()):
            record[name] = _list_in(record[name], name)
    return record


def _list_in(cell: str, name: str) -> object:
    """The list that a cell holds as JSON, or else the cell itself."""
    if not cell.strip():
        return None
    try:
        return msgspec.json.decode(cell, type=list[str | int])
    except msgspec.DecodeError:
        if _PYTHON_LIST.fullmatch(cell):
            raise InputError(
                "bad_field", f"{name!r} holds a list as Python prints it; write it with json.dumps"
            ) from None
        return cell
