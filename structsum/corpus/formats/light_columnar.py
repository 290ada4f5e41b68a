"""Parquet and Arrow for structsum-lite, by arro3, which is a fifth of pyarrow's size.

A damaged file can make arro3 end its process, so a child reads each file, whole. docs/install.md
lists what else differs from pyarrow.
"""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any
from uuid import UUID

from arro3.core import DataType, Field, RecordBatch, RecordBatchReader
from arro3.io import read_ipc, read_ipc_stream, read_parquet

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats.columns import (
    ARROW_FILE_FORM,
    BATCH_ROWS,
    BYTES_PER_ROW,
    needed_columns,
    unconvertible,
)
from structsum.corpus.isolation import parse_in_child
from structsum.corpus.limits import check_expansion, damaged
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import open_bytes

_PARQUET = b"PAR1"


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    with open_bytes(file_range, fields.options) as file:
        content = file.read()
    outline, names = parse_in_child(_shape, content, fields.options)
    paths = needed_columns(outline, names, fields, file_range)
    columns = list(dict.fromkeys(path[0] for path in paths))
    read = partial(_read, columns, file_range.file.size)
    yield from parse_in_child(read, content, fields.options)


def _shape(content: bytes, options: ReadOptions) -> tuple[Record, list[str]]:
    try:
        schema = _open(content).schema
    except BaseException as error:  # a panic in Rust is no Exception
        raise damaged("its schema cannot be read") from error
    return _outline(map(schema.field, range(len(schema)))), schema.names


def _read(columns: list[str], stored: int, content: bytes, options: ReadOptions) -> list[Row]:
    """The rows, up to any damage. `stored` is the size of the file before it was decompressed."""
    found: list[Row] = []
    expanded = 0
    try:
        for batch in _open(content):
            for record in _records(batch, columns):
                expanded += BYTES_PER_ROW + _size(record)
                check_expansion(expanded, stored, options)
                found.append(Row(len(found) + 1, record))
    except InputError as error:
        found.append(Row(None, error))
    except BaseException:
        found.append(Row(None, damaged("the rest of it cannot be read")))
    return found


def _open(content: bytes) -> RecordBatchReader:
    if content.startswith(_PARQUET):
        return read_parquet(content, batch_size=BATCH_ROWS)
    read = read_ipc if content.startswith(ARROW_FILE_FORM) else read_ipc_stream
    return read(io.BytesIO(content))


def _outline(columns: Iterable[Field]) -> Record:
    """The shape of a record. A map, whose keys only the rows know, is None."""
    return {
        column.name: _outline(column.type.fields)
        if DataType.is_struct(column.type)
        else (None if DataType.is_map(column.type) else "")
        for column in columns
    }


def _records(batch: RecordBatch, columns: list[str]) -> Iterator[Record | InputError]:
    arrays = [(batch.field(name), batch[name]) for name in columns]
    for row in range(batch.num_rows):
        try:
            yield {field.name: _value(array[row].as_py(), field) for field, array in arrays}
        except (ValueError, OverflowError):
            yield unconvertible()


def _value(value: Any, field: Field) -> Any:
    """As pyarrow gives it: a map is a dictionary, and a UUID is not bytes."""
    if value is None:
        return None
    kind = field.type
    if DataType.is_struct(kind):
        return {each.name: _value(value[each.name], each) for each in kind.fields}
    if DataType.is_map(kind):
        if len(entries := dict(value)) < len(value):
            raise ValueError("a key is repeated")
        return entries
    if isinstance(value, list) and (item := kind.value_field) is not None:
        return [_value(each, item) for each in value]
    is_uuid = isinstance(value, bytes) and b"arrow.uuid" in field.metadata.values()
    return UUID(bytes=value) if is_uuid else value


def _size(value: Any) -> int:
    """About the bytes that a value takes. Arrow's own count misses what dictionaries repeat."""
    if isinstance(value, dict | list):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str | bytes) else 1
