"""A file object that a caller has opened, as an input file like any other."""

import io
import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any

from structsum.core.errors import UsageError
from structsum.core.printable import printable
from structsum.storage.files import StorageError, guarded, readable
from structsum.storage.input_file import InputFile
from structsum.storage.raw_files import Window

NAMELESS = "<stream>"
_CHUNK = 1 << 16
_MOST_IN_MEMORY = 1 << 24  # bytes of a stream that cannot seek; more go to a temporary file


@dataclass(frozen=True, kw_only=True)
class GivenFile(InputFile):
    """An input whose bytes are those of `content` from `origin` on. `path` is only its name."""

    content: IO[bytes] = field(repr=False)
    origin: int

    def open(self, ahead_to: int = 0) -> AbstractContextManager[IO[bytes]]:
        window = Window(self.content, self.size, self.origin, ahead_to)
        return guarded(window, lambda: _any_error(self.path))

    def is_gone_or_forbidden(self) -> bool:
        return False


def name_of(file: Any) -> str:
    """The path that a file object was opened with, if it tells one."""
    name = getattr(file, "name", None)
    return (isinstance(name, str | bytes | os.PathLike) and os.fsdecode(name)) or NAMELESS


def given_file(file: Any, path: str, most_bytes: float) -> GivenFile:
    """A binary file object from where it stands. It is never closed.

    Args:
        file: One that cannot seek is copied, since readers go over a file more than once.
        path: What to call it.
        most_bytes: The copy may end once it is past this size, at which the reader refuses it.
    """
    with _any_error(path):
        is_binary = not isinstance(file, io.TextIOBase) and isinstance(file.read(0), bytes)
    if not is_binary:
        raise UsageError(
            printable(f"{path} does not give bytes; open it with 'rb', or use io.BytesIO")
        )
    with _any_error(path):
        is_copied = not (hasattr(file, "seekable") and file.seekable())
        content = _copy_of(file, most_bytes) if is_copied else file
        origin = content.tell()
        content.seek(0, io.SEEK_END)
        size = content.tell() - origin
    if origin and size <= 0:
        raise UsageError(printable(f"{path} stands at its end; call its seek(0) first"))
    name = readable(os.path.basename(path))
    given = GivenFile(path, size, "", name, content=content, origin=origin)
    if is_copied:
        weakref.finalize(given, content.close)
    return given


def _copy_of(stream: IO[bytes], most_bytes: float) -> IO[bytes]:
    copy = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
    try:
        while copy.tell() <= most_bytes and (chunk := stream.read(_CHUNK)):
            copy.write(chunk)
    except BaseException:
        copy.close()
        raise
    copy.seek(0)
    return copy


@contextmanager
def _any_error(path: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise StorageError(printable(f"cannot read {path}: {error}")) from error
