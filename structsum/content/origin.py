"""Where a record is in the input. A document's `source` is this as text."""

from typing import NamedTuple


class Origin(NamedTuple):
    """A file's name and a row in it, from 1. Origins sort in the order of a file's rows."""

    file: str
    row: int

    def __str__(self) -> str:
        return f"{self.file}:{self.row}"

    @classmethod
    def of(cls, source: str) -> "Origin":
        """From a `source`, which is all that stored features hold. One with no row has row 0."""
        file, _, row = source.rpartition(":")
        return cls(file, int(row)) if row.isdecimal() else cls(source, 0)
