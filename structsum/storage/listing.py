"""Which files the user's paths name: files, folders and globs, on a disk or in a store."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from structsum.core.errors import UsageError
from structsum.core.printable import printable
from structsum.storage import delta
from structsum.storage.files import (
    AnyPath,
    StorageError,
    details_of,
    is_local,
    is_url,
    locate,
    readable,
    storage_errors,
)
from structsum.storage.folders import real_path
from structsum.storage.input_file import InputFile, local_details, revision_of
from structsum.storage.names import is_hidden, without_excluded
from structsum.storage.tables import delta_tables_of
from structsum.storage.walking import WILDCARD, files_named_by

_MOST_ASKED_SINGLY = 100  # files of one folder in a store; for more, listing the folder is quicker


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
            found = files_named_by(path, date)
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
                if not now or (now["size"], revision_of(now)) != (file.size, file.revision):
                    changed.append(file)
    return changed


def would_list(path: str, file: str) -> bool:
    """Whether a file, folder or glob would name a file that may not exist yet."""
    from fsspec.utils import glob_translate

    (store, top), (its_store, inner), pattern = locate(path), locate(file), ""
    with storage_errors("list", path):
        if WILDCARD.search(top) and not details_of(store, top):
            start = WILDCARD.split(top)[0].rfind("/") + 1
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
        return [local_details(file.path) if os.path.lexists(file.path) else None for file in files]
    paths = [locate(file.path)[1] for file in files]
    if len(paths) <= _MOST_ASKED_SINGLY:
        return [details_of(store, path) for path in paths]
    listed = store.find(inner, maxdepth=1, detail=True)
    return [listed.get(path) for path in paths]
