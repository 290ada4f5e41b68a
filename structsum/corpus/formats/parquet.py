"""Parquet. Only the columns that are needed are read, and damage costs only its row group."""

from collections.abc import Iterator
from typing import IO

import pyarrow.parquet as pq

from structsum.core.errors import InputError
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Record, Row
from structsum.corpus.formats.columnar import (
    BATCH_ROWS,
    arrow_errors,
    columns_of,
    open_seekable,
    records,
)
from structsum.corpus.limits import check_expansion
from structsum.corpus.options import ReadOptions
from structsum.storage.input_file import InputFile

_BUFFER = 1 << 20  # bytes of a column that are read at a time


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    with open_seekable(file_range, fields.options) as file, arrow_errors("its footer"):
        parquet = _open(file)
        paths = columns_of(parquet.schema_arrow, fields, file_range)
        columns = [".".join(path) for path in paths]
        first_row = file_range.first_row
        for group in range(file_range.start, parquet.num_row_groups)[: file_range.count]:
            size = parquet.metadata.row_group(group).num_rows
            found = _group_records(parquet, group, columns, file_range.file, fields.options)
            try:
                with arrow_errors(f"the row group of rows {first_row} to {first_row + size - 1}"):
                    for number, record in enumerate(found, first_row):
                        yield Row(number, record)
            except InputError as error:
                if error.code != "damaged_file":
                    raise
                yield Row(None, error)
            first_row += size


def cut(file: InputFile, size: int, options: ReadOptions) -> Iterator[FileRange]:
    """The file as runs of row groups, each of about `size` bytes before compression."""
    with open_seekable(FileRange(file), options) as stream, arrow_errors("its footer"):
        footer = _open(stream).metadata
        groups = [footer.row_group(index) for index in range(footer.num_row_groups)]
    start, first_row, row_count, held = 0, 1, 0, 0
    for index, group in enumerate(groups):
        if held >= size:
            yield FileRange(file, start, index - start, first_row)
            start, first_row, row_count, held = index, first_row + row_count, 0, 0
        row_count += group.num_rows
        held += group.total_byte_size
    yield FileRange(file, start, None, first_row)


def _open(file: IO[bytes]) -> pq.ParquetFile:
    return pq.ParquetFile(
        file,
        buffer_size=_BUFFER,
        pre_buffer=False,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit="us",  # in nanoseconds, Spark's 9999-12-31 wraps round to 1816
    )


def _group_records(
    parquet: pq.ParquetFile, group: int, columns: list[str], file: InputFile, options: ReadOptions
) -> Iterator[Record | InputError]:
    stored = parquet.metadata.row_group(group)
    check_expansion(stored.total_byte_size, file.size, options)
    batches = parquet.iter_batches(BATCH_ROWS, [group], columns, use_threads=False)
    count = 0
    for record in records(batches, file, options):
        count += 1
        yield record
    if count != stored.num_rows:
        raise ValueError("the row group does not hold as many rows as the footer says")
