"""What featurize and predict share: from a source, through one step, to a published folder."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import apache_beam as beam
import msgspec

from pipelines.chunks import REJECTS, Chunk, Rejects, Source, Task, share_out
from pipelines.runner import Runner
from pipelines.shards import Block, Draft, Receipt, WriteShards, merge_receipts, save_receipt
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS
from structsum.core.errors import StructsumError, UsageError
from structsum.core.printable import printable
from structsum.evaluation.run_limits import Limits
from structsum.evaluation.run_totals import RunTotals
from structsum.reports.run import build_report, read_report, report_files, score_table
from structsum.storage.files import absolute, read_bytes
from structsum.storage.manifest import MANIFEST, DocumentCounts, Manifest, path_in, run_id_of
from structsum.storage.output import REPORT_HTML, OutputFolder, open_output

_MOST_WARNINGS = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    source: Source
    step: Callable[[Chunk, str], Block]  # it is also given the run_id
    kind: str  # of the shards that the step's Blocks go to
    step_settings: Mapping[str, Any]
    runner: Runner
    limits: Limits = field(default_factory=Limits)

    @cached_property
    def settings(self) -> dict[str, Any]:
        settings = {**self.step_settings, **self.source.settings, "limits": self.limits}
        return msgspec.to_builtins(settings)

    @cached_property
    def run_id(self) -> str:
        return run_id_of(self.source.inputs, self.settings)

    def run(
        self, folder: OutputFolder, previous_nights: Sequence[Mapping[str, Any]] = ()
    ) -> Manifest:
        """Run the pipeline, and replace whatever the folder holds by its result."""
        self._refuse_own_output(folder)
        receipt = self._write_drafts(folder.work)
        totals = receipt.totals
        self._refuse_empty(totals)
        checks = self.limits.check(totals)
        shards = _shard_names(receipt.drafts, self.run_id)
        manifest = Manifest(
            run_id=self.run_id,
            finished_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            settings=self.settings,
            limits_crossed=[check.name for check in checks if check.crossed],
            damaged_files=sorted(reject.file for reject in totals.damage),
            inputs=self.source.inputs,
            counts=DocumentCounts(totals.read, totals.written, totals.rejected),
            files={
                kind: [name for name, draft in shards.items() if draft.kind == kind]
                for kind in (self.kind, REJECTS)
            },
        )
        report = build_report(manifest, totals, checks, previous_nights)
        drafts = {name: path_in(folder.work, draft.name) for name, draft in shards.items()}
        folder.publish(manifest, drafts, report_files(report, totals.samples))
        return manifest

    def _write_drafts(self, work: str) -> Receipt:
        tasks = self.source.plan(self.runner.workers)
        is_shared_out = self.runner.is_local and self.source.is_divisible
        shares = share_out(tasks, self.runner.workers if is_shared_out else 1)
        receipts = {path_in(work, f"receipt-{n}.json"): share for n, share in enumerate(shares)}
        self.runner.run([partial(self._build, share, work, to) for to, share in receipts.items()])
        return merge_receipts(msgspec.json.decode(read_bytes(r), type=Receipt) for r in receipts)

    def _build(self, tasks: list[Task], work: str, receipt: str, pipeline: beam.Pipeline) -> None:
        chunks, rejects = self.source.read(pipeline | "Tasks" >> beam.Create(tasks))
        written = (
            chunks
            | f"Make {self.kind}" >> beam.Map(self.step, self.run_id)
            | f"Write {self.kind}" >> beam.ParDo(WriteShards(work, self.kind))
        )
        rejected = (
            rejects
            | "Encode rejects" >> beam.Map(_reject_block)
            | "Write rejects" >> beam.ParDo(WriteShards(work, REJECTS))
        )
        (
            (written, rejected)
            | beam.Flatten()
            | "Merge receipts" >> beam.CombineGlobally(merge_receipts)
            | "Save receipt" >> beam.Map(save_receipt, receipt)
        )

    def _refuse_own_output(self, folder: OutputFolder) -> None:
        names = [MANIFEST, *folder.manifest.shards] if folder.manifest else []
        own = {path_in(folder.path, name) for name in names}
        if any(file.path in own for file in self.source.inputs):
            raise UsageError(f"the input includes {folder.path}; put --output somewhere else")

    def _refuse_empty(self, totals: RunTotals) -> None:
        if totals.written:
            return
        if totals.rejects:
            commonest = totals.first_rejects[max(totals.rejects, key=totals.rejects.__getitem__)]
            raise StructsumError(f"no document could be used: {commonest}")
        if self.limits.min_documents != 0:
            labelled = " with a reference" if "labelled_only" in self.settings["reading"] else ""
            raise StructsumError(f"the input holds no document{labelled}; check --input")


def run_once(job: Job, output: str, overwrite: bool) -> int:
    """Run a job unless the folder holds its result already, tell of it, and give the status."""
    with open_output(absolute(output)) as folder:
        manifest = folder.manifest
        if manifest and manifest.run_id == job.run_id and folder.is_whole():
            log.info("%s already holds this run's result", output)
        elif manifest and manifest.run_id != job.run_id and not overwrite:
            raise StructsumError(
                f"{output} holds the result of another run; add --overwrite to replace it, "
                "or use another folder"
            )
        else:
            manifest = job.run(folder)
    report = read_report(output)
    log_problems(report, output)
    counts = manifest.counts
    print(f"{counts.read:,} read, {counts.written:,} written, {counts.rejected:,} rejected")
    for line in score_table(report):
        print(line)
    # Other commands take a folder of features whole, whereas people want the summaries' files.
    result = output if job.kind == "features" else path_in(output, job.kind)
    print(printable(f"{job.kind}: {result}"))
    print(printable(f"report: {path_in(output, REPORT_HTML)}"))
    return status_of(manifest)


def status_of(manifest: Manifest) -> int:
    return PUBLISHED_WITH_PROBLEMS if manifest.damaged_files or manifest.limits_crossed else DONE


def log_problems(report: Mapping[str, Any], output: str, prefix: str = "") -> None:
    for warning in report["warnings"][:_MOST_WARNINGS]:
        log.warning("%s%s", prefix, warning)
    if report["rejects"]:
        codes = ", ".join(f"{each['count']:,} {code}" for code, each in report["rejects"].items())
        log.warning("%srejected %s; each is in %s", prefix, codes, path_in(output, REJECTS))


def _reject_block(rejects: Rejects) -> Block:
    lines = msgspec.json.Encoder().encode_lines(rejects.rejects)
    return Block(rejects.task, lines, RunTotals.of_rejects(rejects.rejects))


def _shard_names(drafts: Sequence[Draft], run_id: str) -> dict[str, Draft]:
    return {
        f"{kind}/{run_id}-{number:05}{os.path.splitext(draft.name)[1]}": draft
        for kind, of_kind in groupby(sorted(drafts), key=lambda draft: draft.kind)
        for number, draft in enumerate(of_kind)
    }
