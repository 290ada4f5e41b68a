"""`FileRange`, which a format's reader takes, and `Row`, which it gives."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from structsum.core.errors import InputError
from structsum.corpus.parsed import Parsed
from structsum.storage.input_file import InputFile

Record = dict[str, Any]  # values by the names that the file gives them


class ZipMember(NamedTuple):
    """A file in a `.zip`, with all that is needed to read it."""

    name: str
    offset: int
    stored_size: int
    size: int
    checksum: int
    method: int
    is_locked: bool


@dataclass(frozen=True)
class FileRange:
    """A file, or a part of one: some lines of JSON Lines, or some row groups of Parquet."""

    file: InputFile
    start: int = 0  # a byte offset, or a row group
    count: int | None = None  # of lines or row groups; None is all that are left
    first_row: int = 1
    member: ZipMember | None = None  # which file is meant, if `file` is an archive
    end: int | None = None  # the byte offset at which the lines end; None is the file's end

    @property
    def is_whole(self) -> bool:
        """Whether this is all of a stored file."""
        return self == FileRange(self.file)

    @property
    def path(self) -> str:
        """The file's path, in which an archive counts as a folder."""
        return f"{self.file.path}/{self.member.name}" if self.member else self.file.path

    @property
    def name(self) -> str:
        """The end of the path, as a document's `source` shows it."""
        return f"{self.file.name}/{self.member.name}" if self.member else self.file.name


class Row(NamedTuple):
    """A record with its number in the file, from 1, or the reason that it cannot be read."""

    number: int | None  # None stands for a damaged stretch of the file
    content: Record | Parsed | InputError
