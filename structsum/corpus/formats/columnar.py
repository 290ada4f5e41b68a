"""What Parquet and Arrow files share: typed columns, read in batches."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa

from structsum.core.errors import InputError
from structsum.corpus.compression import split_compression
from structsum.corpus.fields import Fields, Path, refuse_repeated_columns, with_partition
from structsum.corpus.file_range import FileRange, Record
from structsum.corpus.limits import check_expansion, damaged
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import open_bytes
from structsum.storage.input_file import InputFile

BATCH_ROWS = 16  # few, since each may be as large as the limit allows
_BYTES_PER_ROW = 64  # even a row of nulls, which takes no room, costs time


@contextmanager
def open_seekable(file_range: FileRange, options: ReadOptions) -> Iterator[IO[bytes]]:
    """The content, of which a store sends only what is asked for, if it is not compressed."""
    if file_range.member or split_compression(file_range.path)[1]:
        with open_bytes(file_range, options) as file:
            yield io.BytesIO(file.read())
    else:
        with file_range.file.open() as stored:
            yield stored


@contextmanager
def arrow_errors(what: str) -> Iterator[None]:
    """Call it damage when Arrow fails. Its own messages may quote the data, so they are dropped."""
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError, MemoryError) as error:
        raise damaged(f"{what} cannot be read") from error


def columns_of(schema: pa.Schema, fields: Fields, file_range: FileRange) -> list[Path]:
    """The columns that hold a role, a kept field, or one that `--where` asks about."""
    stored = _outline(schema)
    outline = with_partition(stored, fields.partition(file_range))
    roles = fields.paths(outline)
    fields.require(outline, roles)
    paths = [*roles.values(), *fields.other_paths(outline)]
    columns = list(dict.fromkeys(_stored(outline, path) for path in paths if path[0] in stored))
    refuse_repeated_columns(schema.names, columns)
    return columns


def records(
    batches: Iterable[pa.RecordBatch], file: InputFile, options: ReadOptions
) -> Iterator[Record | InputError]:
    expanded = 0
    for batch in batches:
        for start in range(0, len(batch), BATCH_ROWS):
            few = _without_dictionaries(batch.slice(start, BATCH_ROWS))
            expanded += few.nbytes + len(few) * _BYTES_PER_ROW
            check_expansion(expanded, file.size, options)
            yield from _converted(few)


def _without_dictionaries(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The batch with no dictionary columns, whose size says nothing of their values'."""
    for index, column in enumerate(batch.columns):
        if pa.types.is_dictionary(column.type):
            batch = batch.set_column(index, batch.schema.names[index], column.dictionary_decode())
    return batch


def _converted(batch: pa.RecordBatch) -> list[Record | InputError]:
    try:
        return batch.to_pylist(maps_as_pydicts="strict")
    except (ValueError, OverflowError, KeyError):
        return [_converted_row(batch, index) for index in range(len(batch))]


def _converted_row(batch: pa.RecordBatch, index: int) -> Record | InputError:
    try:
        return {name: _value(batch[name][index]) for name in batch.schema.names}
    except (ValueError, OverflowError, KeyError):
        return InputError(
            "bad_field",
            "a value cannot be converted, such as a date past the year 9999 or a map with a "
            "repeated key; mend it, or store the column as strings",
        )


def _value(scalar: pa.Scalar) -> Any:
    """A value in Python. Without pandas, Arrow refuses to convert a time in nanoseconds."""
    kind = scalar.type
    if not scalar.is_valid or "[ns" not in str(kind):
        return scalar.as_py(maps_as_pydicts="strict")
    if pa.types.is_struct(kind):
        return {name: _value(inner) for name, inner in scalar.items()}
    if pa.types.is_map(kind):
        return {_value(pair[0]): _value(pair[1]) for pair in scalar.values}
    if pa.types.is_nested(kind):
        return list(map(_value, scalar.values))
    microseconds, nanoseconds = divmod(scalar.value, 1000)
    if not pa.types.is_timestamp(kind):
        coarser = pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
        return pa.scalar(microseconds, coarser).as_py()
    moment = pa.scalar(microseconds, pa.timestamp("us", kind.tz)).as_py()
    if not nanoseconds:
        return moment
    written = moment.isoformat(timespec="microseconds")
    return re.sub(r"(?<=\.\d{6})", f"{nanoseconds:03}", written)  # as pandas writes it


def _outline(columns: Iterable[pa.Field]) -> Record:
    """The shape of a record. A map, whose keys only the rows know, is None."""
    return {
        column.name: _outline(column.type)
        if pa.types.is_struct(column.type)
        else (None if pa.types.is_map(column.type) else "")
        for column in columns
    }


def _stored(outline: Record, path: Path) -> Path:
    """The part of a path that names a column."""
    inside = outline[path[0]]
    return path[:1] + (_stored(inside, path[1:]) if inside and path[1:] else ())
