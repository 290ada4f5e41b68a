"""Files by path or object-store URL. Whatever goes wrong with one is a StorageError."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any

from structsum.errors import StructsumError
from structsum.printable import printable

AnyPath = str | os.PathLike[str]

_URL = re.compile(r"([a-z][a-z0-9]*)://")
_WILDCARD = re.compile(r"[*?[]")
_HIDDEN = re.compile(r"(^|/)[_.]")
_TIME_KEYS = ("mtime", "LastModified", "last_modified", "updated", "created")  # it differs by store
_STORE_CLIENTS = ("aiobotocore", "aiohttp", "botocore", "fsspec", "gcsfs", "google", "s3fs")

# fsspec forgets its stores in a forked worker. Collecting one there would close the parent's
# connections, so each is held here for good.
_stores: dict[int, Any] = {}


class StorageError(StructsumError):
    """A file cannot be listed, read or written. `__cause__` is the store's own error."""


@dataclass(frozen=True)
class InputFile:
    path: str  # absolute, or a URL
    size: int
    modified: str  # ISO 8601, in UTC
    name: str  # the path below the folder that was asked for, as `source` shows it


def is_url(path: AnyPath) -> bool:
    return _URL.match(os.fspath(path)) is not None


def readable(path: str) -> str:
    """A path that can be written as UTF-8, even where the file's name is in another encoding."""
    return os.fsencode(path).decode(errors="backslashreplace")


def locate(path: AnyPath) -> tuple[Any, str]:
    """The fsspec file system that holds a path, and the path as that system spells it."""
    import fsspec

    url = _URL.match(os.fspath(path))
    try:
        store = fsspec.filesystem(url[1] if url else "file", use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise StorageError(printable(f"cannot reach {path}: {error}")) from error
    _stores[id(store)] = store
    inner = os.fspath(path) if url else os.path.abspath(os.path.expanduser(path))
    return store, store._strip_protocol(inner)


@contextmanager
def storage_errors(action: str, path: AnyPath) -> Iterator[None]:
    """Turn the errors of the system and of the stores' clients into one line."""
    try:
        yield
    except Exception as error:
        client = type(error).__module__.partition(".")[0]
        if not isinstance(error, OSError) and client not in _STORE_CLIENTS:
            raise
        cause = getattr(error, "strerror", None) or error
        if isinstance(error, FileNotFoundError):
            cause = "no such file or folder; check the path"
        raise StorageError(printable(f"cannot {action} {path}: {cause}")) from error


@contextmanager
def open_file(path: AnyPath, mode: str = "rb") -> Iterator[IO[bytes]]:
    """Open a file in a binary mode. Writing makes the parent folders."""
    store, inner = locate(path)
    with storage_errors("read" if "r" in mode else "write", path):
        if "r" not in mode and _is_local(store):
            store.makedirs(os.path.dirname(inner), exist_ok=True)
        with open(inner, mode) if _is_local(store) else store.open(inner, mode) as file:
            yield file


def read_bytes(path: AnyPath) -> bytes:
    with open_file(path) as file:
        return file.read()


def write_bytes(path: AnyPath, data: bytes) -> None:
    """Replace a file in one step: a reader sees the old content or the new, never a part."""
    store, inner = locate(path)
    with storage_errors("write", path):
        if not _is_local(store):
            store.pipe_file(inner, data)
            return
        folder = os.path.dirname(inner)
        os.makedirs(folder, exist_ok=True)
        draft = os.path.join(folder, f".{uuid.uuid4().hex}.tmp")
        try:
            with open(draft, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, inner)
        finally:
            with suppress(FileNotFoundError):
                os.remove(draft)


def exists(path: AnyPath) -> bool:
    store, inner = locate(path)
    with storage_errors("read", path):
        return _details(store, inner) is not None


def is_folder(path: AnyPath) -> bool:
    store, inner = locate(path)
    with storage_errors("read", path):
        details = _details(store, inner)
    return details is not None and details["type"] == "directory"


def remove(path: AnyPath) -> None:
    """Delete a file, if it is there."""
    store, inner = locate(path)
    with storage_errors("delete", path), suppress(FileNotFoundError):
        store.rm_file(inner)


def list_files(
    paths: AnyPath | Iterable[AnyPath], *, date: str | None = None, missing_ok: bool = False
) -> list[InputFile]:
    """The files that some files, folders and globs name, each once, sorted within each path.

    `date` fills in `{date}`. A path that names no file is an error, unless `missing_ok`.
    """
    files: dict[str, InputFile] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        with storage_errors("list", path):
            found = _list(os.fspath(path), date)
        if not found and not missing_ok:
            shown = os.fspath(path).replace("{date}", date or "{date}")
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
    if details := _details(store, pattern):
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
    if _is_local(store):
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
        path=path if _is_local(store) else store.unstrip_protocol(path),
        size=details["size"],
        modified=time.astimezone(UTC).isoformat() if isinstance(time, datetime) else time,
        name=readable(name),
    )


def _details(store: Any, path: str) -> dict | None:
    # Not `store.exists`, which takes any failure for absence.
    try:
        return store.info(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _is_local(store: Any) -> bool:
    return "file" in store.protocol
