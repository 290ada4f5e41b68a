"""Check, before the work starts, that `--references` can be joined to the documents by id."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import blake2b
from typing import Any, NamedTuple

from structsum.core.errors import InputError, StructsumError
from structsum.core.printable import printable
from structsum.corpus.fields import value_at
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of
from structsum.corpus.options import ReadOptions
from structsum.corpus.readers import DOCUMENT_FORMATS
from structsum.corpus.records import Entry, read_entries
from structsum.corpus.references import References, load_references
from structsum.corpus.values import meets_conditions

log = logging.getLogger(__name__)

Map = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]  # like the builtin `map`


class _Match(NamedTuple):
    """A document that has a reference."""

    id: str
    source: str
    digest: bytes | None  # of what the reference is about; None if it cannot be another's


def check_references(
    splits: list[tuple[FileRange, ...]],
    references: tuple[FileRange, ...],
    options: ReadOptions,
    map_splits: Map = map,
) -> None:
    """Count the references that find no document.

    Raises:
        StructsumError: None finds one, or one finds two that differ.
    """
    known = load_references(references, options)
    unmatched = dict.fromkeys(known)
    owners: dict[str, _Match] = {}
    example = None
    for first_id, matches in map_splits(partial(_matches, references, options), splits):
        example = example or first_id
        for match in matches:
            unmatched.pop(match.id, None)
            if (
                match.digest
                and (owner := owners.setdefault(match.id, match)).digest != match.digest
            ):
                raise StructsumError(
                    printable(
                        f"{owner.source} and {match.source} are different documents with the id "
                        f"{match.id!r:.80}, so there is no telling whose its references are; give "
                        "each an id of its own, or name another --id-field"
                    )
                )
    if len(unmatched) == len(known):
        raise StructsumError(
            f"none of the {len(known):,} references has the id of a document (their first is "
            f"{next(iter(known), None)!r:.80}, the documents' {example!r:.80}); check --id-field"
        )
    if unmatched:
        first = next(iter(unmatched))
        message = "%d of %d references found no document, such as %.80r"
        log.warning(message, len(unmatched), len(known), first)


def _matches(
    references: tuple[FileRange, ...], options: ReadOptions, split: tuple[FileRange, ...]
) -> tuple[str | None, list[_Match]]:
    """The first id in a split of the input, and its documents that have a reference."""
    known = load_references(references, options)
    first, matches = None, []
    for identity, entry in (each for file_range in split for each in _ids(file_range, options)):
        first = first or identity
        if identity in known:
            digest = _digest(entry, known) if entry else None
            matches.append(_Match(identity, entry.source if entry else identity, digest))
    return first, matches


def _ids(file_range: FileRange, options: ReadOptions) -> Iterator[tuple[str, Entry | None]]:
    if format_of(file_range.path, options) in DOCUMENT_FORMATS:
        yield f"{file_range.name}:1", None  # known without parsing it, and no other's
        return
    for entry in read_entries(file_range, options):
        if entry.id is not None:
            yield entry.id, entry if isinstance(entry, Entry) else None


def _digest(entry: Entry, known: References) -> bytes | None:
    """Copies of one document may share an id, as those in two themes of DUC do."""
    try:
        is_chosen = meets_conditions(entry.record, entry.fields)
    except InputError:
        is_chosen = False
    # References are not filtered, so one of several may be that of a row which is passed over.
    if not is_chosen and len(known[entry.id].get("summaries", ())) < 2:
        return None
    content = [
        value_at(entry.record, entry.paths.get(role)) for role in ("text", "sentences", "query")
    ]
    return blake2b(repr([content, entry.parsed]).encode(), digest_size=8).digest()
