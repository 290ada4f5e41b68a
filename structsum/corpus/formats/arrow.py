"""Arrow: the stream that Hugging Face `datasets` saves, and the file form, known as Feather."""

from collections.abc import Iterator
from itertools import count
from typing import IO

import pyarrow as pa

from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Row
from structsum.corpus.formats.columnar import arrow_errors, columns_of, open_seekable, records
from structsum.corpus.limits import damaged

_FILE_FORM = b"ARROW1"


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    with (
        open_seekable(file_range, fields.options) as file,
        arrow_errors("its Arrow data"),
    ):
        is_file_form = file.read(len(_FILE_FORM)) == _FILE_FORM
        file.seek(0)
        settings = pa.ipc.IpcReadOptions(use_threads=False)
        if is_file_form:
            reader = pa.ipc.open_file(file, options=settings)
            batches: Iterator[pa.RecordBatch] = map(
                reader.get_batch, range(reader.num_record_batches)
            )
        else:
            reader = pa.ipc.open_stream(file, options=settings)
            batches = _to_end_mark(reader, file)
        paths = columns_of(reader.schema, fields, file_range)
        columns = list(dict.fromkeys(path[0] for path in paths))
        needed = (_validated(batch.select(columns)) for batch in batches)
        yield from map(Row, count(1), records(needed, file_range.file, fields.options))


def _to_end_mark(reader: pa.RecordBatchReader, file: IO[bytes]) -> Iterator[pa.RecordBatch]:
    """A stream's batches. Arrow takes a file that is cut between two of them for a whole one."""
    end_of_batches = file.tell()
    for batch in reader:
        end_of_batches = file.tell()
        yield batch
    if file.tell() == end_of_batches:
        raise damaged("it lacks the mark that ends a stream")


def _validated(batch: pa.RecordBatch) -> pa.RecordBatch:
    batch.validate(full=True)  # nothing else checks its offsets, and a wrong one is a crash
    return batch
