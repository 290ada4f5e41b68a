"""Folders that keep dead files beside live ones. A Delta table is read; the others are refused."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from structsum.core.errors import StructsumError
from structsum.core.printable import printable
from structsum.storage.files import StorageError, is_denial, is_folder
from structsum.storage.folders import names_in
from structsum.storage.names import is_hidden


class Layout(NamedTuple):
    """A kind of table, and how it is recognized."""

    name: str
    mark: str  # the folder, at the table's top, that tells which files are live
    data: re.Pattern[str]  # what is in the path of a file that may be the table's


DELTA = Layout("a Delta table", "_delta_log", re.compile(r"\.parquet$|/deletion_vector_[^/]*$"))
_ICEBERG = Layout(
    "an Iceberg table", "metadata", re.compile(r"\.(parquet|orc|avro)$|\.metadata\.json(\.gz)?$")
)
_LAYOUTS = (
    DELTA,
    _ICEBERG,
    Layout("a Hudi table", ".hoodie", re.compile(r"\.(parquet|orc|hfile)$")),
    Layout(
        "the output of a Spark stream", "_spark_metadata", re.compile(r"\.parquet$|/part-[^/]*$")
    ),
)
# Anyone may call a folder `metadata`, so Iceberg's is known by what it holds.
_ICEBERG_VERSION = re.compile(r"(v\d+|\d+-[0-9a-f-]+)(\.gz)?\.metadata\.json(\.gz)?")
_QUESTIONS_AT_ONCE = 16  # a table may have thousands of partitions, and a store answers slowly


def delta_tables_of(paths: Iterable[str]) -> dict[str, str]:
    """The table's folder, for each file that is in a Delta table, however far above that is.

    Raises:
        StructsumError: A file is in a table of another kind.
    """
    candidates = {path: list(_candidates(path)) for path in paths}
    asked = list({each for of_path in candidates.values() for each in of_path})
    with ThreadPoolExecutor(_QUESTIONS_AT_ONCE) as pool:
        found = {
            each for each, is_so in zip(asked, pool.map(_is_table, asked), strict=True) if is_so
        }
    tables = {}
    for path, of_path in candidates.items():
        for folder, layout in filter(found.__contains__, of_path):
            if layout is DELTA:
                tables[path] = folder
            elif (folder, DELTA) not in found:  # Delta can keep another's log beside its own
                raise StructsumError(
                    printable(
                        f"cannot read {folder}: it is {layout.name}, whose files hold deleted and "
                        "repeated rows too; export it as plain Parquet"
                    )
                )
            break
    return tables


def layout_among(names: Iterable[str]) -> Layout | None:
    """The kind of table that an archive with these files holds, if any."""
    marked = {layout.mark: layout for layout in _LAYOUTS}
    for *folders, name in (each.split("/") for each in names):
        for layout in filter(None, map(marked.get, folders)):
            if layout is not _ICEBERG or _ICEBERG_VERSION.fullmatch(name):
                return layout
    return None


def _candidates(path: str) -> Iterator[tuple[str, Layout]]:
    """Each folder that may be the top of a file's table, the nearest first."""
    layouts = [layout for layout in _LAYOUTS if layout.data.search(path)]
    folder, below = posixpath.split(path)
    # The climb ends at the root or the bucket, and at a folder that a table would pass over.
    while layouts and below and not folder.endswith(":") and not is_hidden(below):
        for layout in layouts:
            if layout is not _ICEBERG or below in ("data", "metadata"):
                yield folder, layout
        folder, below = posixpath.split(folder)


def _is_table(candidate: tuple[str, Layout]) -> bool:
    folder, layout = candidate
    mark = posixpath.join(folder, layout.mark)
    try:
        return is_folder(mark) and (
            layout is not _ICEBERG or any(map(_ICEBERG_VERSION.fullmatch, names_in(mark)))
        )
    except StorageError as error:
        if is_denial(error.__cause__):
            return False  # a user may have rights to one object only
        raise
