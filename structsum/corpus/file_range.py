"""`FileRange`, which a format's reader takes, and `Row`, which it gives."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from structsum.core.document import InputError
from structsum.storage.listing import InputFile

Record = dict[str, Any]  # values by the names that the file gives them


@dataclass(frozen=True)
class FileRange:
    """A file, or a part of one: some lines of JSON Lines, or some row groups of Parquet."""

    file: InputFile
    start: int = 0  # a byte offset, or a row group
    count: int | None = None  # of lines or row groups; None is all that are left
    first_row: int = 1

    @property
    def path(self) -> str:
        return self.file.path


class Row(NamedTuple):
    """A record with its number in the file, from 1, or the reason that it cannot be read."""

    number: int | None  # None stands for a damaged stretch of the file
    content: Record | InputError
