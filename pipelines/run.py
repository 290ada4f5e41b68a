"""What featurize and predict share: from a source, through one step, to a published folder."""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count, groupby
from typing import Any

import msgspec

from pipelines.config import PipelineConfig
from pipelines.executors.base import Executor
from pipelines.progress import RunProgress
from pipelines.sources import InputPart, PipelineSource
from pipelines.spools import plan_key_ranges, read_positions, spools_damaged
from pipelines.tasks import REJECTS, Draft, Receipt, Step, Task, merge_receipts, read_receipt
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS
from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.corpus.conditions import PassedOver
from structsum.corpus.reading import wanted_document
from structsum.reports.run import report_files, score_table
from structsum.runs.limits import Limits, Nights
from structsum.runs.report import build_report, read_report
from structsum.runs.totals import RunTotals
from structsum.storage.files import AnyPath, StorageError, absolute
from structsum.storage.listing import as_paths, changed_files
from structsum.storage.manifest import (
    DocumentCounts,
    Input,
    Manifest,
    finished_now,
    inputs_of,
    path_in,
    run_id_of,
)
from structsum.storage.output import REPORT_HTML, OutputFolder, open_output, refuse_overlap

_MOST_WARNINGS = 20
_PASSING_FAULTS = {"unreadable_file", "parser_timeout"}  # of the moment, and not of the file

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """All that decides what an output folder will hold. Where it is executed is no part of that."""

    source: PipelineSource
    step: Step
    kind: str  # of the shards that the step's rows go to
    step_settings: Mapping[str, Any]
    limits: Limits = field(default_factory=Limits)
    model_name: str | None = None  # for the report; the settings know a model by its id alone

    @cached_property
    def settings(self) -> dict[str, Any]:
        settings = {**self.step_settings, **self.source.settings, "limits": self.limits}
        return json.loads(json.dumps(msgspec.to_builtins(settings)))  # as a manifest reads back

    @cached_property
    def inputs(self) -> list[Input]:
        return inputs_of(self.source.files)

    @cached_property
    def run_id(self) -> str:
        return run_id_of(self.inputs, self.settings)

    def publish(
        self,
        folder: OutputFolder,
        executor: Executor,
        previous_nights: Nights = (),
        date: str | None = None,
        missing_inputs: Sequence[str] = (),
    ) -> Manifest:
        """Execute the run, and replace whatever the folder holds by its result."""
        folder.refuse_links([self.kind, REJECTS])
        try:
            receipt = self._execute(executor, folder.work)
        except BaseException:
            executor.close()  # end the workers before the folder is cleared
            raise
        self._refuse_changed_input()
        totals = msgspec.structs.replace(
            receipt.totals, damage=self.source.earlier_damage + receipt.totals.damage
        )
        if "where" in self.settings["reading"]:
            log.info("%s", PassedOver(totals.passed_over))
        self._refuse_empty(totals)
        checks = self.limits.check(totals, previous_nights, missing_inputs)
        shards = _shard_names(receipt.drafts, self.run_id, folder)
        manifest = Manifest(
            run_id=self.run_id,
            finished_at=finished_now(),
            settings=self.settings,
            limits_crossed=[check.name for check in checks if check.crossed],
            damaged_files=sorted(reject.file for reject in totals.damage),
            inputs=self.inputs,
            counts=DocumentCounts(totals.read, totals.written, totals.rejected),
            groups=totals.digests if "group_by" in self.settings else None,
            files={
                kind: [name for name, draft in shards.items() if draft.kind == kind]
                for kind in (self.kind, REJECTS)
            },
            sizes={name: draft.size for name, draft in shards.items()},
        )
        report = build_report(
            manifest,
            totals,
            checks,
            previous_nights,
            model_name=self.model_name,
            date=date,
            missing_inputs=missing_inputs,
        )
        drafts = {name: path_in(folder.work, draft.name) for name, draft in shards.items()}
        folder.publish(manifest, drafts, report_files(report, totals.samples))
        return manifest

    def _execute(self, executor: Executor, work: str) -> Receipt:
        source, grouping = self.source, self.source.grouping
        whole = Task(
            parts=source.plan(executor.workers(), executor.map),
            read=source.read,
            families_to_compute=source.families_to_compute,
            language=source.language,
            step=self.step,
            kind=self.kind,
            run_id=self.run_id,
            work=work,
            receipt="",  # each of the tasks that it is cut into has one
        )
        numbers = count()
        if not grouping:
            return merge_receipts(_receipts(executor, whole, numbers))

        first = merge_receipts(_receipts(executor, replace(whole, spool_by=grouping), numbers))
        self._refuse_changed_input()  # before the longer stage
        log.info("read %s documents; gathering them by %s", f"{first.spooled:,}", grouping.field)
        parts = plan_key_ranges(first.spools, executor.workers())
        gathering = replace(
            whole, parts=parts, read=partial(read_positions, work), gather_by=grouping
        )
        second = merge_receipts(_receipts(executor, gathering, numbers))
        if second.totals.read != first.spooled:
            raise spools_damaged(work)
        return merge_receipts([first, second])

    def _refuse_changed_input(self) -> None:
        """Workers read a file in parts. Parts of two different files would double or drop rows."""
        if changed := changed_files(self.source.files):
            raise StructsumError(
                f"{printable(changed[0].path)} was changed or removed during the run, so nothing "
                "was published; run again once the input is complete"
            )

    def _refuse_empty(self, totals: RunTotals) -> None:
        if totals.written:
            return
        if totals.rejects:
            raise StructsumError(f"no document could be used: {totals.commonest_reject}")
        if self.limits.min_documents != 0:
            reading = self.settings["reading"]
            wanted = wanted_document("labelled_only" in reading, reading.get("where", ()))
            raise StructsumError(f"the input holds no {wanted}; check --input")


def run_once(run: Run, executor: Executor, config: PipelineConfig) -> Manifest:
    """Publish a run, unless the output folder holds its result already."""
    output = os.fspath(config.output)
    refuse_overlap(output, [*as_paths(config.input), *config.references], run.source.files)
    with open_output(absolute(output)) as folder, closing(executor):
        manifest = folder.manifest
        if manifest and manifest.run_id == run.run_id and is_final(folder):
            log.info("%s already holds this run's result", output)
        elif manifest and manifest.run_id != run.run_id and not config.overwrite:
            raise StructsumError(
                f"{output} holds the result of another run; add --overwrite to replace it, "
                "or use another folder"
            )
        else:
            manifest = run.publish(folder, executor)
    log_problems(output)
    return manifest


def is_final(folder: OutputFolder) -> bool:
    """Whether the folder holds a whole result, which a second try could not improve."""
    if not folder.manifest or not folder.is_whole():
        return False
    try:
        report = read_report(folder.path)
    except StorageError:
        raise
    except StructsumError:  # it is damaged
        return False
    if _PASSING_FAULTS & report["rejects"].keys():
        log.info("some of the input could not be read for %s; trying again", folder.path)
        return False
    return report["run_id"] == folder.manifest.run_id


def log_problems(output: str, prefix: str = "") -> None:
    report = read_report(output)
    for warning in report["warnings"][:_MOST_WARNINGS]:
        log.warning("%s%s", prefix, warning)
    if report["rejects"]:
        codes = ", ".join(f"{each['count']:,} {code}" for code, each in report["rejects"].items())
        log.warning("%srejected %s; each is in %s", prefix, codes, path_in(output, REJECTS))


def print_result(manifest: Manifest, output: AnyPath) -> None:
    counts = manifest.counts
    written = f"{counts.written:,} written" + (
        f" as {manifest.groups:,} digests" if manifest.groups else ""
    )
    print(f"{counts.read:,} read, {written}, {counts.rejected:,} rejected")
    for line in score_table(read_report(os.fspath(output))):
        print(line)
    # Other commands take a folder of features whole, whereas people want the summaries' files.
    if "features" in manifest.files:
        print(printable(f"features: {output}"))
    else:
        print(printable(f"summaries: {path_in(output, 'summaries')}"))
    print(printable(f"report: {path_in(output, REPORT_HTML)}"))


def status_of(manifest: Manifest) -> int:
    return PUBLISHED_WITH_PROBLEMS if manifest.damaged_files or manifest.limits_crossed else DONE


def _receipts(executor: Executor, whole: Task, numbers: Iterator[int]) -> Iterator[Receipt]:
    """Cut one stage of the work into the tasks that an executor takes, and run them."""
    cut: list[Sequence[InputPart]] = (
        [whole.parts] if executor.divides_work else [[part] for part in whole.parts]
    )
    tasks = [
        replace(whole, parts=parts, receipt=path_in(whole.work, f"receipt-{next(numbers)}.json"))
        for parts in cut
        if parts
    ]
    with closing(RunProgress(whole.size)) as progress:
        for task in executor.run(tasks, progress.tick):
            receipt = read_receipt(task.receipt)
            progress.finish_task(task.size, receipt.totals.read + receipt.spooled)
            yield receipt


def _shard_names(drafts: Sequence[Draft], run_id: str, folder: OutputFolder) -> dict[str, Draft]:
    """Numbered in the order of the input. A second try overwrites none of the first's shards."""
    in_use = folder.manifest.shards if folder.manifest and folder.is_whole() else []
    taken = {os.path.splitext(name)[0] for name in in_use}
    shards: dict[str, Draft] = {}
    for kind, of_kind in groupby(sorted(drafts), key=lambda draft: draft.kind):
        free = (name for n in count() if (name := f"{kind}/{run_id}-{n:05}") not in taken)
        shards |= {next(free) + os.path.splitext(draft.name)[1]: draft for draft in of_kind}
    return shards
