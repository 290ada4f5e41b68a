"""The summaries in an output folder as a worksheet, one row each."""

from collections.abc import Iterator
from datetime import timedelta
from typing import IO, Any

import msgspec

from structsum.core.errors import StructsumError
from structsum.core.folding import folded
from structsum.reports.sheets import SheetColumn, Worksheet
from structsum.runs.assessment import MEASURES, PLACES
from structsum.runs.kept_values import with_types
from structsum.runs.report import read_report
from structsum.runs.settings import PredictSettings
from structsum.storage.files import open_file
from structsum.storage.manifest import Manifest, path_in

_OWN_COLUMNS = (
    SheetColumn("id"),
    SheetColumn("summary", 100),
    SheetColumn("status"),
    SheetColumn("source", 30),
)
_OPTIONAL_WIDTHS = {"title": 30, "section": 30, "page": 8, "speaker": 20, "time": 10}
_RISK_COLUMNS = (SheetColumn("risk", 8, "0.00"), SheetColumn("flaws", 24))

SummaryRecord = dict[str, Any]


def summary_sheet(folder: str, manifest: Manifest) -> Worksheet:
    """`id`, `summary`, `status`, `source` and the kept fields. Then come ROUGE's F, the title,
    the places, `risk` and `flaws`, each if some record of the run has it.

    A place has a line for each line of the summary, and so has a digest's `source`. A digest also
    has a count of `documents`.
    """
    report = read_report(folder)
    if not isinstance(report.settings, PredictSettings):
        raise StructsumError(f"{folder} holds no summaries; give an output folder of `predict`")
    kept = dict.fromkeys(report.settings.reading.keep_fields)
    optional = [
        SheetColumn(name, width)
        for name, width in _OPTIONAL_WIDTHS.items()
        if name in report.optional_fields and name not in kept
    ]
    optional += [each for each in _RISK_COLUMNS if report.risk and each.heading not in kept]
    are_digests = manifest.groups is not None
    fields = [*_OWN_COLUMNS, *map(SheetColumn, ["documents", *kept] if are_digests else kept)]
    measures = MEASURES if report.evaluation else ()

    def row_of(record: SummaryRecord) -> list[Any]:
        if are_digests:
            record["source"] = "\n".join(each["source"] for each in record["sentences"])
        rouge = record.get("rouge")
        scores = (rouge and rouge[measure]["fmeasure"] for measure in measures)
        more = (_optional(record, column.heading) for column in optional)
        return [*(record[column.heading] for column in fields), *scores, *more]

    count = manifest.groups or manifest.counts.written
    return Worksheet(
        [*fields, *(SheetColumn(measure, 12, "0.000") for measure in measures), *optional],
        map(row_of, _records(folder, manifest.files["summaries"], count)),
        count,
    )


def _optional(record: SummaryRecord, name: str) -> str | float | None:
    if name == "flaws":
        return ", ".join(record[name]) or None
    if name not in PLACES:
        return record.get(name)
    lines = [_place(name, sentence.get(name)) for sentence in record["sentences"]]
    return "\n".join(lines) if any(lines) else None


def _place(name: str, value: Any) -> str:
    if value is None:
        return ""
    return str(timedelta(seconds=int(value))) if name == "time" else folded(str(value))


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
            yield from map(with_types, batch.to_pylist())
    except pa.ArrowException as error:
        raise OSError(str(error)) from error
