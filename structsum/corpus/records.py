"""Turn the rows of any format into entries: records whose id and fields have been found."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from structsum.content.document import Reject
from structsum.content.origin import Origin
from structsum.core.errors import InputError
from structsum.corpus.fields import USUAL_NAMES, Fields, Path, with_partition
from structsum.corpus.file_range import FileRange, Record
from structsum.corpus.formats import format_of, has_columns, read_rows
from structsum.corpus.limits import check_record
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed
from structsum.corpus.values import id_of, meets_conditions, values_of
from structsum.storage.files import readable


class Entry(NamedTuple):
    """A record that has an id and the fields that it needs. Their values are not yet checked."""

    id: str
    record: Record
    paths: dict[str, Path]
    fields: Fields
    file_range: FileRange
    row: int
    source: str
    parsed: Parsed | None  # from a reader of documents; `record` then holds no text

    def values(self) -> dict[str, Any]:
        return values_of(self.record, self.paths, self.fields, self.parsed)

    def rejected(self, error: InputError) -> Reject:
        message = error.message
        if error.code in ("bad_field", "bad_extract"):
            message += " (each --*-field flag takes another field's name, or none)"
        return Reject(self.id, readable(self.file_range.path), self.row, error.code, message)


def read_entries(
    file_range: FileRange,
    options: ReadOptions,
    *,
    references: bool = False,
    pass_over: Callable[[], object] | None = None,
) -> Iterator[Entry | Reject]:
    """An entry or a reject for each row.

    Args:
        file_range: What to read.
        options: How to read it.
        references: Whether rows need a reference, and not a text.
        pass_over: Is called for each row that `--where` leaves out, however faulty its other
            fields are. Without it, none is left out.
    """
    is_table = has_columns(format_of(file_range.path, options))
    fields = _fields(options, references, is_table)
    name, partition = file_range.name, fields.partition(file_range)
    for row, record in read_rows(file_range, fields):
        identity = parsed = None
        try:
            if isinstance(record, InputError):
                raise record
            assert row is not None
            if isinstance(record, Parsed):
                parsed, record = record, {"title": record.title, **record.fields}
            if partition:
                record = with_partition(record, partition)
            if pass_over and not meets_conditions(record, fields):
                pass_over()
                continue
            paths = fields.paths(record)
            source = str(Origin(name, row))
            identity = id_of(record, paths["id"]) if "id" in paths else source
            if is_table:
                fields.require(record, paths)
                check_record(record, options)
        except InputError as error:
            yield Reject(identity, readable(file_range.path), row, error.code, error.message)
        else:
            yield Entry(identity, record, paths, fields, file_range, row, source, parsed)


@lru_cache(maxsize=8)  # a split may hold a thousand files
def _fields(options: ReadOptions, references: bool, is_table: bool) -> Fields:
    if not is_table:  # the reader made up the fields, and has dealt with any markup
        flags = [f"{role}_field" for role in USUAL_NAMES]
        unnamed: dict = {flag: None for flag in flags if getattr(options, flag) != "none"}
        options = replace(options, text_format=None, **unnamed)
    return Fields(options, references=references)
