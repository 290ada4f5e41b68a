"""A published run: whether it is final, and how a command tells of it."""

import logging
from typing import NamedTuple

from pipelines.tasks import REJECTS
from structsum.cli.command import DONE, PUBLISHED_WITH_PROBLEMS
from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.reports.run import score_table
from structsum.runs.report import Report, read_report
from structsum.storage.files import AnyPath, StorageError
from structsum.storage.manifest import Manifest, path_in
from structsum.storage.output import REPORT_HTML, OutputFolder

_MOST_WARNINGS = 20
_PASSING_FAULTS = {"unreadable_file", "parser_timeout"}  # of the moment, and not of the file

log = logging.getLogger(__name__)


class Result(NamedTuple):
    manifest: Manifest
    report: Report


def final_result(folder: OutputFolder) -> Result | None:
    """What the folder holds, if that is whole and a second try could not improve it."""
    if not folder.manifest or not folder.is_whole():
        return None
    try:
        report = read_report(folder.path)
    except StorageError:
        raise
    except StructsumError:  # it is damaged
        return None
    if _PASSING_FAULTS & report.rejects.keys():
        log.info("some of the input could not be read for %s; trying again", folder.path)
        return None
    return Result(folder.manifest, report) if report.run_id == folder.manifest.run_id else None


def log_problems(report: Report, output: AnyPath, prefix: str = "") -> None:
    for warning in report.warnings[:_MOST_WARNINGS]:
        log.warning("%s%s", prefix, warning)
    if report.rejects:
        codes = ", ".join(f"{each.count:,} {code}" for code, each in report.rejects.items())
        log.warning("%srejected %s; each is in %s", prefix, codes, path_in(output, REJECTS))


def print_result(result: Result, output: AnyPath) -> None:
    manifest, counts = result.manifest, result.manifest.counts
    written = f"{counts.written:,} written" + (
        f" as {manifest.groups:,} digests" if manifest.groups else ""
    )
    print(f"{counts.read:,} read, {written}, {counts.rejected:,} rejected")
    for line in score_table(result.report):
        print(line)
    # Other commands take a folder of features whole, whereas people want the summaries' files.
    if "features" in manifest.files:
        print(printable(f"features: {output}"))
    else:
        print(printable(f"summaries: {path_in(output, 'summaries')}"))
    print(printable(f"report: {path_in(output, REPORT_HTML)}"))


def status_of(manifest: Manifest) -> int:
    return PUBLISHED_WITH_PROBLEMS if manifest.damaged_files or manifest.limits_crossed else DONE
