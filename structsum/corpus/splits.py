"""Share the input out: large files are cut up, and small ones are batched."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from structsum.corpus.document import InputError
from structsum.corpus.formats import format_of, json_lines, json_values
from structsum.corpus.options import ReadOptions
from structsum.corpus.piece import Piece
from structsum.corpus.streams import split_compression
from structsum.corpus.survey import check_fields, check_references
from structsum.storage.files import StorageError
from structsum.storage.listing import InputFile, list_files

SMALLEST_SPLIT = 1 << 20  # bytes of text
LARGEST_SPLIT = 64 << 20
_SPLITS_PER_WORKER = 4  # so that one slow split does not leave the other workers idle
_COST_OF_OPENING = 4096  # as much as reading this many bytes
_USUAL_COMPRESSION = 3
_DATASETS_NOTES = ("dataset_info.json", "dataset_dict.json", "state.json")


@dataclass(frozen=True)
class Split:
    """One worker's task."""

    pieces: tuple[Piece, ...]
    references: tuple[InputFile, ...]
    size: int  # a guess at the bytes of text, for sharing splits out and for showing progress


def plan_splits(files: Sequence[InputFile], options: ReadOptions, workers: int) -> list[Split]:
    """Splits that hold every row once, in order. The input is checked and logged on the way."""
    files, references = survey(files, options)
    share = sum(map(_size, files)) // (workers * _SPLITS_PER_WORKER)
    target = min(max(share, SMALLEST_SPLIT), LARGEST_SPLIT)
    splits = []
    pieces: list[Piece] = []
    held = 0
    for piece, size in (sized for file in files for sized in _pieces(file, target, options)):
        if pieces and held + size > target:
            splits.append(Split(tuple(pieces), references, held))
            pieces, held = [], 0
        pieces.append(piece)
        held += size
    return [*splits, Split(tuple(pieces), references, held)] if pieces else splits


def survey(
    files: Sequence[InputFile], options: ReadOptions
) -> tuple[list[InputFile], tuple[InputFile, ...]]:
    """The files of documents and those of references, once both have been checked."""
    files = _without_datasets_extras(files)
    abstracts = [file for file in files if _name(file) == "perdocs"]
    documents = [file for file in files if _name(file) != "perdocs"]
    references = (*_without_datasets_extras(list_files(options.references)), *abstracts)
    check_fields(documents, options)
    if references:
        check_references(documents, references, options)
    return documents, references


def _without_datasets_extras(files: Sequence[InputFile]) -> list[InputFile]:
    """Leave out what Hugging Face `datasets` keeps beside its data: notes, and cached copies."""
    if not any(_name(file) == "dataset_info.json" for file in files):
        return list(files)
    return [
        file
        for file in files
        if _name(file) not in _DATASETS_NOTES
        and not (_name(file).startswith("cache-") and _name(file).endswith(".arrow"))
    ]


def _name(file: InputFile) -> str:
    return posixpath.basename(split_compression(file.path)[0])


def _size(file: InputFile) -> int:
    is_compressed = split_compression(file.path)[1] or file.path.lower().endswith(".parquet")
    return file.size * (_USUAL_COMPRESSION if is_compressed else 1) + _COST_OF_OPENING


def _pieces(file: InputFile, target: int, options: ReadOptions) -> Iterator[tuple[Piece, int]]:
    pieces = [Piece(file)]
    if _size(file) > target and not split_compression(file.path)[1]:
        # A file that cannot be cut goes whole, and reading it then says what is wrong.
        with suppress(InputError, StorageError):
            pieces = list(_cut(file, target, options))
    return ((piece, _size(file) // len(pieces)) for piece in pieces)


def _cut(file: InputFile, target: int, options: ReadOptions) -> Iterator[Piece]:
    name = format_of(file.path, options)
    if name == "parquet":
        from structsum.corpus.formats import parquet

        return parquet.cut(file, target, options)
    if name == "jsonl" or (name == "json" and json_values.holds_lines(file.path, options)):
        return json_lines.cut(file, target, options)
    return iter([Piece(file)])
