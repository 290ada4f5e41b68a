"""References that are kept apart from their documents, to be joined by id."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from structsum.content.document import Reject, checked_summaries
from structsum.core.errors import InputError, StructsumError
from structsum.corpus.file_range import FileRange
from structsum.corpus.options import ReadOptions
from structsum.corpus.records import Entry, read_entries

# By id, the keywords of a Document that the references replace.
References = Mapping[str, dict[str, Any]]


@lru_cache(maxsize=1)  # a worker reads them once, however many splits it takes
def load_references(files: tuple[FileRange, ...], options: ReadOptions) -> References:
    """All the references of some files. A bad row stops the run, since it would skew the scores."""
    references: dict[str, dict[str, Any]] = {}
    for file in files:
        for entry in read_entries(file, options, references=True):
            if isinstance(entry, Reject):
                raise StructsumError(str(entry))
            try:
                _add(references.setdefault(entry.id, {}), entry)
            except InputError as error:
                raise StructsumError(str(entry.rejected(error))) from error
    return references


def _add(known: dict[str, Any], entry: Entry) -> None:
    values = entry.values()
    if summaries := checked_summaries(values["summaries"]):
        known["summaries"] = tuple(dict.fromkeys(known.get("summaries", ()) + summaries))
    if values["extract"] not in (None, []):
        for name in ("extract", "sentences"):
            if values[name] is not None and known.setdefault(name, values[name]) != values[name]:
                raise InputError("bad_extract", "this id has another extract already; keep one")
