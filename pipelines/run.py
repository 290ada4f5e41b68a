"""What featurize and predict share: from a source, through one step, to a published folder."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, partial
from itertools import count, groupby

from pipelines.config import PipelineConfig
from pipelines.executors.base import Executor
from pipelines.results import Result, final_result, log_problems
from pipelines.sources import InputPart, Source
from pipelines.spools import plan_key_ranges, read_positions, spools_damaged
from pipelines.tasks import REJECTS, Draft, Receipt, Step, Task, merge_receipts, read_receipt
from structsum.cli.progress import Progress
from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.corpus.conditions import PassedOver
from structsum.corpus.reading import wanted_document
from structsum.reports.run import report_files
from structsum.runs.limits import Nights
from structsum.runs.report import build_report
from structsum.runs.settings import PredictSettings, RunSettings
from structsum.runs.totals import RunTotals
from structsum.storage.files import StorageError, absolute
from structsum.storage.listing import as_paths, changed_files
from structsum.storage.manifest import (
    Input,
    Manifest,
    finished_now,
    inputs_of,
    path_in,
    run_id_of,
)
from structsum.storage.output import OutputFolder, open_output, refuse_overlap

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """All that decides what an output folder will hold. Where it is executed is no part of that."""

    source: Source
    step: Step
    kind: str  # of the shards that the step's rows go to
    settings: RunSettings
    model_name: str | None = None  # for the report; the settings know a model by its id alone

    @cached_property
    def inputs(self) -> list[Input]:
        return inputs_of(self.source.files)

    @cached_property
    def run_id(self) -> str:
        return run_id_of(self.inputs, self.settings.to_dict())

    def has_inputs_of(self, manifest: Manifest) -> bool:
        """Whether none of a finished run's files was rewritten since, and none came or went."""
        if any(each.revision for each in manifest.inputs):
            return set(self.inputs) == set(manifest.inputs)
        # A stored manifest may have no revisions. Its time is cut to whole seconds.
        finished = datetime.fromisoformat(manifest.finished_at) + timedelta(seconds=1)
        if any(file.was_touched_after(finished) for file in self.source.files):
            return False
        return set(_without_revisions(self.inputs)) == set(manifest.inputs)

    def repeats(self, manifest: Manifest) -> bool:
        """Whether it is the same run, but for files that were touched and kept size and time."""
        if _without_revisions(self.inputs) != _without_revisions(manifest.inputs):
            return False
        return manifest.run_id == run_id_of(manifest.inputs, self.settings.to_dict())

    def publish(
        self,
        folder: OutputFolder,
        executor: Executor,
        previous_nights: Nights = (),
        date: str | None = None,
        missing_inputs: Sequence[str] = (),
    ) -> Result:
        """Execute the run, and replace whatever the folder holds by its result."""
        folder.refuse_links([self.kind, REJECTS])
        try:
            receipt = self._execute(executor, folder.work)
        except BaseException as error:
            executor.close()  # end the workers before the folder is cleared
            if isinstance(error, StructsumError):
                with suppress(StorageError):
                    self._refuse_changed_input()  # which may be what a worker stumbled on
            raise
        self._refuse_changed_input()
        settings = self.settings
        totals = RunTotals(rejects=self.source.earlier_damage) + receipt.totals
        if settings.reading.where:
            log.info("%s", PassedOver(totals.rejects.passed_over))
        self._refuse_empty(totals)
        checks = settings.limits.check(totals, previous_nights, missing_inputs)
        shards = _shard_names(receipt.drafts, self.run_id, folder)
        makes_digests = isinstance(settings, PredictSettings) and settings.group_by
        manifest = Manifest(
            run_id=self.run_id,
            finished_at=finished_now(),
            settings=settings.to_dict(),
            limits_crossed=[check.name for check in checks if check.crossed],
            damaged_files=totals.rejects.damaged_files,
            inputs=self.inputs,
            counts=totals.counts,
            groups=totals.digests if makes_digests else None,
            files={
                kind: [name for name, draft in shards.items() if draft.kind == kind]
                for kind in (self.kind, REJECTS)
            },
            sizes={name: draft.size for name, draft in shards.items()},
        )
        report = build_report(
            manifest,
            settings,
            totals,
            checks,
            previous_nights,
            model_name=self.model_name,
            date=date,
            missing_inputs=missing_inputs,
        )
        drafts = {name: path_in(folder.work, draft.name) for name, draft in shards.items()}
        folder.publish(manifest, drafts, report_files(report, totals.samples))
        return Result(manifest, report)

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
        if totals.rejects.count:
            raise StructsumError(f"no document could be used: {totals.rejects.commonest}")
        if self.settings.limits.min_documents != 0:
            reading = self.settings.reading
            wanted = wanted_document(reading.labelled_only, reading.where)
            raise StructsumError(f"the input holds no {wanted}; check --input")


def run_once(run: Run, executor: Executor, config: PipelineConfig) -> Result:
    """Publish a run. Without `overwrite`, a folder keeps another's result, and this one's own."""
    output = os.fspath(config.output)
    refuse_overlap(output, [*as_paths(config.input), *config.references], run.source.files)
    with open_output(absolute(output)) as folder, closing(executor):
        result = None
        if folder.manifest and not config.overwrite:
            if not run.repeats(folder.manifest):
                raise StructsumError(
                    f"{output} holds the result of another run; add --overwrite to replace it, "
                    "or use another folder"
                )
            result = final_result(folder) if run.has_inputs_of(folder.manifest) else None
        if result:
            log.info("%s already holds this run's result", output)
        else:
            result = run.publish(folder, executor)
    log_problems(result.report, output)
    return result


def _without_revisions(inputs: Sequence[Input]) -> list[Input]:
    return [Input(each.path, each.size, each.modified) for each in inputs]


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
    reported = finished = finished_size = 0

    def tick(documents: int) -> None:
        """Local workers report documents as they go. The others' come with their receipts."""
        nonlocal reported
        reported += documents
        expected = finished * whole.size / finished_size if finished_size else None
        progress.show(max(reported, finished), expected)

    with closing(Progress("documents", rewrite=True)) as progress:
        for task in executor.run(tasks, tick):
            receipt = read_receipt(task.receipt)
            finished += receipt.totals.read + receipt.spooled
            finished_size += task.size
            tick(0)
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
