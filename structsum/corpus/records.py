"""The records of a piece of any format, each with the Fields that apply to it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from structsum.corpus.document import InputError, Reject
from structsum.corpus.fields import USUAL_NAMES, Fields
from structsum.corpus.formats import WITHOUT_COLUMNS, format_of, read_rows
from structsum.corpus.limits import check_record
from structsum.corpus.options import ReadOptions
from structsum.corpus.piece import Piece, Record
from structsum.corpus.values import id_of
from structsum.storage.files import InputFile, readable


class Entry(NamedTuple):
    """A record that has an id and the fields that it needs. Their values are not yet checked."""

    id: str
    record: Record
    fields: Fields
    file: InputFile
    row: int

    @property
    def source(self) -> str:
        return f"{self.file.name}:{self.row}"

    def rejected(self, error: InputError) -> Reject:
        return Reject(self.id, readable(self.file.path), self.row, error.code, error.message)


def read_entries(
    piece: Piece, options: ReadOptions, *, references: bool = False
) -> Iterator[Entry | Reject]:
    file = piece.file
    has_columns = format_of(file.path, options) not in WITHOUT_COLUMNS
    fields = _fields(options, references, has_columns)
    for row, content in read_rows(piece, fields):
        source = f"{file.name}:{row}"
        identity = None
        try:
            if isinstance(content, InputError):
                raise content
            assert row is not None
            if references and not has_columns:
                content.setdefault("id", source)
            identity = id_of(content, fields, source)
            check_record(content, options)
        except InputError as error:
            yield Reject(identity, readable(file.path), row, error.code, error.message)
        else:
            yield Entry(identity, content, fields, file, row)


@lru_cache(maxsize=8)  # a split may hold a thousand files
def _fields(options: ReadOptions, references: bool, has_columns: bool) -> Fields:
    if not has_columns:
        flags = [f"{role}_field" for role in USUAL_NAMES]
        unnamed: dict = {flag: None for flag in flags if getattr(options, flag) != "none"}
        options = replace(options, **unnamed)
    return Fields(options, references=references)
