"""The one definition of the work, whatever executes it: a share as a Beam pipeline.

parts ─ read ─ [gather themes] ─ [featurize] ─ step ─ write ─┬─ merge ─ save the receipt
          └──────────┴─ rejects ──────────────────── write ─┘
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import apache_beam as beam
import msgspec
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.pvalue import DoOutputsTuple, TaggedOutput
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.window import GlobalWindows
from apache_beam.utils.windowed_value import WindowedValue

from pipelines.progress import tell_command
from pipelines.shards import (
    REJECTS,
    Receipt,
    ShardRows,
    ShardWriter,
    Share,
    merge_receipts,
    save_receipt,
)
from pipelines.sources import (
    REJECTS_AT_ONCE,
    DocumentChunk,
    FeatureChunk,
    InputPart,
    ReadPart,
    RejectChunk,
    rejected,
)
from structsum.core.document import Document
from structsum.core.errors import StructsumError
from structsum.corpus.conditions import PassedOver
from structsum.evaluation.run_totals import RunTotals
from structsum.features.featurizer import BATCH_DOCUMENTS, featurize
from structsum.features.sets import THEME_FAMILY
from structsum.features.themes import MAX_THEME_DOCUMENTS

_PASSED_OVER = "passed_over"

# Our annotations are for mypy. Beam would choose coders by them, and it misreads several.
beam.typehints.disable_type_annotations()


def build(pipeline: beam.Pipeline, share: Share) -> None:
    """Add a share's transforms to a pipeline."""
    read = beam.FlatMap(_read, share.read).with_outputs(REJECTS, _PASSED_OVER, main="chunks")
    chunks, rejects, passed_over = pipeline | "Parts" >> beam.Create(share.parts) | "Read" >> read
    if (families := share.families_to_compute) is not None:
        if THEME_FAMILY in families:
            chunks, oversized = chunks | GatherThemes()
            rejects = (rejects, oversized) | "All rejects" >> beam.Flatten()
        chunks |= "Featurize" >> beam.Map(_featurize, families, share.language)
    written = (
        chunks
        | f"Make {share.kind}" >> beam.Map(share.step, share.run_id)
        | f"Write {share.kind}" >> beam.ParDo(WriteShards(share.work, share.kind))
    )
    set_aside = (
        rejects
        | "Encode rejects" >> beam.Map(_reject_rows)
        | "Write rejects" >> beam.ParDo(WriteShards(share.work, REJECTS))
    )
    (
        (written, set_aside, passed_over)
        | beam.Flatten()
        | "Merge receipts" >> beam.CombineGlobally(merge_receipts)
        | "Save receipt" >> beam.Map(save_receipt, share.receipt)
    )


def run_in_memory(share: Share, beam_flags: Sequence[str]) -> None:
    """Run a share in this process, on the engine of Beam's DirectRunner."""
    options = PipelineOptions(
        list(beam_flags), direct_num_workers=1, direct_running_mode="in_memory"
    )
    try:
        # By name, DirectRunner would first try to download Prism.
        with beam.Pipeline(FnApiRunner(), options) as pipeline:
            build(pipeline, share)
    except StructsumError as error:
        raise StructsumError(str(error).partition(" [while running '")[0]) from error


class GatherThemes(beam.PTransform):
    """DocumentChunks in. Out come DocumentChunks of whole themes, and RejectChunks of the themes
    that are too large. It is the only shuffle of text."""

    def expand(self, chunks: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        grouped: DoOutputsTuple = (
            chunks
            | beam.FlatMap(_by_theme)
            | beam.GroupByKey()
            | beam.FlatMapTuple(_whole_theme).with_outputs(REJECTS, main="themes")
        )
        batched = beam.BatchElements(BATCH_DOCUMENTS, BATCH_DOCUMENTS, element_size_fn=len)
        return grouped.themes | batched | beam.Map(_joined), grouped[REJECTS]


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


def _read(part: InputPart, read: ReadPart) -> Iterator[DocumentChunk | FeatureChunk | TaggedOutput]:
    for chunk in read(part):
        if isinstance(chunk, PassedOver):
            yield TaggedOutput(_PASSED_OVER, Receipt([], RunTotals(passed_over=chunk.rows)))
        else:
            yield TaggedOutput(REJECTS, chunk) if isinstance(chunk, RejectChunk) else chunk


def _featurize(chunk: DocumentChunk, families: Sequence[str], language: str) -> FeatureChunk:
    return FeatureChunk(chunk.part, chunk.documents, featurize(chunk.documents, families, language))


def _reject_rows(chunk: RejectChunk) -> ShardRows:
    lines = msgspec.json.Encoder().encode_lines(chunk.rejects)
    return ShardRows(chunk.part, lines, RunTotals.of_rejects(chunk.rejects))


def _by_theme(chunk: DocumentChunk) -> Iterator[tuple[str, Document]]:
    return ((document.theme or "", document) for document in chunk.documents)


def _whole_theme(
    theme: str, documents: Iterable[Document]
) -> Iterator[list[Document] | TaggedOutput]:
    rest = iter(documents)
    first = list(islice(rest, MAX_THEME_DOCUMENTS + 1))
    if len(first) <= MAX_THEME_DOCUMENTS:
        yield sorted(first, key=lambda document: (document.source, document.id))
        return
    message = f"the theme {theme!r:.80} has over {MAX_THEME_DOCUMENTS:,} documents; narrow it"
    rejects = (rejected(document, "theme_too_large", message) for document in chain(first, rest))
    while some := list(islice(rejects, REJECTS_AT_ONCE)):
        yield TaggedOutput(REJECTS, RejectChunk(0, some))


def _joined(themes: Iterable[list[Document]]) -> DocumentChunk:
    return DocumentChunk(0, list(chain.from_iterable(themes)))
