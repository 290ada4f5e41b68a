"""Where documents wait while their keys and positions are shuffled.

A run that gathers groups has two stages. The first reads the input, and writes each part's
documents to a spool under `_work/`. The second shuffles their positions by key, and fetches each
group from the spools. So the input is read once, whatever its format, and the engine holds no text.

A spool is JSON Lines: its documents, and then its index, which is their positions in order of key.
The keys are hashes, so a range of them is a fair part of the groups, and one read of each index.
"""

import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import fields
from hashlib import blake2b
from itertools import pairwise

import msgspec

from pipelines.grouping import Grouping
from pipelines.sources import InputPart
from structsum.content.document import Document
from structsum.core.errors import StructsumError
from structsum.corpus.splits import split_size
from structsum.storage.files import open_file, read_ranges
from structsum.storage.manifest import path_in

BUCKETS = 1024  # of keys, and so the most parts that the second stage has
_LARGEST_RANGE = 64 << 20  # bytes of spools, whose positions a worker groups in memory
_FIELDS = [field.name for field in fields(Document)]


class Position(msgspec.Struct, frozen=True, order=True, array_like=True):
    """Where a document waits. Positions sort in the order of the input."""

    part: int
    start: int
    end: int
    spool: str
    checksum: int
    characters: int  # of its text


class Spool(msgspec.Struct, frozen=True, order=True):
    part: int
    name: str
    documents: int
    index: list[int]  # (BUCKETS + 1,) where each bucket's lines start; the documents end at [0]


class SpoolWriter:
    """Writes the documents of one part of the input to a new file in `work`."""

    def __init__(self, work: str, grouping: Grouping, part: int) -> None:
        self.part = part
        self._grouping = grouping
        self._name = f"{uuid.uuid4().hex}.jsonl"
        self._buckets = [bytearray() for _ in range(BUCKETS)]
        self._documents = self._size = 0
        self._closing = ExitStack()
        self._file = self._closing.enter_context(open_file(path_in(work, self._name), "wb"))

    def write(self, documents: Sequence[Document]) -> None:
        with self._closing:  # a failure closes the file, which turns it into a StorageError
            self._file.write(b"".join(map(self._indexed_line, documents)))
            self._closing = self._closing.pop_all()

    def close(self) -> Spool:
        index = [self._size]
        with self._closing:
            for lines in self._buckets:
                self._file.write(lines)
                index.append(index[-1] + len(lines))
        return Spool(self.part, self._name, self._documents, index)

    def _indexed_line(self, document: Document) -> bytes:
        values = {name: getattr(document, name) for name in _FIELDS}
        if document.sentences is not None:
            del values["text"]  # which is those joined
        line = msgspec.json.encode(values) + b"\n"
        start, self._size = self._size, self._size + len(line)
        position = Position(
            self.part, start, self._size, self._name, zlib.crc32(line), len(document.text)
        )
        key = blake2b(str(self._grouping.name_of(document)).encode(), digest_size=16).hexdigest()
        self._buckets[int(key, 16) % BUCKETS] += msgspec.json.encode((key, position)) + b"\n"
        self._documents += 1
        return line


def plan_key_ranges(spools: Sequence[Spool], workers: int) -> list[InputPart]:
    """The parts of the second stage. Each is a range of buckets, as a stretch of every index."""
    total = sum(spool.index[0] for spool in spools)
    count = min(max(1, total // min(split_size(total, workers), _LARGEST_RANGE)), BUCKETS)
    parts = []
    for number, (first, stop) in enumerate(
        pairwise(BUCKETS * n // count for n in range(count + 1))
    ):
        stretches = [
            (spool.name, spool.index[first], spool.index[stop])
            for spool in sorted(spools)
            if spool.index[first] < spool.index[stop]
        ]
        if stretches:
            size = sum(end - start for _, start, end in stretches)
            parts.append(InputPart(number, size, stretches))
    return parts


def read_positions(work: str, part: InputPart) -> Iterator[tuple[str, Position]]:
    """The key and position of each document in a range of buckets."""
    decoder = msgspec.json.Decoder(tuple[str, Position])
    for lines in read_ranges(
        [(path_in(work, name), start, end) for name, start, end in part.place]
    ):
        try:
            yield from decoder.decode_lines(lines)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise spools_damaged(work) from error


def fetch(work: str, positions: Sequence[Position]) -> list[Document]:
    lines = read_ranges([(path_in(work, each.spool), each.start, each.end) for each in positions])
    if list(map(zlib.crc32, lines)) != [each.checksum for each in positions]:
        raise spools_damaged(work)
    return [Document(**msgspec.json.decode(line)) for line in lines]


def spools_damaged(work: str) -> StructsumError:
    return StructsumError(
        f"the documents that were waiting in {work} were changed or cut short, so nothing was "
        "published; run again"
    )
