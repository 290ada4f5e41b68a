"""Files by path or object-store URL. Whatever goes wrong with one is a StorageError."""

import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from structsum.core.errors import StructsumError, UsageError
from structsum.core.optional import require
from structsum.core.printable import printable

AnyPath = str | os.PathLike[str]

_URL = re.compile(r"([a-z][a-z0-9]*)://")
_STORE_LIBRARIES = {"s3": "s3fs", "s3a": "s3fs", "gs": "gcsfs", "gcs": "gcsfs"}
_STORE_CLIENTS = ("aiobotocore", "aiohttp", "botocore", "fsspec", "gcsfs", "google", "s3fs")

# fsspec forgets its stores in a forked worker. Collecting one there would close the parent's
# connections, so each is held here for good.
_stores: dict[int, Any] = {}


class StorageError(StructsumError):
    """A file cannot be listed, read or written. `__cause__` is the store's own error."""


def is_url(path: AnyPath) -> bool:
    return _URL.match(os.fspath(path)) is not None


def absolute(path: str) -> str:
    """The path as a worker with another current folder needs it."""
    if not path:  # an unset shell variable must not mean the current folder
        raise UsageError("a path is empty; name a file or a folder")
    return path if is_url(path) else os.path.abspath(os.path.expanduser(path))


def readable(path: str) -> str:
    """A path that can be written as UTF-8, even where the file's name is in another encoding."""
    return os.fsencode(path).decode(errors="backslashreplace")


def locate(path: AnyPath) -> tuple[Any, str]:
    """The fsspec file system that holds a path, and the path as that system spells it."""
    import fsspec

    url = _URL.match(os.fspath(path))
    if url and url[1] in _STORE_LIBRARIES:
        require(url[0], _STORE_LIBRARIES[url[1]])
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
        if "r" not in mode and is_local(store):
            store.makedirs(os.path.dirname(inner), exist_ok=True)
        with open(inner, mode) if is_local(store) else store.open(inner, mode) as file:
            yield file


def read_bytes(path: AnyPath) -> bytes:
    with open_file(path) as file:
        return file.read()


def read_ranges(ranges: Sequence[tuple[str, int, int]]) -> list[bytes]:
    """The bytes of each (path, start, end) in one store. An object store gets all at once."""
    paths, starts, ends = map(list, zip(*ranges, strict=True))
    located = {path: locate(path) for path in set(paths)}
    store, _ = located[paths[0]]
    found = store.cat_ranges([located[path][1] for path in paths], starts, ends)
    for path, data in zip(paths, found, strict=True):
        if isinstance(data, Exception):
            with storage_errors("read", path):
                raise data
    return found


def write_bytes(path: AnyPath, data: bytes) -> None:
    """Replace a file in one step: a reader sees the old content or the new, never a part."""
    store, inner = locate(path)
    with storage_errors("write", path):
        if not is_local(store):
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
        return details_of(store, inner) is not None


def stamp_of(path: AnyPath) -> str | None:
    """Text that differs once a file is changed or replaced, or None if there is no file."""
    store, inner = locate(path)
    with storage_errors("read", path):
        details = details_of(store, inner)
    return None if details is None else repr(sorted(details.items()))


def is_folder(path: AnyPath) -> bool:
    store, inner = locate(path)
    with storage_errors("read", path):
        details = details_of(store, inner)
    return details is not None and details["type"] == "directory"


def remove(path: AnyPath) -> None:
    """Delete a file, if it is there."""
    store, inner = locate(path)
    with storage_errors("delete", path), suppress(FileNotFoundError):
        store.rm_file(inner)


def details_of(store: Any, path: str) -> dict | None:
    # Not `store.exists`, which takes any failure for absence.
    try:
        return store.info(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_local(store: Any) -> bool:
    return "file" in store.protocol
