"""Read a corpus: every record comes out as a Document, or as a Reject that says why not."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import count
from typing import IO, Any, cast

from structsum.content.document import Document, Reject
from structsum.core.errors import InputError, StructsumError, UsageError
from structsum.core.printable import printable
from structsum.corpus.conditions import PassedOver
from structsum.corpus.file_range import FileRange
from structsum.corpus.inputs import file_of_object, find_inputs
from structsum.corpus.limits import check_sentences
from structsum.corpus.matching import check_references
from structsum.corpus.options import ReadOptions
from structsum.corpus.preflight import check_fields
from structsum.corpus.records import Entry, read_entries
from structsum.corpus.references import References, load_references
from structsum.corpus.splits import Split
from structsum.corpus.unread import warn_of_unread
from structsum.storage.files import AnyPath
from structsum.storage.input_file import InputFile
from structsum.storage.listing import list_files

log = logging.getLogger(__name__)


def read(
    paths: AnyPath | Iterable[AnyPath] | IO[bytes],
    *,
    on_reject: Callable[[Reject], object] | None = None,
    **options: Any,
) -> Iterator[Document]:
    """The documents in some files, folders, globs or URLs, or in an open file, lazily and in order.

    Args:
        paths: One path, or several. Or one binary file object, which is read from where it stands
            and left open; `input_format=` tells its format, if its name does not.
        on_reject: Takes the `Reject` of each bad row or damaged file, and reading goes on.
        **options: The commands' input flags: `text_field=`, `encoding=`, `references=` and so on.
            `where=` takes the flag's conditions, or a mapping such as `{"desk": "sport"}`.

    Returns:
        An iterator of the documents.

    Raises:
        StructsumError: A path names no file, an option is wrong, there is no document, or a row
            is bad and there is no `on_reject`.

    Example:
        >>> with open("day.csv", "w") as file:
        ...     print("id,story", "7,The river rose.", sep="\\n", file=file)
        >>> [(each.id, each.text) for each in read("day.csv", text_field="story")]
        [('7', 'The river rose.')]
    """
    known = [field.name for field in fields(ReadOptions)]
    if unknown := sorted(options.keys() - set(known)):
        raise UsageError(f"read() has no option {unknown[0]}; it has {', '.join(known)}")
    reading = ReadOptions(**options)
    if hasattr(paths, "read") and not isinstance(paths, os.PathLike):
        return read_files([file_of_object(cast(IO[bytes], paths), reading)], reading, on_reject)
    files = list_files(cast(Iterable[AnyPath], paths), exclude=reading.exclude)
    return read_files(files, reading, on_reject)


def read_files(
    files: list[InputFile],
    options: ReadOptions,
    on_reject: Callable[[Reject], object] | None = None,
) -> Iterator[Document]:
    """`read`, for a caller that has listed the files and made the options."""
    documents, references = find_inputs(files, options)
    check_fields(documents, options)
    if references:
        check_references([(each,) for each in documents], references, options)
    is_empty = True
    for item in _read_ranges(documents, references, options):
        if isinstance(item, PassedOver):
            log.info("%s", item)
            continue
        is_empty = False
        if isinstance(item, Document):
            yield item
        elif on_reject is None:
            raise StructsumError(str(item))
        else:
            on_reject(item)
    if is_empty:
        wanted = wanted_document(options.labelled_only, options.where)
        place = files[0].path if len(files) == 1 else f"the {len(files):,} input files"
        raise StructsumError(printable(f"there is no {wanted} in {place}; check the input"))


def wanted_document(labelled_only: bool, where: Sequence[str]) -> str:
    """What an input must hold not to be empty, for a message."""
    labelled = " with a reference" if labelled_only else ""
    return f"document{labelled}" + (f" that meets --where {' '.join(where)}" if where else "")


def read_split(split: Split, options: ReadOptions) -> Iterator[Document | Reject | PassedOver]:
    """One result for each row, and last the count of any that `--where` left out.

    A Reject with no row means that a file was damaged.
    """
    return _read_ranges(split.ranges, split.references, options)


def _read_ranges(
    ranges: Iterable[FileRange], reference_files: tuple[FileRange, ...], options: ReadOptions
) -> Iterator[Document | Reject | PassedOver]:
    left_out = count()
    references = load_references(reference_files, options) if reference_files else {}
    for file_range in ranges:
        for entry in read_entries(file_range, options, pass_over=lambda: next(left_out)):
            item = entry if isinstance(entry, Reject) else _document(entry, references, options)
            if isinstance(item, Reject) or not options.labelled_only or _is_labelled(item):
                yield item
    if options.where:
        yield PassedOver(next(left_out))


def _document(entry: Entry, references: References, options: ReadOptions) -> Document | Reject:
    try:
        values = entry.values() | references.get(entry.id, {})
        document = Document(id=entry.id, source=entry.source, **values)
        check_sentences(document, options)
    except InputError as error:
        return entry.rejected(error)
    warn_of_unread(document.notes, entry.file_range.name)
    return document


def _is_labelled(document: Document) -> bool:
    return bool(document.summaries or document.extract)
