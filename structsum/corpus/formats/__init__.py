"""One reader for each file format. Each module has `rows(piece, fields) -> Iterator[Row]`.

A reader yields the error of a bad row and goes on. It raises the error of a bad file.
"""

import os
from collections.abc import Iterator
from importlib import import_module

from structsum.core.document import InputError
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Row
from structsum.corpus.options import ReadOptions
from structsum.corpus.streams import split_compression
from structsum.storage.files import StorageError

_READERS = {
    "jsonl": "json_lines",
    "json": "json_values",
    "csv": "delimited",
    "tsv": "delimited",
    "parquet": "parquet",
    "arrow": "arrow",
    "txt": "prose",
    "md": "prose",
    "html": "prose",
    "duc": "duc",
}
_SUFFIXES = {f".{name}": name for name in _READERS} | {
    ".ndjson": "jsonl",
    ".feather": "arrow",
    ".markdown": "md",
    ".htm": "html",
    "": "duc",
}
# Formats whose fields the reader makes up itself, so that the field flags do not apply.
WITHOUT_COLUMNS = ("txt", "md", "html", "duc")


def format_of(path: str, options: ReadOptions) -> str | None:
    suffix = os.path.splitext(split_compression(path)[0])[1]
    return options.input_format or _SUFFIXES.get(suffix.lower())


def has_columns(format_name: str | None) -> bool:
    """Whether a format is known to hold records with named fields."""
    return format_name not in (None, *WITHOUT_COLUMNS)


def unknown_format() -> InputError:
    return InputError(
        "unknown_format",
        "the file's name tells no format that can be read; leave the file out, save it as CSV "
        f"if it is a spreadsheet, or give --input-format ({', '.join(_READERS)})",
    )


def read_rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    """The rows of a piece in any format. Damage ends them with a row that has no number."""
    name = format_of(file_range.file.path, fields.options)
    try:
        if name is None:
            raise unknown_format()
        yield from import_module(f"{__name__}.{_READERS[name]}").rows(file_range, fields)
    except InputError as error:
        yield Row(None, error)
    except StorageError as error:
        # Any other failure is the store's, not this file's: the run stops, to be tried again.
        if not isinstance(error.__cause__, FileNotFoundError | PermissionError):
            raise
        yield Row(None, InputError("unreadable_file", str(error)))
