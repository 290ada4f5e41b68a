"""Which files the user's paths name: files, folders and globs, on a disk or in a store."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import IO, Any

from structsum.core.errors import UsageError
from structsum.core.printable import printable
from structsum.storage import delta
from structsum.storage.files import (
    AnyPath,
    StorageError,
    details_of,
    is_gone_or_forbidden,
    is_local,
    is_url,
    locate,
    open_raw,
    readable,
    storage_errors,
)
from structsum.storage.folders import real_path
from structsum.storage.names import is_hidden, is_passed_over, without_excluded
from structsum.storage.tables import delta_tables_of

_WILDCARD = re.compile(r"[*?[]")
_TIME_KEYS = ("mtime", "LastModified", "last_modified", "updated", "created")  # it differs by store
_REVISION_KEYS = ("ctime_ns", "ETag", "generation", "etag")
_MOST_ASKED_SINGLY = 100  # files of one folder in a store; for more, listing the folder is quicker


@dataclass(frozen=True)
class InputFile:
    path: str  # absolute, or a URL
    size: int
    modified: str  # ISO 8601, in UTC
    name: str  # the path below the folder that was asked for, as `source` shows it
    revision: str = ""  # differs once the file is rewritten, even with its size and time kept
    partition: delta.Partition = ()  # what a Delta table's log says of its rows

    def open(self, ahead_to: int = 0) -> AbstractContextManager[IO[bytes]]:
        """Its bytes as they are stored, as `open_raw` gives them."""
        return open_raw(self.path, ahead_to)

    def is_gone_or_forbidden(self) -> bool:
        return is_gone_or_forbidden(self.path)


def as_paths(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    """One path or several, as a list."""
    several = [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)
    for path in several:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(
                f"a path must be a string, not {type(path).__name__}; `read` also takes one "
                "binary file object, such as io.BytesIO(content)"
            )
    return [os.fspath(path) for path in several]


def list_files(
    paths: AnyPath | Iterable[AnyPath],
    *,
    date: str | None = None,
    missing_ok: bool = False,
    exclude: Sequence[str] = (),
) -> list[InputFile]:
    """The files that some files, folders and globs name, sorted within each path.

    Each comes once, however many paths and links lead to it, and has a name of its own. Of a Delta
    table's files, only those of its newest version come.

    Args:
        paths: One path, or several.
        date: What fills in `{date}`.
        missing_ok: Whether a path may name no file.
        exclude: The globs of `--exclude`.
    """
    paths = as_paths(paths)
    live: dict[str, dict[str, delta.Partition]] = {}  # by table, then by path
    # A commit's files are written before its log entry. So only a listing that follows the reading
    # of the log is sure to hold them, and the first listing serves just to find the tables.
    while True:
        files, tables = _in_tables(_all_files(paths, date, missing_ok, exclude))
        if not (unread := set(tables.values()) - live.keys()):
            break
        live |= {table: delta.live_files(table) for table in sorted(unread)}
    for table, wanted in live.items():
        delta.check_present(table, wanted.keys() - tables.keys())
        if wanted and wanted.keys().isdisjoint(tables) and not missing_ok:
            raise StorageError(
                printable(
                    f"the input names only files that the Delta table {table} does not hold now; "
                    "give the table's folder, or move them out of it"
                )
            )
    partitions = {path: each for of_table in live.values() for path, each in of_table.items()}
    return [
        replace(file, partition=partitions[file.path]) if file.path in tables else file
        for file in files
        if file.path not in tables or file.path in partitions
    ]


def _in_tables(files: list[InputFile]) -> tuple[list[InputFile], dict[str, str]]:
    """The files, and the Delta table of each that has one, by path.

    A file that is reached by a link into a table gets the path that the table knows it by.
    """
    tables = delta_tables_of(file.path for file in files)
    real_folder, real = cache(real_path), {}
    for file in files:
        folder, name = posixpath.split(file.path)
        if file.path not in tables and not is_url(folder) and real_folder(folder) != folder:
            real[file.path] = posixpath.join(real_folder(folder), name)
    linked = delta_tables_of(real.values())
    moved = [replace(x, path=real[x.path]) if real.get(x.path) in linked else x for x in files]
    return moved, tables | linked


def _all_files(
    paths: Sequence[str], date: str | None, missing_ok: bool, exclude: Sequence[str]
) -> list[InputFile]:
    files: dict[str, InputFile] = {}  # by real path
    for path in paths:
        with storage_errors("list", path):
            found = _list(path, date)
        if not found and not missing_ok:
            shown = path.replace("{date}", date or "{date}")
            raise StorageError(printable(f"no file found at {shown}; check the path"))
        for real, file in without_excluded(found, exclude, lambda x: (x[1].path, x[1].name)):
            # A link such as `latest` moves on, so the file goes by its own path where it can.
            if real not in files or _is_link(files[real], real) > _is_link(file, real):
                files[real] = file
    if paths and not files and not missing_ok:
        raise StorageError("--exclude leaves no file to read; narrow it")
    return _named_apart(list(files.values()))


def changed_files(files: Sequence[InputFile]) -> list[InputFile]:
    """Those that were rewritten, replaced or removed since they were listed."""
    by_folder = defaultdict(list)
    for file in files:
        by_folder[posixpath.dirname(file.path)].append(file)
    changed = []
    for folder, some in by_folder.items():
        with storage_errors("list", folder):
            for file, now in zip(some, _details_now(folder, some), strict=True):
                if not now or (now["size"], _revision(now)) != (file.size, file.revision):
                    changed.append(file)
    return changed


def would_list(path: str, file: str) -> bool:
    """Whether a file, folder or glob would name a file that may not exist yet."""
    from fsspec.utils import glob_translate

    (store, top), (its_store, inner), pattern = locate(path), locate(file), ""
    with storage_errors("list", path):
        if _WILDCARD.search(top) and not details_of(store, top):
            start = _WILDCARD.split(top)[0].rfind("/") + 1
            top, pattern = top[:start], top[start:].rstrip("/")
    if is_local(store):
        top, inner = real_path(top), real_path(inner)
    top = top.rstrip("/") + "/"
    if store.protocol != its_store.protocol or not inner.startswith(top):
        return False
    steps = inner.removeprefix(top).split("/")
    # The pattern may match the file itself, or any folder above it.
    cuts = (("/".join(steps[:n]), "/".join(steps[n:])) for n in range(len(steps) + 1))
    return any(
        re.match(glob_translate(pattern), match)
        and (is_hidden(pattern) or not is_hidden(match))
        and not is_hidden(below)
        for match, below in cuts
    )


def _is_link(file: InputFile, real: str) -> bool:
    return file.path != real and not readable(real).endswith(f"/{file.name}")


def _named_apart(files: list[InputFile]) -> list[InputFile]:
    """Where files share a name, add to each the folders above it until they differ."""
    while True:
        counts = Counter(file.name for file in files)
        renamed = [_with_folder(file) if counts[file.name] > 1 else file for file in files]
        if renamed == files:
            return files
        files = renamed


def _with_folder(file: InputFile) -> InputFile:
    steps = readable(file.path).split("/")
    return replace(file, name="/".join(steps[-(file.name.count("/") + 2) :]))


def _details_now(folder: str, files: Sequence[InputFile]) -> list[dict | None]:
    store, inner = locate(folder)
    if is_local(store):
        return [_local_details(file.path) if os.path.lexists(file.path) else None for file in files]
    paths = [locate(file.path)[1] for file in files]
    if len(paths) <= _MOST_ASKED_SINGLY:
        return [details_of(store, path) for path in paths]
    listed = store.find(inner, maxdepth=1, detail=True)
    return [listed.get(path) for path in paths]


def _list(path: str, date: str | None) -> list[tuple[str, InputFile]]:
    """The files that one path names, each after its real path."""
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
    files = {inner: _input_file(store, inner, found[inner], inner[start:]) for inner in found}
    return [(found[inner].get("real", files[inner].path), files[inner]) for inner in sorted(found)]


def _matches(store: Any, pattern: str, start: int) -> Iterator[tuple[str, dict]]:
    wants_hidden = is_hidden(pattern[start:])
    for match, details in store.glob(pattern, detail=True).items():
        if wants_hidden or not is_passed_over(match[start:]):
            yield from _files_at(store, match, details)


def _files_at(store: Any, path: str, details: dict) -> Iterator[tuple[str, dict]]:
    """The file itself, or those in the folder that are not hidden."""
    if is_local(store):
        yield from _local_files(path, real_path(path), above=())
    elif details["type"] != "directory":
        yield path, details
    else:
        for inner, found in store.find(path, detail=True).items():
            is_folder_marker = inner.endswith("/") or found["type"] == "directory"
            if not is_folder_marker and not is_passed_over(inner[len(path) :]):
                yield inner, found


def _local_files(path: str, real: str, above: tuple[str, ...]) -> Iterator[tuple[str, dict]]:
    # fsspec's own walk passes over linked and unreadable folders without a word.
    if os.path.isdir(path):
        if real not in above:
            for entry in list(os.scandir(path)):
                if not is_passed_over(entry.name):
                    inner = posixpath.join(real, entry.name)
                    inner = real_path(inner) if entry.is_symlink() else inner
                    yield from _local_files(posixpath.join(path, entry.name), inner, (*above, real))
    elif os.path.isfile(path) or not os.path.exists(path):  # a broken link fails when it is read
        yield path, _local_details(path) | {"real": real}
    elif not above:
        raise OSError("it is a pipe or a device; save the input to a file")


def _local_details(path: str) -> dict:
    status = os.stat(path, follow_symlinks=os.path.exists(path))
    return {"size": status.st_size, "mtime": status.st_mtime, "ctime_ns": status.st_ctime_ns}


def _revision(details: dict) -> str:
    """A store may spell a tag or a time more fully in a listing than when asked for one file."""
    tag = next((details[key] for key in _REVISION_KEYS if details.get(key)), None)
    return str(tag).strip('"') if tag else _modified(details)[: len("2026-12-24T00:00:00")]


def _modified(details: dict) -> str:
    time = next((details[key] for key in _TIME_KEYS if key in details), "")
    if isinstance(time, int | float):
        time = datetime.fromtimestamp(time, UTC)
    return time.astimezone(UTC).isoformat() if isinstance(time, datetime) else time


def _input_file(store: Any, path: str, details: dict, name: str) -> InputFile:
    return InputFile(
        path=path if is_local(store) else store.unstrip_protocol(path),
        size=details["size"],
        modified=_modified(details),
        name=readable(name),
        revision=_revision(details),
    )
