"""Which files the user's paths name: files, folders and globs, on a disk or in a store."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from structsum.core.printable import printable
from structsum.storage.files import (
    AnyPath,
    StorageError,
    details_of,
    is_local,
    locate,
    readable,
    storage_errors,
)

_WILDCARD = re.compile(r"[*?[]")
_HIDDEN = re.compile(r"(^|/)[_.]")
_TIME_KEYS = ("mtime", "LastModified", "last_modified", "updated", "created")  # it differs by store


@dataclass(frozen=True)
class InputFile:
    path: str  # absolute, or a URL
    size: int
    modified: str  # ISO 8601, in UTC
    name: str  # the path below the folder that was asked for, as `source` shows it


def as_paths(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    """One path or several, as a list."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in several]


def list_files(
    paths: AnyPath | Iterable[AnyPath], *, date: str | None = None, missing_ok: bool = False
) -> list[InputFile]:
    """The files that some files, folders and globs name, each once, sorted within each path.

    `date` fills in `{date}`. A path that names no file is an error, unless `missing_ok`.
    """
    files: dict[str, InputFile] = {}
    for path in as_paths(paths):
        with storage_errors("list", path):
            found = _list(path, date)
        if not found and not missing_ok:
            shown = path.replace("{date}", date or "{date}")
            raise StorageError(printable(f"no file found at {shown}; check the path"))
        for file in found:
            files.setdefault(file.path, file)
    return list(files.values())


def _list(path: str, date: str | None) -> list[InputFile]:
    if not path:  # an unset shell variable must not mean the current folder
        return []
    store, template = locate(path)
    pattern = template.replace("{date}", date or "{date}").rstrip("/") or "/"
    # A path that exists is taken as it is, so that `a[1].txt` is no glob.
    if details := details_of(store, pattern):
        found = dict(_files_at(store, pattern, details))
        fixed = pattern + "/" if details["type"] == "directory" else pattern
    elif _WILDCARD.search(pattern):
        fixed = _WILDCARD.split(pattern)[0]
        found = dict(_matches(store, pattern, start=fixed.rfind("/") + 1))
    else:
        return []
    if date:
        fixed = min(fixed, template.split("{date}")[0] if "{date}" in template else fixed, key=len)
    start = fixed.rfind("/") + 1
    return [_input_file(store, inner, found[inner], inner[start:]) for inner in sorted(found)]


def _matches(store: Any, pattern: str, start: int) -> Iterator[tuple[str, dict]]:
    wants_hidden = _HIDDEN.search(pattern[start:])
    for match, details in store.glob(pattern, detail=True).items():
        if wants_hidden or not _HIDDEN.search(match[start:]):
            yield from _files_at(store, match, details)


def _files_at(store: Any, path: str, details: dict) -> Iterator[tuple[str, dict]]:
    """The file itself, or those in the folder whose names start with neither `_` nor `.`."""
    if is_local(store):
        yield from _local_files(path, above=())
    elif details["type"] != "directory":
        yield path, details
    else:
        for inner, found in store.find(path, detail=True).items():
            is_folder_marker = inner.endswith("/") or found["type"] == "directory"
            if not is_folder_marker and not _HIDDEN.search(inner[len(path) :]):
                yield inner, found


def _local_files(path: str, above: tuple[str, ...]) -> Iterator[tuple[str, dict]]:
    # fsspec's own walk passes over linked and unreadable folders without a word.
    if os.path.isdir(path):
        real = os.path.realpath(path)
        if real not in above:
            for name in os.listdir(path):
                if not _HIDDEN.match(name):
                    yield from _local_files(os.path.join(path, name), (*above, real))
    elif os.path.isfile(path) or not os.path.exists(path):  # a broken link fails when it is read
        status = os.stat(path, follow_symlinks=os.path.exists(path))
        yield path, {"size": status.st_size, "mtime": status.st_mtime}
    elif not above:
        raise OSError("it is a pipe or a device; save the input to a file")


def _input_file(store: Any, path: str, details: dict, name: str) -> InputFile:
    time = next((details[key] for key in _TIME_KEYS if key in details), "")
    if isinstance(time, int | float):
        time = datetime.fromtimestamp(time, UTC)
    return InputFile(
        path=path if is_local(store) else store.unstrip_protocol(path),
        size=details["size"],
        modified=time.astimezone(UTC).isoformat() if isinstance(time, datetime) else time,
        name=readable(name),
    )
