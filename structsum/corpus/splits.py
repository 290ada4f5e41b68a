"""Divide the input into splits for workers: large files are cut up, small ones batched."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from structsum.core.errors import InputError
from structsum.corpus.compression import split_compression
from structsum.corpus.file_range import FileRange
from structsum.corpus.formats import format_of, json_lines, json_values
from structsum.corpus.inputs import find_inputs
from structsum.corpus.matching import Map, check_references
from structsum.corpus.options import ReadOptions
from structsum.corpus.preflight import check_fields
from structsum.corpus.readers import READERS
from structsum.corpus.zip_folder import is_zip
from structsum.storage.files import StorageError
from structsum.storage.input_file import InputFile

SMALLEST_SPLIT = 1 << 20  # bytes of text
LARGEST_SPLIT = 256 << 20  # 20 s of summarizing, of which setting up its Beam pipeline is 1%
_SPLITS_PER_WORKER = 4  # so that one slow split does not leave the other workers idle
_COST_OF_OPENING = 4096  # as much as reading this many bytes
_USUAL_COMPRESSION = 3
_COMPRESSED = (*READERS["parquet"].suffixes, *READERS["xlsx"].suffixes)
_MOST_TO_CHECK_ALONE = 16 << 20  # bytes of text; for less, starting workers would take longer


@dataclass(frozen=True)
class Split:
    """File ranges that one worker reads together, and the files of their references."""

    ranges: tuple[FileRange, ...]
    references: tuple[FileRange, ...]
    size: int  # a guess at the bytes of text, for sharing splits out and for showing progress


def plan_splits(
    files: Sequence[InputFile], options: ReadOptions, workers: int, map_in_workers: Map = map
) -> list[Split]:
    """Splits that hold every row once, in order. The input is checked and logged on the way.

    Args:
        files: The input.
        options: How to read it.
        workers: How many will share the splits.
        map_in_workers: Does the work that reads much of the input: counting the lines of large
            JSON Lines files, which their row numbers need, and matching references to ids.
    """
    documents, references = find_inputs(files, options)
    check_fields(documents, options)
    total = sum(map(_size, documents))
    target = split_size(total, workers)
    splits = []
    ranges: list[FileRange] = []
    held = 0
    for file_range, size in _sized_ranges(documents, target, options, map_in_workers):
        if ranges and held + size > target:
            splits.append(Split(tuple(ranges), references, held))
            ranges, held = [], 0
        ranges.append(file_range)
        held += size
    if ranges:
        splits.append(Split(tuple(ranges), references, held))
    if references:
        map_splits = map_in_workers if total > _MOST_TO_CHECK_ALONE else map
        check_references([split.ranges for split in splits], references, options, map_splits)
    return splits


def split_size(total: int, workers: int) -> int:
    """How many of `total` bytes of text a worker should take at a time."""
    count = workers * _SPLITS_PER_WORKER if workers > 1 else 1
    return min(max(total // count, SMALLEST_SPLIT), LARGEST_SPLIT)


def _size(whole: FileRange) -> int:
    """A guess at the bytes of text in a file."""
    is_compressed = split_compression(whole.path)[1] or whole.path.lower().endswith(_COMPRESSED)
    size = whole.member.size if whole.member else whole.file.size
    return size * (_USUAL_COMPRESSION if is_compressed else 1) + _COST_OF_OPENING


def _sized_ranges(
    files: Sequence[FileRange], target: int, options: ReadOptions, map_in_workers: Map
) -> Iterator[tuple[FileRange, int]]:
    """Each whole file as ranges of about `target` bytes, each with a guess at its size."""
    cuts: dict[FileRange, list[FileRange]] = {}
    stretches: dict[FileRange, list[json_lines.Stretch]] = {}
    for whole in files:
        if _size(whole) <= target or whole.member or split_compression(whole.path)[1]:
            continue
        name = None if is_zip(whole.path) else format_of(whole.path, options)
        # A file that cannot be cut goes whole, and reading it then says what is wrong.
        with suppress(InputError, StorageError):
            if name == "parquet":
                cuts[whole] = list(READERS[name].load().cut(whole.file, target, options))
            elif name == "jsonl" or (name == "json" and json_values.holds_lines(whole, options)):
                stretches[whole] = json_lines.stretches(whole.file, target, options)
    if to_count := [stretch for of_file in stretches.values() for stretch in of_file]:
        counts = iter(list(map_in_workers(json_lines.count_lines, to_count)))
        for whole, of_file in stretches.items():
            cuts[whole] = json_lines.ranges(whole.file, islice(counts, len(of_file)))
    for whole in files:
        ranges = cuts.get(whole, [whole])
        yield from ((file_range, _size(whole) // len(ranges)) for file_range in ranges)
