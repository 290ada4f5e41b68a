"""Files by path or object-store URL. Whatever goes wrong with one is a StorageError."""

import io
import os
import re
import sys
import traceback
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, Any, cast

from structsum.core.errors import StructsumError, UsageError
from structsum.core.optional import require
from structsum.core.printable import printable
from structsum.storage.permissions import PRIVATE, Permissions
from structsum.storage.raw_files import Guarded, Window

AnyPath = str | os.PathLike[str]

_URL = re.compile(r"([a-z][a-z0-9]*)://")
_STORE_LIBRARIES = {"s3": "s3fs", "s3a": "s3fs", "gs": "gcsfs", "gcs": "gcsfs"}
_STORE_CLIENTS = ("aiobotocore", "aiohttp", "botocore", "fsspec", "gcsfs", "google", "s3fs")
# A status of 403 may also be about the caller: S3's for an expired token, and Cloud Storage's for
# a project's billing or quota.
_S3_DENIALS_OF_ONE_OBJECT = ("AccessDenied", "InvalidObjectState")
_GCS_DENIAL_OF_ALL = re.compile(r"(?i)\b(billing account|quota|rate limit|has been disabled)\b")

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
    return path if is_url(path) else with_slashes(os.path.abspath(os.path.expanduser(path)))


def with_slashes(path: str) -> str:
    """A local path in the one form that paths have inside, on Windows too."""
    return path.replace(os.sep, "/")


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
        if isinstance(error, StructsumError) or not _is_of_a_store(error):
            raise
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if isinstance(error, FileNotFoundError):
            cause = "no such file or folder; check the path"
        raise StorageError(printable(f"cannot {action} {path}: {cause}")) from error


def _is_of_a_store(error: Exception) -> bool:
    """The clients raise built-in errors too, such as gcsfs's ValueError for a status of 400."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = [type(error).__module__, *(each.f_globals.get("__name__", "") for each, _ in frames)]
    return isinstance(error, OSError) or any(
        module.partition(".")[0] in _STORE_CLIENTS for module in modules
    )


def is_denial(error: BaseException | None) -> bool:
    """Whether the system or a store refused access. gcsfs has no class of error for that."""
    return isinstance(error, PermissionError) or (
        isinstance(error, OSError) and str(error).startswith("Forbidden")
    )


def is_gone_or_forbidden(path: str) -> bool:
    """Whether a file cannot be read for a reason of its own, while the store and our keys work."""
    store, inner = locate(path)
    try:
        # The answer to the HEAD request that opens a file has no body to give a reason in.
        store.cat_file(inner, start=0, end=1)
    except FileNotFoundError:
        return True
    except Exception as error:
        if answer := getattr(error.__cause__, "response", None):
            return answer.get("Error", {}).get("Code") in _S3_DENIALS_OF_ONE_OBJECT
        reason = str(error).partition("\n")[2]  # the first line has the path
        return is_denial(error) and not _GCS_DENIAL_OF_ALL.search(reason)
    return False


@contextmanager
def open_file(path: AnyPath, mode: str = "rb") -> Iterator[IO[bytes]]:
    """Open a file in a binary mode, to go through it in order. Writing makes the parent folders."""
    if "r" in mode:
        with open_raw(path, ahead_to=sys.maxsize) as raw:
            yield io.BufferedReader(cast(io.RawIOBase, raw))
        return
    store, inner = locate(path)
    with storage_errors("write", path):
        if is_local(store):
            store.makedirs(os.path.dirname(inner), exist_ok=True)
        with open(inner, mode) if is_local(store) else store.open(inner, mode) as file:
            yield file


@contextmanager
def open_raw(path: AnyPath, ahead_to: int = 0) -> Iterator[IO[bytes]]:
    """Open a file to read, unbuffered. A store is read ahead only up to the offset `ahead_to`."""
    store, inner = locate(path)
    errors = partial(storage_errors, "read", path)
    with ExitStack() as closing:
        with errors():
            if is_local(store):
                file: Any = closing.enter_context(open(inner, "rb", buffering=0))
            else:
                stored = closing.enter_context(store.open(inner, "rb", cache_type="none"))
                file = Window(stored, stored.size, ahead_to=ahead_to)
        yield closing.enter_context(guarded(file, errors))


@contextmanager
def guarded(file: Any, errors: Callable[[], AbstractContextManager]) -> Iterator[IO[bytes]]:
    """A file whose failed read ends the block with that error, whatever a parser made of it."""
    guard = Guarded(file, errors)
    try:
        yield cast(IO[bytes], guard)
    except Exception:
        if not guard.failure:
            raise
    if guard.failure:
        raise guard.failure


def read_bytes(path: AnyPath) -> bytes:
    store, inner = locate(path)
    with storage_errors("read", path):
        return store.cat_file(inner)


def read_ranges(ranges: Sequence[tuple[str, int, int]]) -> list[bytes]:
    """The bytes of each (path, start, end) in one store. An object store gets all at once."""
    paths, starts, ends = map(list, zip(*ranges, strict=True))
    located = {path: locate(path) for path in set(paths)}
    store, _ = located[paths[0]]
    with storage_errors("read", paths[0]):
        found = store.cat_ranges([located[path][1] for path in paths], starts, ends)
    for path, data in zip(paths, found, strict=True):
        if isinstance(data, Exception):
            with storage_errors("read", path):
                raise data
    return found


def write_bytes(path: AnyPath, data: bytes, permissions: Permissions | None = None) -> None:
    """Replace a file in one step: a reader sees the old content or the new, never a part.

    On a disk it has `permissions`, or else those of the file that it replaces, from the start.
    """
    store, inner = locate(path)
    with storage_errors("write", path):
        if not is_local(store):
            store.pipe_file(inner, data)
            return
        folder = os.path.dirname(inner)
        os.makedirs(folder, exist_ok=True)
        draft = os.path.join(folder, f".{uuid.uuid4().hex}.tmp")
        permissions = permissions or permissions_of(inner)
        opener = partial(os.open, mode=PRIVATE if permissions else 0o666)
        try:
            with open(draft, "xb", opener=opener) as file:
                if permissions:
                    permissions.give_to(draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, inner)
        finally:
            with suppress(FileNotFoundError):
                os.remove(draft)


def permissions_of(path: AnyPath) -> Permissions | None:
    """Those of a file on a disk. None if there is none, or it is in a store."""
    store, inner = locate(path)
    with storage_errors("read", path), suppress(FileNotFoundError, NotADirectoryError):
        return Permissions.of(inner) if is_local(store) else None
    return None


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
