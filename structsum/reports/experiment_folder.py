"""An experiment's output folder. `report.json` is written last, and says that the rest is whole."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from structsum.core.errors import StructsumError
from structsum.experiment.plan import Plan
from structsum.experiment.results import (
    FoldResults,
    JsonObject,
    build_report,
    fold_records,
    summary_records,
)
from structsum.reports.experiment import report_files
from structsum.storage.files import open_file, remove, write_bytes
from structsum.storage.folders import names_in
from structsum.storage.lock import FolderLock
from structsum.storage.manifest import path_in

_FOLDS, _SCORES, _REPORT = "folds.jsonl", "scores.jsonl", "report.json"
_PAGES = ("report.html", "report.md", "li-figure-1.png", "li-figure-2.png")


@contextmanager
def claim_folder(folder: str) -> Iterator[None]:
    """Lock a folder that is empty or holds an earlier experiment, before any time is spent."""
    with FolderLock(folder):
        names = {name for name in names_in(folder) if not name.startswith(".")}
        if names and _FOLDS not in names:
            raise StructsumError(
                f"{folder} holds {min(names)}, and is not an experiment's folder; "
                "give --output a new or empty one"
            )
        yield


def write_experiment(folder: str, plan: Plan, outcomes: FoldResults) -> None:
    """Write every file, in place of an earlier experiment's."""
    report = build_report(plan, outcomes)
    pages = report_files(report)
    for name in (_REPORT, *_PAGES):
        remove(path_in(folder, name))
    _write_lines(path_in(folder, _FOLDS), fold_records(plan.prepared))
    _write_lines(path_in(folder, _SCORES), summary_records(plan.prepared, outcomes))
    for name, content in pages.items():
        write_bytes(path_in(folder, name), content)
    write_bytes(path_in(folder, _REPORT), json.dumps(report, indent=1).encode() + b"\n")


def _write_lines(path: str, records: Iterable[JsonObject]) -> None:
    with open_file(path, "wb") as file:
        for record in records:
            file.write(json.dumps(record).encode() + b"\n")
