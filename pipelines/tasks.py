"""A task of a run, the shards that it writes under `_work/`, and its receipt for them.

Every attempt writes under a new name. When Beam retries a bundle, or Ray a task, the receipt lists
one attempt alone, so no document is ever doubled.
"""

import os
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import IO, Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from pipelines.grouping import Grouping
from pipelines.sources import FeatureChunk, InputPart
from pipelines.spools import Spool
from structsum.core.errors import StructsumError
from structsum.runs.totals import RunTotals
from structsum.storage.files import StorageError, is_url, open_file, read_bytes, write_bytes
from structsum.storage.manifest import ShardSize, path_in
from structsum.version import __version__

REJECTS = "rejects"  # the kind of shard that every run may have

_command: Connection | None = None  # in a local worker, a pipe to the command


def connect_to_command(pipe: Connection) -> None:
    global _command
    _command = pipe


def tell_command(documents: int) -> None:
    """Report more documents done. A cluster's workers are heard of only when a task ends."""
    if _command:
        _command.send(documents)


class ShardRows(NamedTuple):
    """Some rows of a shard: JSON Lines, or a table that becomes one Parquet row group."""

    part: int
    rows: bytes | pa.Table
    totals: RunTotals


Step = Callable[[FeatureChunk, str], ShardRows]  # it is also given the run_id


@dataclass(frozen=True)
class Task:
    """Some parts of a run's input, and all that one Beam pipeline needs to turn them into shards.

    It writes drafts under `work`, and last a receipt. Running it twice does no harm.
    A run of groups has tasks that `spool_by` a field, and then tasks that `gather_by` it.
    """

    parts: Sequence[InputPart]
    read: Callable[[InputPart], Iterable[Any]]  # a source's `read`, or `read_positions`
    families_to_compute: tuple[str, ...] | None
    language: str
    step: Step
    kind: str
    run_id: str
    work: str
    receipt: str
    spool_by: Grouping | None = None
    gather_by: Grouping | None = None
    version: str = __version__  # the command's

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)


def check_version(of_command: str) -> None:
    """Refuse a task in a worker whose results might differ from the command's own."""
    if of_command != __version__:
        raise StructsumError(
            f"a worker has structsum {__version__}, and the command {of_command}; "
            "install the same on every node"
        )


class Draft(msgspec.Struct, frozen=True, order=True):
    """A shard that is written, and not yet published."""

    kind: str
    part: int
    name: str
    size: ShardSize


class Receipt(msgspec.Struct, frozen=True):
    drafts: list[Draft]
    totals: RunTotals
    spools: list[Spool] = []

    @property
    def spooled(self) -> int:
        return sum(spool.documents for spool in self.spools)


def merge_receipts(receipts: Iterable[Receipt]) -> Receipt:
    drafts, totals, spools = [], RunTotals(), []
    for receipt in receipts:
        drafts += receipt.drafts
        totals += receipt.totals
        spools += receipt.spools
    return Receipt(drafts, totals, spools)


def save_receipt(receipt: Receipt, path: str) -> None:
    write_bytes(path, msgspec.json.encode(receipt))


def read_receipt(path: str) -> Receipt:
    try:
        return msgspec.json.decode(read_bytes(path), type=Receipt)
    except StorageError as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            raise
        raise StructsumError(
            f"a worker finished, but its {path} is not here; every worker must reach --output by "
            "the same path, so use a shared disk or an object store"
        ) from error


class ShardWriter:
    """Writes the rows of one part of the input to a new file in `work`."""

    def __init__(self, work: str, kind: str, first: ShardRows) -> None:
        self.part = first.part
        self._kind = kind
        self._name = uuid.uuid4().hex + (".jsonl" if isinstance(first.rows, bytes) else ".parquet")
        self._path = path_in(work, self._name)
        self._totals = RunTotals()
        self._closing = ExitStack()
        self._file: IO[bytes] = self._closing.enter_context(open_file(self._path, "wb"))
        self._parquet: pq.ParquetWriter | None = None

    def write(self, some: ShardRows) -> None:
        with self._closing:  # a failure closes the file, which turns it into a StorageError
            if isinstance(some.rows, bytes):
                self._file.write(some.rows)
            else:
                self._parquet = self._parquet or self._start_parquet(some.rows.schema)
                self._parquet.write_table(some.rows)
            self._closing = self._closing.pop_all()
        self._totals += some.totals

    def close(self) -> Receipt:
        with self._closing:
            if self._parquet:
                self._parquet.close()
            size = ShardSize(self._file.tell(), rows=self._totals.digests or self._totals.read)
            if not is_url(self._path):  # the manifest must not reach the disk before its shards
                self._file.flush()
                os.fsync(self._file.fileno())
        return Receipt([Draft(self._kind, self.part, self._name, size)], self._totals)

    def _start_parquet(self, schema: pa.Schema) -> pq.ParquetWriter:
        writer = pq.ParquetWriter(
            self._file,
            schema,
            compression="zstd",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
        )
        return self._closing.enter_context(writer)
