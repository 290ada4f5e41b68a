"""Readers of files that hold many records, and the choice of a reader for any file."""

import os
from collections.abc import Iterator

from structsum.core.errors import InputError
from structsum.corpus.compression import split_compression
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Row
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import READERS
from structsum.corpus.streams import open_bytes
from structsum.corpus.zip_folder import is_zip, members
from structsum.storage.files import StorageError, is_url, locate

_FORMAT_BY_SUFFIX = {suffix: name for name, each in READERS.items() for suffix in each.suffixes}
# A document's faults that count as damage to the input, and not as one rejected row.
_FILE_FAULTS = (
    "damaged_file",
    "expands_too_far",
    "wrong_format",
    "parser_failed",
    "parser_timeout",
)
_DENIALS_OF_ONE_OBJECT = ("AccessDenied", "InvalidObjectState")  # as S3 names them


def format_of(path: str, options: ReadOptions) -> str | None:
    """The name of a file's format, or None if neither the options nor its suffix tell it."""
    stem, suffix = os.path.splitext(split_compression(path)[0].lower())
    two_suffixes = os.path.splitext(stem)[1] + suffix
    by_name = _FORMAT_BY_SUFFIX.get(two_suffixes) or _FORMAT_BY_SUFFIX.get(suffix)
    return options.input_format or by_name


def has_columns(format_name: str | None) -> bool:
    """Whether a format is known to hold records with named fields."""
    return format_name is not None and READERS[format_name].has_columns


def unknown_format() -> InputError:
    return InputError(
        "unknown_format",
        "the file's name tells no format that can be read; leave the file out, save it as one of "
        f"these, or give --input-format ({', '.join(READERS)})",
    )


def read_rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    """The rows of a file range in any format. Damage ends them with a row that has no number.

    Raises:
        StorageError: The store failed, and the file may be sound. The run must be tried again.
    """
    name = format_of(file_range.path, fields.options)
    try:
        if is_zip(file_range.path) and not file_range.member:
            # An archive comes here whole only if it could not be listed, and this says why.
            members(file_range.file, fields.options)
            raise InputError("unreadable_file", "the archive could not be listed; run again")
        if name is None or is_zip(file_range.path):
            raise unknown_format()
        if READERS[name].is_document:
            yield _only_row(file_range, name, fields)
        else:
            yield from READERS[name].load().rows(file_range, fields)
    except InputError as error:
        yield Row(None, error)
    except StorageError as error:
        if not _is_about_the_file(error.__cause__, file_range.file.path):
            raise
        yield Row(None, InputError("unreadable_file", str(error)))


def _only_row(file_range: FileRange, format_name: str, fields: Fields) -> Row:
    try:
        with open_bytes(file_range, fields.options) as file:
            parsed = READERS[format_name].load().parse(file, fields.options)
    except InputError as error:
        return Row(None if error.code in _FILE_FAULTS else 1, error)
    return Row(1, {"summaries": parsed.laid_out()[0]} if fields.references else parsed)


def _is_about_the_file(failure: BaseException | None, path: str) -> bool:
    """Whether a file is gone or forbidden, as against the store or our credentials failing."""
    if not isinstance(failure, PermissionError) or not is_url(path):
        return isinstance(failure, FileNotFoundError | PermissionError)
    # s3fs raises PermissionError for an expired token too, and the answer to the HEAD request
    # that opens a file has no body to give the reason in. The answer to a GET has.
    store, inner = locate(path)
    try:
        store.cat_file(inner, start=0, end=1)
    except Exception as refusal:
        answer = getattr(refusal.__cause__, "response", None) or {}
        return answer.get("Error", {}).get("Code") in _DENIALS_OF_ONE_OBJECT
    return False
