"""Write shards under `_work/`, and a receipt that says which of them count.

Every attempt writes under a new name. When a runner retries a bundle, the receipt lists only the
attempt that it accepted, so no document is ever doubled.
"""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, NamedTuple

import apache_beam as beam
import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from pipelines.workers import report_progress
from structsum.evaluation.run_totals import RunTotals, total
from structsum.storage.files import is_url, open_file, write_bytes
from structsum.storage.manifest import path_in


class Block(NamedTuple):
    """Some rows of a shard: JSON Lines, or a table that becomes one Parquet row group."""

    task: int
    rows: bytes | pa.Table
    totals: RunTotals


class Draft(msgspec.Struct, frozen=True, order=True):
    kind: str
    task: int
    name: str


class Receipt(msgspec.Struct, frozen=True):
    drafts: list[Draft]
    totals: RunTotals


def merge_receipts(receipts: Iterable[Receipt]) -> Receipt:
    receipts = list(receipts)
    drafts = [draft for receipt in receipts for draft in receipt.drafts]
    return Receipt(drafts, total(receipt.totals for receipt in receipts))


def save_receipt(receipt: Receipt, path: str) -> None:
    write_bytes(path, msgspec.json.encode(receipt))


class WriteShards(beam.DoFn):
    """Blocks in, a Receipt for each bundle out. Each task gets a shard, and none is empty."""

    def __init__(self, work: str, kind: str) -> None:
        self._work = work
        self._kind = kind

    def start_bundle(self) -> None:
        self._shard: _Shard | None = None
        self._drafts: list[Draft] = []
        self._tally = RunTotals()

    def process(self, block: Block) -> None:
        if not self._shard or self._drafts[-1].task != block.task:
            self._close_shard()
            suffix = "jsonl" if isinstance(block.rows, bytes) else "parquet"
            self._drafts.append(Draft(self._kind, block.task, f"{uuid.uuid4().hex}.{suffix}"))
            self._shard = _Shard(path_in(self._work, self._drafts[-1].name))
        self._shard.write(block.rows)
        self._tally += block.totals
        report_progress(block.totals.read)

    def finish_bundle(self) -> Iterator[WindowedValue]:
        self._close_shard()
        yield GlobalWindows.windowed_value(Receipt(self._drafts, self._tally))

    def _close_shard(self) -> None:
        if self._shard:
            self._shard.close()


class _Shard:
    def __init__(self, path: str) -> None:
        self._path = path
        self._closing = ExitStack()
        self._file: IO[bytes] = self._closing.enter_context(open_file(path, "wb"))
        self._parquet: pq.ParquetWriter | None = None

    def write(self, rows: bytes | pa.Table) -> None:
        with self._closing:  # a failure closes the file, which turns it into a StorageError
            if isinstance(rows, bytes):
                self._file.write(rows)
            else:
                self._parquet = self._parquet or self._start_parquet(rows.schema)
                self._parquet.write_table(rows)
            self._closing = self._closing.pop_all()

    def close(self) -> None:
        with self._closing:
            if self._parquet:
                self._parquet.close()
            if not is_url(self._path):  # the manifest must not reach the disk before its shards
                self._file.flush()
                os.fsync(self._file.fileno())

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
