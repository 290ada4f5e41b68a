"""Delta tables. A table's folder also holds dead files, which only its log tells from live ones."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote

import msgspec

from structsum.core.errors import StructsumError
from structsum.core.optional import is_installed
from structsum.core.printable import printable
from structsum.storage.files import (
    StorageError,
    exists,
    is_denial,
    is_folder,
    open_file,
    read_bytes,
)
from structsum.storage.folders import names_in

_LOG = "_delta_log"
_LOG_FILE = re.compile(r"(\d{20})\.(json|checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet)")


def tables_of(names: Mapping[str, str]) -> dict[str, str]:
    """The table's folder, for each file that is in one. `names` has each path's `source` name."""
    is_table = cache(_is_table)
    return {
        path: table
        for path, name in names.items()
        if (table := next(filter(is_table, _folders_above(path, name)), None))
    }


def check_present(table: str, paths: Iterable[str]) -> None:
    """Refuse a table that lacks one of these files of its newest version."""
    if lost := next((path for path in sorted(paths) if not exists(path)), None):
        raise _refusal(table, f"its log names {lost}, which is not there")


def _is_table(folder: str) -> bool:
    try:
        return is_folder(f"{folder}/{_LOG}")
    except StorageError as error:
        if is_denial(error.__cause__):
            return False  # a user may have rights to one object only
        raise


def _folders_above(path: str, source_name: str) -> Iterator[str]:
    """Where a file's table may be: a folder in what the user named, or above its partitions."""
    folder, name = posixpath.split(path)
    if name.endswith(".parquet") or name.startswith("deletion_vector_"):
        yield folder
        levels = source_name.count("/")
        while levels > 0 or "=" in posixpath.basename(folder):
            folder, levels = posixpath.dirname(folder), levels - 1
            yield folder


def live_paths(table: str) -> set[str]:
    """The files of a table's newest version.

    Raises:
        StructsumError: Its log is damaged, or needs more than a choice of files to follow.
    """
    added: dict[str, dict] = {}
    settings: dict = {}
    try:
        for actions in _versions(table):
            for action in actions:
                if action.get("remove"):
                    added.pop(unquote(action["remove"]["path"]), None)
            for action in actions:  # a version may remove a file and add it again
                if action.get("add"):
                    added[unquote(action["add"]["path"])] = action["add"]
                if action.get("metaData"):
                    settings = dict(action["metaData"].get("configuration") or {})
                if action.get("sidecar"):
                    raise _refusal(table, "its checkpoint is of the second version")
    except (ValueError, KeyError, TypeError, AttributeError):  # msgspec's and Arrow's too
        raise _refusal(table, "its log is damaged") from None
    if any(add.get("deletionVector") for add in added.values()):
        raise _refusal(table, "it marks rows as deleted with deletion vectors")
    if settings.get("delta.columnMapping.mode", "none") != "none":
        raise _refusal(table, "it renames columns with column mapping")
    if any(path.startswith("/") or "://" in path for path in added):
        raise _refusal(table, "it is a shallow clone, whose files lie elsewhere")
    return {f"{table}/{path}" for path in added}


def _versions(table: str) -> Iterator[list[dict[str, Any]]]:
    """The actions of the last whole checkpoint, and then those of each later commit."""
    commits: dict[int, str] = {}
    checkpoints: dict[tuple[int, int], list[str]] = {}  # by version and number of parts
    for name in filter(None, map(_LOG_FILE.fullmatch, names_in(f"{table}/{_LOG}"))):
        path = f"{table}/{_LOG}/{name[0]}"
        if name[2] == "json":
            commits[int(name[1])] = path
        else:
            checkpoints.setdefault((int(name[1]), int(name[3] or 1)), []).append(path)
    whole = [key for key, parts in checkpoints.items() if len(parts) == key[1]]
    first = max(whole)[0] + 1 if whole else 0
    if whole:
        yield [action for part in checkpoints[max(whole)] for action in _checkpoint(part)]
    for version in range(first, max(commits, default=0) + 1):
        if version not in commits:
            raise _refusal(table, f"version {version} is missing from its log")
        yield msgspec.json.Decoder().decode_lines(read_bytes(commits[version]))


def _checkpoint(path: str) -> list[dict[str, Any]]:
    if not is_installed("pyarrow"):  # as in structsum-lite
        from arro3.io import read_parquet

        batches = read_parquet(read_bytes(path))
        return [action for batch in batches for action in batch.to_struct_array().to_pylist()]
    import pyarrow.parquet as pq

    columns = ["add.path", "add.deletionVector", "metaData.configuration", "sidecar.path"]
    with open_file(path) as file:
        return pq.ParquetFile(file).read(columns, use_threads=False).to_pylist()


def _refusal(table: str, cause: str) -> StructsumError:
    return StructsumError(
        printable(f"cannot read the Delta table {table}: {cause}; export it as plain Parquet")
    )
