"""Divide the input into splits for workers: large files are cut up, small ones batched."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from structsum.core.document import InputError
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of, json_lines, json_values
from structsum.corpus.options import ReadOptions
from structsum.corpus.preflight import check_fields, check_references
from structsum.corpus.readers import READERS
from structsum.corpus.streams import split_compression
from structsum.storage.files import StorageError
from structsum.storage.listing import InputFile, list_files

SMALLEST_SPLIT = 1 << 20  # bytes of text
LARGEST_SPLIT = 64 << 20
_SPLITS_PER_WORKER = 4  # so that one slow split does not leave the other workers idle
_COST_OF_OPENING = 4096  # as much as reading this many bytes
_USUAL_COMPRESSION = 3
_DATASETS_NOTES = ("dataset_info.json", "dataset_dict.json", "state.json")

Map = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]  # like the builtin `map`


@dataclass(frozen=True)
class Split:
    """File ranges that one worker reads together, and the files of their references."""

    ranges: tuple[FileRange, ...]
    references: tuple[InputFile, ...]
    size: int  # a guess at the bytes of text, for sharing splits out and for showing progress


def plan_splits(
    files: Sequence[InputFile], options: ReadOptions, workers: int, map_in_workers: Map = map
) -> list[Split]:
    """Splits that hold every row once, in order. The input is checked and logged on the way.

    Args:
        files: The input.
        options: How to read it.
        workers: How many will share the splits.
        map_in_workers: Counts the lines of large JSON Lines files, which their row numbers need.
            It is called once, or not at all if there is no such file.
    """
    files, references = preflight(files, options)
    share = sum(map(_size, files)) // (workers * _SPLITS_PER_WORKER)
    target = min(max(share, SMALLEST_SPLIT), LARGEST_SPLIT)
    splits = []
    ranges: list[FileRange] = []
    held = 0
    for file_range, size in _sized_ranges(files, target, options, map_in_workers):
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


def _sized_ranges(
    files: Sequence[InputFile], target: int, options: ReadOptions, map_in_workers: Map
) -> Iterator[tuple[FileRange, int]]:
    """Each file as ranges of about `target` bytes, each with a guess at its size."""
    cuts: dict[InputFile, list[FileRange]] = {}
    stretches: dict[InputFile, list[json_lines.Stretch]] = {}
    for file in files:
        if _size(file) <= target or split_compression(file.path)[1]:
            continue
        name = format_of(file.path, options)
        # A file that cannot be cut goes whole, and reading it then says what is wrong.
        with suppress(InputError, StorageError):
            if name == "parquet":
                cuts[file] = list(READERS[name].load().cut(file, target, options))
            elif name == "jsonl" or (
                name == "json" and json_values.holds_lines(FileRange(file), options)
            ):
                stretches[file] = json_lines.stretches(file, target, options)
    if to_count := [stretch for of_file in stretches.values() for stretch in of_file]:
        counts = iter(list(map_in_workers(json_lines.count_lines, to_count)))
        for file, of_file in stretches.items():
            cuts[file] = json_lines.ranges(file, islice(counts, len(of_file)))
    for file in files:
        ranges = cuts.get(file, [FileRange(file)])
        yield from ((file_range, _size(file) // len(ranges)) for file_range in ranges)
