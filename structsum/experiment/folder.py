"""The output folder of `experiment` or `compare`. It is whole once it has report.json."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from structsum.core.errors import StructsumError
from structsum.experiment.report_types import Heading
from structsum.storage.files import (
    open_file,
    permissions_of,
    read_bytes,
    remove,
    write_bytes,
)
from structsum.storage.folders import names_in
from structsum.storage.lock import FolderLock
from structsum.storage.manifest import MANIFEST, finished_now, path_in
from structsum.storage.output import REPORT_HTML, REPORT_JSON
from structsum.storage.permissions import Permissions
from structsum.version import __version__

FOLDS, SCORES_FILE = "folds.jsonl", "scores.jsonl"
_EXPERIMENT_PAGES = (REPORT_HTML, "report.md", "li-figure-1.png", "li-figure-2.png")

JsonObject = dict[str, Any]


def heading(format_version: int) -> Heading:
    """The first fields of a report.json, for work that has just finished."""
    return {
        "format_version": format_version,
        "generator": f"structsum {__version__}",
        "finished_at": finished_now(),
    }


@contextmanager
def claim_folder(folder: str, kind: str = "an experiment") -> Iterator[None]:
    """Lock a folder that is empty or holds an earlier result of this kind, before any work.

    Args:
        folder: A path or a URL.
        kind: `"an experiment"` or `"a comparison"`.
    """
    with FolderLock(folder):
        names = {name for name in names_in(folder) if not name.startswith(".")}
        if names and _kind_of(folder, names) != kind:
            raise StructsumError(
                f"{folder} holds {min(names)}, and is not {kind}'s folder; "
                "give --output a new or empty one"
            )
        yield


def write_experiment(
    folder: str,
    report: Heading,
    pages: Mapping[str, bytes],
    records: Mapping[str, Iterable[JsonObject]],
) -> None:
    """Write an experiment's files, by name, in place of an earlier one's."""
    kept = _removed(folder, [REPORT_JSON, *_EXPERIMENT_PAGES])
    for name, rows in records.items():
        with open_file(path_in(folder, name), "wb") as file:
            for row in rows:
                file.write(json.dumps(row).encode() + b"\n")
    _write(folder, report, pages, kept)


def write_report(folder: str, report: Heading, pages: Mapping[str, bytes]) -> None:
    """Write the pages, by name, and then report.json."""
    _write(folder, report, pages, _removed(folder, [REPORT_JSON]))


def _removed(folder: str, names: Iterable[str]) -> dict[str, Permissions | None]:
    """Remove some files. Gives their permissions, for the files that will replace them."""
    permissions = {name: permissions_of(path_in(folder, name)) for name in names}
    for name in permissions:
        remove(path_in(folder, name))
    return permissions


def _write(
    folder: str,
    report: Heading,
    pages: Mapping[str, bytes],
    permissions: Mapping[str, Permissions | None],
) -> None:
    files = {**pages, REPORT_JSON: json.dumps(report, indent=1).encode() + b"\n"}
    for name, content in files.items():
        write_bytes(path_in(folder, name), content, permissions.get(name))


def _kind_of(folder: str, names: set[str]) -> str | None:
    """What wrote the folder, going by the file that each command writes first."""
    if FOLDS in names:
        return "an experiment"
    page = read_bytes(path_in(folder, REPORT_HTML)) if REPORT_HTML in names else b""
    is_ours = b'<meta name="generator" content="structsum">' in page
    return "a comparison" if is_ours and MANIFEST not in names else None
