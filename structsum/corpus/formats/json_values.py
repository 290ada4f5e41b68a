"""A `.json` file: an array of records, one record, pandas's columns, or JSON Lines."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import count, dropwhile, islice
from typing import IO, cast

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields, value_at
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats import json_lines
from structsum.corpus.limits import too_deep, too_large
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import checked, line_breaks, open_text

_CHUNK = 1 << 14
_SPACE = re.compile(r"\s*")
# It only finds where a value ends. Whether the value is valid is for `json_lines.parse` to say.
_SCANNER = json.JSONDecoder(strict=False, parse_int=len)


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    values = _top_values(file_range, fields)
    for first in islice(values, 1):
        if file_range.start or file_range.count or not _holds_columns(first.content, fields):
            yield first
        elif second := next(values, None):
            yield from (first, second)  # one of many values is a record, whatever its shape
        else:
            yield from map(Row, count(1), _transposed(cast(Record, first.content)))
    yield from values


def _holds_columns(value: object, fields: Fields) -> bool:
    """Whether an object is a table as pandas's `to_json` writes it: {column: {row: cell}}."""
    if not isinstance(value, dict) or not all(isinstance(each, dict) for each in value.values()):
        return False
    labels = {frozenset(cells) for cells in value.values()}
    if not labels or (len(labels) > 1 and not all(map(str.isdigit, frozenset().union(*labels)))):
        return False
    try:
        paths = fields.paths(value)
    except InputError:
        return True  # each row will say so
    # A single record may look the same, as {"body": {"en": …}} does with --text-field body.en.
    return not any(isinstance(value_at(value, path), str | list) for path in paths.values())


def _transposed(columns: Record) -> Iterator[Record]:
    records: dict[str, Record] = {}
    for name, cells in columns.items():
        for label, cell in cells.items():
            records.setdefault(label, {})[name] = cell
    return iter(records.values())


def _top_values(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    options = fields.options
    if file_range.start or file_range.count or holds_lines(file_range, options):
        yield from json_lines.rows(file_range, fields)
        return
    with open_text(file_range, options) as text:
        for number, (value, line) in enumerate(_values(_Cursor(text, options)), 1):
            yield Row(number, json_lines.parse(value, options, line))


def holds_lines(file_range: FileRange, options: ReadOptions) -> bool:
    """Whether the first line that is not blank is a whole object."""
    with open_text(file_range, options) as text:
        starts = iter(partial(text.readline, _CHUNK), "")
        line = next(dropwhile(str.isspace, starts), "")
        if not line.lstrip().startswith("{"):
            return False
        if not line.endswith(("\r", "\n")):
            line += text.readline(options.max_record_size)
    return len(line) > options.max_record_size or line.rstrip().endswith("}")


class _Cursor:
    """Walks through JSON a value at a time, so that a long array is never in memory whole."""

    def __init__(self, text: IO[str], options: ReadOptions) -> None:
        self._text = text
        self._options = options
        self._window = ""
        self._at = 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            self._advance(_SPACE.match(self._window, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._window) or not self._read_more():
                return self._window[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> tuple[str, int]:
        """The text of the next value, and the line that it starts on."""
        self.peek()
        while True:
            try:
                _, end = _SCANNER.raw_decode(self._window, self._at)
            except RecursionError:
                raise too_deep(self._options) from None
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 16
                if cut_off and len(self._window) - self._at > self._options.max_record_size:
                    raise too_large(self._options) from None
                if not (cut_off and self._read_more()):
                    raise self.broken() from None
            else:
                line = self.line
                return self._advance(end), line

    def broken(self) -> InputError:
        checked(self._window[self._at :][:_CHUNK], self._options, self.line)  # a likelier cause
        return InputError(
            "damaged_file",
            f"the JSON is cut short or malformed from line {self.line} on; get a new copy, or "
            "give --input-format jsonl if it has one record a line",
        )

    def _advance(self, end: int) -> str:
        passed = self._window[self._at : end]
        self.line += line_breaks(passed)
        self._at = end
        return passed

    def _read_more(self) -> bool:
        rest = self._window[self._at :]
        room = self._options.max_record_size + 1 - len(rest)
        more = self._text.read(max(_CHUNK, min(len(rest), room)))
        if more.endswith("\r"):
            more += self._text.read(1)
        self._window, self._at = rest + more, 0
        return bool(more)


def _values(cursor: _Cursor) -> Iterator[tuple[str, int]]:
    while cursor.peek():
        if not cursor.take("["):
            yield cursor.value()
            continue
        while not cursor.take("]"):
            yield cursor.value()
            if not cursor.take(",") and cursor.peek() != "]":
                raise cursor.broken()
