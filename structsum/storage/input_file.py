"""An input file as it was when it was listed, from what a disk or a store says of it."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any

from structsum.storage import delta
from structsum.storage.files import (
    is_gone_or_forbidden,
    is_local,
    is_url,
    open_raw,
    readable,
)

_TIME_KEYS = ("mtime", "LastModified", "last_modified", "updated", "created")  # it differs by store
_REVISION_KEYS = ("ctime_ns", "ETag", "generation", "etag")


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

    def was_touched_after(self, moment: datetime) -> bool:
        """Whether it was changed in any way since. Only on a disk can `modified` be set back."""
        is_a_time = not is_url(self.path) and self.revision.isdecimal()  # in nanoseconds
        return is_a_time and int(self.revision) > moment.timestamp() * 1e9

    def is_gone_or_forbidden(self) -> bool:
        return is_gone_or_forbidden(self.path)


def local_details(path: str) -> dict:
    status = os.stat(path, follow_symlinks=os.path.exists(path))
    return {"size": status.st_size, "mtime": status.st_mtime, "ctime_ns": status.st_ctime_ns}


def revision_of(details: dict) -> str:
    """A store may spell a tag or a time more fully in a listing than when asked for one file."""
    tag = next((details[key] for key in _REVISION_KEYS if details.get(key)), None)
    return str(tag).strip('"') if tag else _modified(details)[: len("2026-12-24T00:00:00")]


def _modified(details: dict) -> str:
    time = next((details[key] for key in _TIME_KEYS if key in details), "")
    if isinstance(time, int | float):
        time = datetime.fromtimestamp(time, UTC)
    return time.astimezone(UTC).isoformat() if isinstance(time, datetime) else time


def input_file(store: Any, path: str, details: dict, name: str) -> InputFile:
    return InputFile(
        path=path if is_local(store) else store.unstrip_protocol(path),
        size=details["size"],
        modified=_modified(details),
        name=readable(name),
        revision=revision_of(details),
    )
