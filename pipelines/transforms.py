"""The one definition of the work, whatever executes it: a task as a Beam pipeline.

parts ─ read ─ [featurize] ─ step ─ write ─┬─ merge ─ save the receipt
          └─ rejects ─────────────── write ─┘

Where documents must meet in groups, the work has two stages (see spools.py):

parts ─ read ─ spool
ranges of keys ─ read positions ─ group by key ─ fetch ─ featurize ─ step ─ write
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import apache_beam as beam
import msgspec
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.pvalue import DoOutputsTuple, TaggedOutput
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from pipelines.grouping import MOST_DOCUMENTS, Grouping
from pipelines.sources import (
    DocumentChunk,
    FeatureChunk,
    InputPart,
    RejectChunk,
    rejected,
)
from pipelines.spools import Position, SpoolWriter, fetch
from pipelines.tasks import (
    REJECTS,
    Receipt,
    ShardRows,
    ShardWriter,
    Task,
    check_version,
    merge_receipts,
    save_receipt,
    tell_command,
)
from structsum.core.errors import StructsumError
from structsum.corpus.conditions import PassedOver
from structsum.features.featurizer import BATCH_CHARACTERS, BATCH_DOCUMENTS, featurize
from structsum.runs.rejects import RejectCounts
from structsum.runs.totals import RunTotals

_PASSED_OVER = "passed_over"
_REJECTS_A_FETCH = 32  # few, since each may be a book

# Our annotations are for mypy. Beam would choose coders by them, and it misreads several.
beam.typehints.disable_type_annotations()


class ChunkCoder(beam.coders.Coder):
    """Beam samples the size of what passes between steps, and would pickle a chunk to learn it."""

    def encode(self, chunk: DocumentChunk | FeatureChunk) -> bytes:
        return pickle.dumps(chunk)

    def decode(self, encoded: bytes) -> DocumentChunk | FeatureChunk:
        return pickle.loads(encoded)

    def estimate_size(self, chunk: DocumentChunk | FeatureChunk) -> int:
        return sum(len(document.text) for document in chunk.documents)


for _chunk in (DocumentChunk, FeatureChunk):
    beam.coders.registry.register_coder(_chunk, ChunkCoder)


def build(pipeline: beam.Pipeline, task: Task) -> None:
    """Add a task's transforms to a pipeline."""
    families, read = task.families_to_compute, beam.FlatMap(_read, task.read, task.version)
    if not task.spool_by and not task.gather_by:
        read = read.with_output_types(FeatureChunk if families is None else DocumentChunk)
    parts = pipeline | "Parts" >> beam.Create(task.parts)
    chunks, rejects, passed_over = parts | "Read" >> read.with_outputs(
        REJECTS, _PASSED_OVER, main="chunks"
    )
    if task.gather_by:
        chunks, rejects = chunks | GatherGroups(task.gather_by, task.work, task.parts[0].number)
    if task.spool_by:
        written = chunks | "Spool" >> beam.ParDo(WriteSpools(task.work, task.spool_by))
    else:
        if families is not None:
            compute = beam.Map(_featurize, families, task.language)
            chunks |= "Featurize" >> compute.with_output_types(FeatureChunk)
        written = (
            chunks
            | f"Make {task.kind}" >> beam.Map(task.step, task.run_id)
            | f"Write {task.kind}" >> beam.ParDo(WriteShards(task.work, task.kind))
        )
    set_aside = (
        rejects
        | "Encode rejects" >> beam.Map(_reject_rows)
        | "Write rejects" >> beam.ParDo(WriteShards(task.work, REJECTS))
    )
    (
        (written, set_aside, passed_over)
        | beam.Flatten()
        | "Merge receipts" >> beam.CombineGlobally(merge_receipts)
        | "Save receipt" >> beam.Map(save_receipt, task.receipt)
    )


def run_in_memory(task: Task, beam_flags: Sequence[str]) -> None:
    """Run a task in this process, on the engine of Beam's DirectRunner."""
    options = PipelineOptions(
        list(beam_flags), direct_num_workers=1, direct_running_mode="in_memory"
    )
    try:
        # By name, DirectRunner would first try to download Prism.
        with beam.Pipeline(FnApiRunner(), options) as pipeline:
            build(pipeline, task)
    except StructsumError as error:
        raise StructsumError(str(error).partition(" [while running '")[0]) from error


class GatherGroups(beam.PTransform):
    """Keys and Positions in. Out come DocumentChunks of whole groups, each in the order of the
    input, and RejectChunks of the groups that are too large."""

    def __init__(self, grouping: Grouping, work: str, part: int) -> None:
        super().__init__()
        self._grouping = grouping
        self._work = work
        self._part = part

    def expand(self, positions: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        check = beam.FlatMap(_checked_group, self._grouping, self._work, self._part)
        checked: DoOutputsTuple = (
            positions
            | beam.GroupByKey()
            | beam.Values()
            | check.with_outputs(REJECTS, main="groups")
        )
        chunks = (
            checked.groups
            | beam.BatchElements(BATCH_CHARACTERS, BATCH_CHARACTERS, element_size_fn=_weight)
            | beam.Map(_fetched, self._work, self._part)
        )
        return chunks, checked[REJECTS]


class WriteSpools(beam.DoFn):
    """Chunks in, a Receipt for each bundle out. Each part gets a spool."""

    def __init__(self, work: str, grouping: Grouping) -> None:
        self._work = work
        self._grouping = grouping

    def start_bundle(self) -> None:
        self._spool: SpoolWriter | None = None
        self._receipt = Receipt([], RunTotals())

    def process(self, chunk: DocumentChunk | FeatureChunk) -> None:
        if not self._spool or self._spool.part != chunk.part:
            self._close_spool()
            self._spool = SpoolWriter(self._work, self._grouping, chunk.part)
        self._spool.write(chunk.documents)
        tell_command(len(chunk.documents))

    def finish_bundle(self) -> Iterator[WindowedValue]:
        self._close_spool()
        yield GlobalWindows.windowed_value(self._receipt)

    def _close_spool(self) -> None:
        if self._spool:
            self._receipt.spools.append(self._spool.close())


class WriteShards(beam.DoFn):
    """ShardRows in, a Receipt for each bundle out. Each part gets a shard, and none is empty."""

    def __init__(self, work: str, kind: str) -> None:
        self._work = work
        self._kind = kind

    def start_bundle(self) -> None:
        self._shard: ShardWriter | None = None
        self._receipts: list[Receipt] = []

    def process(self, rows: ShardRows) -> None:
        if not self._shard or self._shard.part != rows.part:
            self._close_shard()
            self._shard = ShardWriter(self._work, self._kind, rows)
        self._shard.write(rows)
        tell_command(rows.totals.read)

    def finish_bundle(self) -> Iterator[WindowedValue]:
        self._close_shard()
        yield GlobalWindows.windowed_value(merge_receipts(self._receipts))

    def _close_shard(self) -> None:
        if self._shard:
            self._receipts.append(self._shard.close())


def _read(
    part: InputPart, read: Callable[[InputPart], Iterable[Any]], version: str
) -> Iterator[Any]:
    check_version(version)
    for chunk in read(part):
        if isinstance(chunk, PassedOver):
            totals = RunTotals(rejects=RejectCounts(passed_over=chunk.rows))
            yield TaggedOutput(_PASSED_OVER, Receipt([], totals))
        else:
            yield TaggedOutput(REJECTS, chunk) if isinstance(chunk, RejectChunk) else chunk


def _featurize(chunk: DocumentChunk, families: Sequence[str], language: str) -> FeatureChunk:
    return FeatureChunk(chunk.part, chunk.documents, featurize(chunk.documents, families, language))


def _reject_rows(chunk: RejectChunk) -> ShardRows:
    lines = msgspec.json.Encoder().encode_lines(chunk.rejects)
    return ShardRows(chunk.part, lines, RunTotals.of_rejects(chunk.rejects))


def _checked_group(
    positions: Iterable[Position], grouping: Grouping, work: str, part: int
) -> Iterator[list[Position] | TaggedOutput]:
    rest = iter(positions)
    first = list(islice(rest, MOST_DOCUMENTS + 1))
    excess = grouping.excess(len(first), sum(each.characters for each in first))
    if not excess:
        yield sorted(first)
        return
    rest, code = chain(first, rest), f"{grouping.noun}_too_large"
    while some := list(islice(rest, _REJECTS_A_FETCH)):
        documents = fetch(work, some)
        message = (
            f"the {grouping.noun} {grouping.name_of(documents[0])!r:.80} has {excess}; narrow it"
        )
        rejects = [rejected(document, code, message) for document in documents]
        yield TaggedOutput(REJECTS, RejectChunk(part, rejects))


def _weight(group: Sequence[Position]) -> int:
    """Its characters, counted so that a batch of short texts has the usual number of them."""
    return sum(max(each.characters, BATCH_CHARACTERS // BATCH_DOCUMENTS) for each in group)


def _fetched(groups: Iterable[list[Position]], work: str, part: int) -> DocumentChunk:
    return DocumentChunk(part, fetch(work, list(chain.from_iterable(groups))))
