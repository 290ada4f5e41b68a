"""Delta tables. A table's folder also holds dead files, which only its log tells from live ones."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

import msgspec

from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.storage.files import StorageError, exists, is_folder, open_file, read_bytes
from structsum.storage.listing import InputFile, list_files

_LOG = "_delta_log"
_LOG_FILE = re.compile(r"(\d{20})\.(json|checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet)")


def live_files(files: Sequence[InputFile]) -> list[InputFile]:
    """The files, without those of a Delta table that are not in its newest version.

    Raises:
        StructsumError: A table's log is damaged, or needs more than a choice of files to follow.
    """
    is_table = cache(_is_table)
    tables = {file: next(filter(is_table, _folders_above(file)), None) for file in files}
    live = {table: _live_paths(table) for table in set(tables.values()) if table}
    listed = {file.path for file in files}
    for table, paths in live.items():
        if lost := next((path for path in sorted(paths - listed) if not exists(path)), None):
            raise _refusal(table, f"its log names {lost}, which is not there")
    return [file for file, table in tables.items() if not table or file.path in live[table]]


def _is_table(folder: str) -> bool:
    try:
        return is_folder(f"{folder}/{_LOG}")
    except StorageError as error:
        if isinstance(
            error.__cause__, PermissionError
        ):  # a user may have rights to one object only
            return False
        raise


def _folders_above(file: InputFile) -> Iterator[str]:
    """Where a file's table may be: a folder in what the user named, or above its partitions."""
    folder, name = posixpath.split(file.path)
    if name.endswith(".parquet") or name.startswith("deletion_vector_"):
        yield folder
        levels = file.name.count("/")
        while levels > 0 or "=" in posixpath.basename(folder):
            folder, levels = posixpath.dirname(folder), levels - 1
            yield folder


def _live_paths(table: str) -> set[str]:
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
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
    ):  # msgspec's and Arrow's are among them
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
    for file in list_files(f"{table}/{_LOG}", missing_ok=True):
        if name := _LOG_FILE.fullmatch(file.name):
            if name[2] == "json":
                commits[int(name[1])] = file.path
            else:
                checkpoints.setdefault((int(name[1]), int(name[3] or 1)), []).append(file.path)
    whole = [key for key, parts in checkpoints.items() if len(parts) == key[1]]
    first = max(whole)[0] + 1 if whole else 0
    if whole:
        yield [action for part in checkpoints[max(whole)] for action in _checkpoint(part)]
    for version in range(first, max(commits, default=0) + 1):
        if version not in commits:
            raise _refusal(table, f"version {version} is missing from its log")
        yield msgspec.json.Decoder().decode_lines(read_bytes(commits[version]))


def _checkpoint(path: str) -> list[dict[str, Any]]:
    import pyarrow.parquet as pq

    columns = ["add.path", "add.deletionVector", "metaData.configuration", "sidecar.path"]
    with open_file(path) as file:
        return pq.ParquetFile(file).read(columns, use_threads=False).to_pylist()


def _refusal(table: str, cause: str) -> StructsumError:
    return StructsumError(
        printable(f"cannot read the Delta table {table}: {cause}; export it as plain Parquet")
    )
