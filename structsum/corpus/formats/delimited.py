"""CSV and TSV. Rows are counted from the first one below the header, blank ones left out."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from structsum.core.errors import InputError, StructsumError
from structsum.core.printable import printable
from structsum.corpus.fields import Fields, Path
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats import format_of
from structsum.corpus.formats.cells import (
    ROWS_ABOVE_HEADER,
    header_paths,
    is_below_header,
    is_total,
    likely_names,
    numbered,
    with_lists,
)
from structsum.corpus.formats.tsv_quoting import Quoting, sampled
from structsum.corpus.limits import check_size
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import checked, lines, open_text

_DELIMITERS = ",\t;|"
_QUOTE_OR_ESCAPE = re.compile(r'"|\\["\\]')
_BACKSLASH_FIX = "it has backslash escapes, as Spark writes them, so give --backslash-escapes"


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
        check_size(self._size, self._options)
        return line

    @property
    def last_line(self) -> int:
        return self.first_line + len(self.taken) - 1

    def has_backslash_escapes(self) -> bool:
        """Whether the row seems to need --backslash-escapes."""
        return not self._options.backslash_escapes and any('\\"' in line for line in self.taken)

    def lines_ahead(self) -> list[str]:
        """Some of the lines that are still to be handed over."""
        sample, self._lines = sampled(self._lines)
        return sample

    def start_row(self) -> None:
        self.first_line += len(self.taken)
        self.taken, self._size = [], 0


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options = fields.options
    csv.field_size_limit(2**31 - 1)  # _LineSource holds rows to the size limit
    usual_delimiter = "\t" if format_of(file_range.path, options) == "tsv" else ","
    with open_text(file_range, options) as text:
        all_lines = lines(text, options)
        if options.backslash_escapes:
            all_lines = _without_backslash_escapes(all_lines)
        source = _LineSource(all_lines, options)
        header = _find_header(source, fields, fields.partition(file_range), usual_delimiter)
        if header:
            yield from numbered(_records(source, header, options, file_range.path))


def _without_backslash_escapes(all_lines: Iterator[str]) -> Iterator[str]:
    """Spark's lines as standard CSV. Outside quotes, as in `C:\\data`, a backslash is text."""
    is_quoted = False

    def standard(found: re.Match[str]) -> str:
        nonlocal is_quoted
        if found[0] == '"':
            is_quoted = not is_quoted
        elif is_quoted:
            return '""' if found[0] == '\\"' else "\\"
        return found[0]

    return (_QUOTE_OR_ESCAPE.sub(standard, line) for line in all_lines)


def _find_header(
    source: _LineSource, fields: Fields, partition: Record, usual_delimiter: str
) -> _Header | None:
    """The first line that names the text column, when cut at one of the delimiters."""
    likeliest: list[str] = []
    for line in islice(source, ROWS_ABOVE_HEADER):
        for names, dialect in _readings(line, usual_delimiter, fields.options):
            if paths := header_paths(names, fields, partition):
                checked("".join(source.taken), fields.options)
                if "text" not in fields.named and is_below_header(names, likeliest):
                    fields.require(dict.fromkeys(likeliest), {})
                return _Header(names, paths, dialect)
            likeliest = max(likeliest, likely_names(names), key=len)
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
    source: _LineSource, header: _Header, options: ReadOptions, path: str
) -> Iterator[Record | InputError | None]:
    quoting = _quoting(source, header, options)
    reader = csv.reader(source, strict=True, **header.dialect)
    while True:
        source.start_row()
        try:
            cells = next(reader, None)
        except csv.Error:
            yield _bad_quotes(source, options)
            continue
        if cells is None:
            return
        if options.input_format != "csv" and _may_be_several_rows(source.taken, header):
            raise StructsumError(
                printable(
                    f"{path}: lines {source.first_line} to {source.last_line} are one row if the "
                    "file quotes its cells, and several if it does not; give --literal-quotes if "
                    "its quotation marks are text, or else --input-format csv"
                )
            )
        is_header_again = cells == header.names and len(cells) > 1
        if any(map(str.strip, cells)) and not is_header_again:
            try:
                checked("".join(source.taken), options, source.first_line)
                record = _record(quoting.with_own_marks(cells, source.taken), header, source)
                yield None if is_total(record, header.paths) else with_lists(record, header.paths)
            except InputError as error:
                yield error


def _quoting(source: _LineSource, header: _Header, options: ReadOptions) -> Quoting:
    is_told = options.input_format == "csv" or options.backslash_escapes or options.literal_quotes
    if is_told or header.dialect["delimiter"] != "\t":
        return Quoting(everywhere=True)
    return Quoting.of(source.taken[-1], source.lines_ahead())


def _may_be_several_rows(row: list[str], header: _Header) -> bool:
    """Whether a quoted cell's lines are also sound rows of a TSV file that quotes nothing."""
    if len(row) == 1 or header.dialect["delimiter"] != "\t":
        return False
    if any('""' in line for line in row):  # only a writer that quotes doubles the mark
        return False
    first, *others = (line.split("\t") for line in row)
    like_rows = [len(cells) == len(header.names) and bool(cells[0].strip()) for cells in others]
    # With one column every line is like a row, but a blank one shows a text's paragraphs.
    return len(first) == len(header.names) and (all if len(first) == 1 else any)(like_rows)


def _bad_quotes(source: _LineSource, options: ReadOptions) -> InputError:
    fix = "double each one inside a quoted cell, or give --literal-quotes if no cell is quoted"
    if options.backslash_escapes:
        fix = "if the file doubles its quotation marks, leave out --backslash-escapes"
    elif source.has_backslash_escapes():
        fix = _BACKSLASH_FIX
    # With a quote still open there is no telling where the next row starts.
    if sum(line.count('"') for line in source.taken) % 2:
        raise InputError(
            "damaged_file",
            f"from line {source.first_line} on, the file is cut short or a quotation mark is "
            f"left open; {fix}",
        )
    last_line = source.last_line
    place = f"lines {source.first_line} to {last_line}" if source.taken[1:] else f"line {last_line}"
    return InputError("bad_csv", f"a quotation mark is out of place in {place}; {fix}")


def _record(cells: list[str], header: _Header, source: _LineSource) -> Record:
    if any(map(str.strip, cells[len(header.names) :] + header.names[len(cells) :])):
        fix = "quote each cell that holds a delimiter or a line break"
        raise InputError(
            "bad_csv",
            f"line {source.first_line} has {len(cells)} cells and the header {len(header.names)}; "
            + (_BACKSLASH_FIX if source.has_backslash_escapes() else fix),
        )
    return dict(zip(header.names, cells, strict=False))
