"""Share the input out: large files are cut up, and small ones are batched."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from structsum.core.document import InputError
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of, json_lines, json_values
from structsum.corpus.options import ReadOptions
from structsum.corpus.preflight import check_fields, check_references
from structsum.corpus.streams import split_compression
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

    ranges: tuple[FileRange, ...]
    references: tuple[InputFile, ...]
    size: int  # a guess at the bytes of text, for sharing splits out and for showing progress


def plan_splits(files: Sequence[InputFile], options: ReadOptions, workers: int) -> list[Split]:
    """Splits that hold every row once, in order. The input is checked and logged on the way."""
    files, references = preflight(files, options)
    share = sum(map(_size, files)) // (workers * _SPLITS_PER_WORKER)
    target = min(max(share, SMALLEST_SPLIT), LARGEST_SPLIT)
    splits = []
    ranges: list[FileRange] = []
    held = 0
    for file_range, size in (sized for file in files for sized in _ranges(file, target, options)):
        if ranges and held + size > target:
            splits.append(Split(tuple(ranges), references, held))
            ranges, held = [], 0
        ranges.append(file_range)
        held += size
    return [*splits, Split(tuple(ranges), references, held)] if ranges else splits


def preflight(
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


def _ranges(file: InputFile, target: int, options: ReadOptions) -> Iterator[tuple[FileRange, int]]:
    ranges = [FileRange(file)]
    if _size(file) > target and not split_compression(file.path)[1]:
        # A file that cannot be cut goes whole, and reading it then says what is wrong.
        with suppress(InputError, StorageError):
            ranges = list(_cut(file, target, options))
    return ((file_range, _size(file) // len(ranges)) for file_range in ranges)


def _cut(file: InputFile, target: int, options: ReadOptions) -> Iterator[FileRange]:
    name = format_of(file.path, options)
    if name == "parquet":
        from structsum.corpus.formats import parquet

        return parquet.cut(file, target, options)
    if name == "jsonl" or (name == "json" and json_values.holds_lines(file.path, options)):
        return json_lines.cut(file, target, options)
    return iter([FileRange(file)])
