"""A Delta table's log, which tells its live files from the dead ones, and their partitions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

import msgspec

from structsum.core.errors import StructsumError
from structsum.core.optional import require
from structsum.core.printable import printable
from structsum.storage.files import exists, open_raw, read_bytes
from structsum.storage.folders import names_in
from structsum.storage.tables import DELTA

Action = dict[str, Any]
Partition = tuple[tuple[str, str | None], ...]  # each column's name and value

_COMMIT = re.compile(r"(\d{20})\.json")
_CHECKPOINT = re.compile(
    r"(?P<version>\d{20})\.checkpoint"
    r"(\.\d{10}\.(?P<parts>\d{10})|\.(?P<uuid>[0-9a-fA-F-]{36}))?\.(parquet|json)"
)
_ABSOLUTE = re.compile(r"/|[a-z][a-z0-9+.-]*:/")
_NEWEST_READER = 3
# The protocol has a reader refuse any feature that it does not know. A table that only allows the
# first two is read, and one that uses them is refused. The others change no value that we read.
_KNOWN_FEATURES = {
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "typeWidening-preview",
    "v2Checkpoint",
    "vacuumProtocolCheck",
}
_VARIANT_FEATURES = {"variantType", "variantType-preview"}  # harmless while no column has the type
_CHECKPOINT_COLUMNS = [
    *(f"add.{name}" for name in ("path", "partitionValues", "deletionVector")),
    *(f"metaData.{name}" for name in ("configuration", "schemaString")),
    "protocol",
    "sidecar.path",
]


def live_files(table: str) -> dict[str, Partition]:
    """The files of a table's newest version, with their partitions. Folders' names may be random.

    Raises:
        StructsumError: Its log is damaged, or needs more than a choice of files to follow.
    """
    require("a Delta table", "pyarrow")
    added: dict[str, Action] = {}
    newest: dict[str, Action] = {}
    try:
        for actions in _versions(table):
            for action in actions:
                if action.get("remove"):
                    added.pop(unquote(action["remove"]["path"]), None)
            for action in actions:  # a version may remove a file and add it again
                if action.get("add"):
                    added[unquote(action["add"]["path"])] = action["add"]
                newest |= {
                    kind: action[kind] for kind in ("protocol", "metaData") if action.get(kind)
                }
        if obstacle := _obstacle(newest["protocol"], newest["metaData"], added):
            raise _refusal(table, obstacle)
        return {f"{table}/{path}": _partition(add) for path, add in added.items()}
    except (ValueError, KeyError, TypeError, AttributeError, OSError):  # msgspec's and Arrow's too
        raise _refusal(table, "its log is damaged") from None


def check_present(table: str, paths: Iterable[str]) -> None:
    """Refuse a table that lacks one of these files of its newest version."""
    if lost := next((path for path in sorted(paths) if not exists(path)), None):
        raise _refusal(table, f"its log names {lost}, which is not there")


def _obstacle(protocol: Action, metadata: Action, added: dict[str, Action]) -> str | None:
    """Why a table cannot be read as a choice of its files, if it cannot."""
    if protocol["minReaderVersion"] > _NEWEST_READER:
        return f"it needs a reader of version {protocol['minReaderVersion']}"
    unknown = set(protocol.get("readerFeatures") or ()) - _KNOWN_FEATURES
    if not re.search(r'[tT]ype"\s*:\s*"variant"', metadata.get("schemaString") or ""):
        unknown -= _VARIANT_FEATURES
    if unknown:
        return f"it needs the reader feature {min(unknown)}"
    if any(add.get("deletionVector") for add in added.values()):
        return "it marks rows as deleted with deletion vectors"
    if dict(metadata.get("configuration") or {}).get("delta.columnMapping.mode", "none") != "none":
        return "it renames columns with column mapping"
    if any(map(_ABSOLUTE.match, added)):
        return "it is a shallow clone, whose files lie elsewhere"
    return None


def _partition(add: Action) -> Partition:
    values = dict(add.get("partitionValues") or {})
    return tuple((name, value or None) for name, value in values.items())  # "" stands for null


def _versions(table: str) -> Iterator[list[Action]]:
    """The actions of the last whole checkpoint, and then those of each later commit."""
    log = f"{table}/{DELTA.mark}"
    commits: dict[int, str] = {}
    checkpoints = defaultdict(list)  # by version, number of parts and UUID
    for name in names_in(log):
        if found := _COMMIT.fullmatch(name):
            commits[int(found[1])] = name
        elif found := _CHECKPOINT.fullmatch(name):
            key = int(found["version"]), int(found["parts"] or 1), found["uuid"] or ""
            checkpoints[key].append(name)
    whole = [key for key, parts in checkpoints.items() if len(parts) == key[1]]
    first = max(whole)[0] + 1 if whole else 0
    if whole:
        actions = [each for part in checkpoints[max(whole)] for each in _actions(f"{log}/{part}")]
        for sidecar in [action["sidecar"]["path"] for action in actions if action.get("sidecar")]:
            actions += _actions(f"{log}/_sidecars/{unquote(sidecar).rpartition('/')[2]}")
        yield actions
    for version in range(first, max(commits, default=0) + 1):
        if version not in commits:
            raise _refusal(table, f"version {version} is missing from its log")
        yield _actions(f"{log}/{commits[version]}")


def _actions(path: str) -> list[Action]:
    if path.endswith(".json"):
        return msgspec.json.Decoder().decode_lines(read_bytes(path))
    import pyarrow.parquet as pq

    with open_raw(path) as file:
        checkpoint = pq.ParquetFile(file, page_checksum_verification=True)
        return checkpoint.read(_CHECKPOINT_COLUMNS, use_threads=False).to_pylist()


def _refusal(table: str, cause: str) -> StructsumError:
    return StructsumError(
        printable(f"cannot read the Delta table {table}: {cause}; export it as plain Parquet")
    )
