"""The summaries in an output folder as a worksheet, one row each."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec

from structsum.core.errors import StructsumError
from structsum.reports.sheets import SheetColumn, Worksheet
from structsum.runs.assessment import MEASURES
from structsum.runs.report import read_report
from structsum.storage.files import open_file
from structsum.storage.manifest import Manifest, path_in

_OWN_COLUMNS = (
    SheetColumn("id"),
    SheetColumn("summary", 100),
    SheetColumn("status"),
    SheetColumn("source", 30),
)

SummaryRecord = dict[str, Any]


def summary_sheet(folder: str, manifest: Manifest) -> Worksheet:
    """`id`, `summary`, `status`, `source`, the kept fields, and ROUGE's F where there is any.

    A digest's `source` has a line for each of its sentences, and it has a count of `documents`.
    """
    if "summaries" not in manifest.files:
        raise StructsumError(f"{folder} holds no summaries; give an output folder of `predict`")
    kept = dict.fromkeys(manifest.settings["reading"].get("keep_fields", []))
    are_digests = manifest.groups is not None
    fields = [*_OWN_COLUMNS, *map(SheetColumn, ["documents", *kept] if are_digests else kept)]
    measures = MEASURES if read_report(folder)["evaluation"] else ()

    def row_of(record: SummaryRecord) -> list[Any]:
        if are_digests:
            record["source"] = "\n".join(each["source"] for each in record["sentences"])
        rouge = record.get("rouge")
        scores = (rouge and rouge[measure]["fmeasure"] for measure in measures)
        return [*(record[column.heading] for column in fields), *scores]

    count = manifest.groups or manifest.counts.written
    return Worksheet(
        [*fields, *(SheetColumn(measure, 12, "0.000") for measure in measures)],
        map(row_of, _records(folder, manifest.files["summaries"], count)),
        count,
    )


def _records(folder: str, shards: list[str], expected: int) -> Iterator[SummaryRecord]:
    found = 0
    for shard in shards:
        for record in _shard_records(path_in(folder, shard)):
            found += 1
            yield record
    if found != expected:
        raise StructsumError(
            f"{folder} holds {found:,} summaries, not its {expected:,}; remove it and run again"
        )


def _shard_records(path: str) -> Iterator[SummaryRecord]:
    with open_file(path) as file:
        try:
            if path.endswith(".jsonl"):
                yield from map(msgspec.json.Decoder(SummaryRecord).decode, file)
            else:
                yield from _parquet_records(file)
        except (msgspec.DecodeError, UnicodeError, OSError) as error:
            raise StructsumError(
                f"cannot read {path} ({error}); if it is damaged, remove it and run predict again"
            ) from error


def _parquet_records(file: IO[bytes]) -> Iterator[SummaryRecord]:
    import pyarrow as pa  # only now, as structsum-lite has none
    import pyarrow.parquet as pq

    try:
        for batch in pq.ParquetFile(file, page_checksum_verification=True).iter_batches(256):
            yield from batch.to_pylist()
    except pa.ArrowException as error:
        raise OSError(str(error)) from error
