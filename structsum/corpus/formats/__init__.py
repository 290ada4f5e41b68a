"""Readers of files that hold many records, and the choice of a reader for any file."""

import os
import posixpath
from collections.abc import Iterator

from structsum.core.errors import InputError
from structsum.core.printable import printable
from structsum.corpus.compression import split_compression
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Row
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import READERS
from structsum.corpus.streams import open_bytes
from structsum.corpus.unsupported import unsupported_format, unsupported_kind
from structsum.corpus.zip_folder import is_zip, members
from structsum.storage.files import StorageError

_FORMAT_BY_SUFFIX = {suffix: name for name, each in READERS.items() for suffix in each.suffixes}
# A document's faults that count as damage to the input, and not as one rejected row.
_FILE_FAULTS = (
    "damaged_file",
    "expands_too_far",
    "wrong_format",
    "parser_failed",
    "parser_timeout",
)


def format_of(path: str, options: ReadOptions) -> str | None:
    """The name of a file's format, or None if neither the options nor its suffix tell it."""
    stem, suffix = os.path.splitext(split_compression(path)[0].lower())
    if (posixpath.basename(stem), suffix) == ("mbox", ""):  # as Apple Mail exports a mailbox
        suffix = ".mbox"
    two_suffixes = os.path.splitext(stem)[1] + suffix
    by_name = _FORMAT_BY_SUFFIX.get(two_suffixes) or _FORMAT_BY_SUFFIX.get(suffix)
    return options.input_format or by_name


def has_columns(format_name: str | None) -> bool:
    """Whether a format is known to hold records with named fields."""
    return format_name is not None and READERS[format_name].has_columns


def unknown_format() -> InputError:
    return InputError(
        "unknown_format",
        "the file's name tells no format that can be read; leave it out with --exclude, save it as "
        f"one of these, or give --input-format ({', '.join(READERS)})",
    )


def read_rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    """The rows of a file range in any format. Damage ends them with a row that has no number.

    Raises:
        StorageError: The store failed, and the file may be sound. The run must be tried again.
    """
    is_untouched = file_range.is_whole
    try:
        for row in _rows(file_range, fields):
            is_untouched = False
            yield row
    except InputError as error:
        yield Row(None, error)
    except StorageError as error:
        # Of a file that could be read a moment ago, no part is given up.
        if not (is_untouched and file_range.file.is_gone_or_forbidden()):
            raise
        yield Row(None, InputError("unreadable_file", str(error)))


def _rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    name = format_of(file_range.path, fields.options)
    if is_zip(file_range.path) and not file_range.member:
        # An archive comes here whole only if it could not be listed, and this says why.
        members(file_range.file, fields.options)
        raise StorageError(printable(f"cannot list {file_range.path}; run again"))
    if name is None and (kind := unsupported_kind(file_range.path)):
        # A picture costs the run no document, so it is one reject and not a file left unread.
        yield Row(None if kind.holds_text else 1, unsupported_format(kind))
    elif name is None or is_zip(file_range.path):
        raise unknown_format()
    elif READERS[name].is_document:
        yield _only_row(file_range, name, fields)
    else:
        yield from READERS[name].load().rows(file_range, fields)


def _only_row(file_range: FileRange, format_name: str, fields: Fields) -> Row:
    try:
        with open_bytes(file_range, fields.options) as file:
            parsed = READERS[format_name].load().parse(file, fields.options)
    except InputError as error:
        return Row(None if error.code in _FILE_FAULTS else 1, error)
    return Row(1, {"summaries": parsed.laid_out()[0]} if fields.references else parsed)
