"""What every format's reader takes and gives."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from structsum.core.document import InputError
from structsum.storage.listing import InputFile

Record = dict[str, Any]


@dataclass(frozen=True)
class FileRange:
    """A file, or a part of one: some lines of JSON Lines, or some row groups of Parquet."""

    file: InputFile
    start: int = 0  # a byte offset, or a row group
    count: int | None = None  # of lines or row groups; None is all that are left
    first_row: int = 1


class Row(NamedTuple):
    number: int | None  # None stands for a damaged stretch of the file
    content: Record | InputError
