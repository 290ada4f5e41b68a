"""Sort the listed files into those of documents, those of references, and those of neither."""

import io
import math
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from typing import IO

from structsum.core.errors import InputError, StructsumError, UsageError
from structsum.core.printable import printable
from structsum.corpus.compression import DECOMPRESSED_FILES, split_compression
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import DOCUMENT_FORMATS, READERS
from structsum.corpus.streams import most_bytes
from structsum.corpus.unsupported import unsupported_format, unsupported_kind
from structsum.corpus.zip_folder import is_zip, members
from structsum.storage.files import StorageError
from structsum.storage.given import given_file, name_of
from structsum.storage.input_file import InputFile
from structsum.storage.listing import list_files
from structsum.storage.names import without_excluded
from structsum.storage.output import refuse_unpublished

_DUC_ABSTRACTS = "perdocs"
# Hugging Face `datasets` keeps notes and cached copies beside its data.
_DATASETS_MARKS = ("dataset_info.json", "dataset_dict.json")
_DATASETS_OWN = re.compile(r"(dataset_info|dataset_dict|state)\.json|cache-.*\.arrow")
_APPLE_MAIL_OWN = re.compile(r"\.mbox/(table_of_contents|Info\.plist)$")


def file_of_object(file: IO[bytes], options: ReadOptions) -> InputFile:
    """The input that a caller's open file stands for."""
    path = name_of(file)
    if isinstance(file, DECOMPRESSED_FILES):  # its name has an ending that its content has lost
        path = split_compression(path)[0]
    name = format_of(path, options)
    is_told = options.input_format or is_zip(path) or name not in (None, "duc")
    is_read_whole = name in DOCUMENT_FORMATS and not is_zip(path)
    if not is_told and not isinstance(file, io.TextIOBase):
        if kind := unsupported_kind(path):
            raise StructsumError(printable(f"{path}: {unsupported_format(kind)}"))
        formats = ", ".join(READERS)
        raise UsageError(
            printable(f"{path} has no name that tells its format; give input_format= ({formats})")
        )
    return given_file(file, path, most_bytes(options) if is_read_whole else math.inf)


def find_inputs(
    files: Sequence[InputFile], options: ReadOptions
) -> tuple[list[FileRange], tuple[FileRange, ...]]:
    """The files of documents and those of references, each as one whole range."""
    inputs = _data_files(files, options)
    documents = [each for each in inputs if _name(each) != _DUC_ABSTRACTS]
    abstracts = [each for each in inputs if _name(each) == _DUC_ABSTRACTS]
    return documents, (
        *_data_files(list_files(options.references, exclude=options.exclude), options),
        *abstracts,
    )


def _data_files(files: Sequence[InputFile], options: ReadOptions) -> list[FileRange]:
    refuse_unpublished(files)
    unzipped = (each for file in files for each in _unzipped(file, options))
    found = without_excluded(unzipped, options.exclude, attrgetter("path", "name"))
    saved = {posixpath.dirname(each.path) for each in found if _name(each) in _DATASETS_MARKS}
    return [
        each
        for each in found
        if not (posixpath.dirname(each.path) in saved and _DATASETS_OWN.fullmatch(_name(each)))
        and not _APPLE_MAIL_OWN.search(each.path)
    ]


def _unzipped(file: InputFile, options: ReadOptions) -> list[FileRange]:
    if is_zip(file.path):
        # An archive that cannot be listed goes whole, and reading it then says what is wrong.
        with suppress(InputError, StorageError):
            return [FileRange(file, member=member) for member in members(file, options)]
    return [FileRange(file)]


def _name(file_range: FileRange) -> str:
    return posixpath.basename(split_compression(file_range.path)[0])
