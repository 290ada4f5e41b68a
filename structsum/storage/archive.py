"""The container of models and checkpoints: a zip file of one JSON header and raw arrays.

Nothing in it is code, and reading it takes no more memory than the caller allows.
"""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import IO, Any, Literal, TypeVar

import msgspec
import numpy as np

Header = TypeVar("Header")
Arrays = dict[str, np.ndarray]
_HEADER = "header.json"
_FIRST_NAME_AT = 30  # in any zip file


class DamagedArchive(Exception):
    """The bytes are not what `pack` writes. The message says how."""


class UnknownVersion(Exception):
    """The archive is of the right kind, but of a format version that this release does not know."""


class _Layout(msgspec.Struct):
    dtype: Literal["<f4", "<f8", "<i4", "<i8"]
    shape: list[int]


class _Envelope(msgspec.Struct):
    kind: str
    format_version: int
    content: msgspec.Raw
    arrays: msgspec.Raw


def pack(
    kind: str, version: int, header: Any, arrays: Mapping[str, np.ndarray], compress: bool
) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in _members(kind, version, header, arrays):
            archive.writestr(
                zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED if compress else None
            )
    return buffer.getvalue()


def could_be_archive(file: IO[bytes]) -> bool:
    """Whether a file is empty or starts as `pack` starts one, whatever damage may follow."""
    start = file.read(_FIRST_NAME_AT + len(_HEADER))
    return not start or (start.startswith(b"PK") and start[_FIRST_NAME_AT:] == _HEADER.encode())


def digest(kind: str, version: int, header: Any, arrays: Mapping[str, np.ndarray]) -> str:
    """A hash of the content, which does not depend on the compressor."""
    hashed = hashlib.sha256()
    for _, data in _members(kind, version, header, arrays):
        hashed.update(data)
    return hashed.hexdigest()[:16]


def unpack(
    data: bytes, kind: str, headers: Mapping[int, type[Header]], limit: int
) -> tuple[Header, Arrays]:
    """Read an archive. `headers` has the header's type for each format version that is known."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(archive, kind, headers, limit)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        OverflowError,
        RuntimeError,
    ) as error:
        raise DamagedArchive(str(error)) from error


def _members(
    kind: str, version: int, header: Any, arrays: Mapping[str, np.ndarray]
) -> Iterator[tuple[str, bytes]]:
    layouts = {
        name: {"dtype": array.dtype.str, "shape": array.shape} for name, array in arrays.items()
    }
    envelope = {"kind": kind, "format_version": version, "content": header, "arrays": layouts}
    yield _HEADER, msgspec.json.encode(envelope, order="sorted")
    for name in sorted(arrays):
        yield name, arrays[name].tobytes()


def _read(
    archive: zipfile.ZipFile, kind: str, headers: Mapping[int, type[Header]], limit: int
) -> tuple[Header, Arrays]:
    members = archive.infolist()
    if sum(member.file_size for member in members) > limit:
        raise DamagedArchive(f"it unpacks to over {limit:,} bytes")
    if any(
        member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members
    ):
        raise DamagedArchive("its compression is unknown")

    def read(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(limit)

    envelope = msgspec.json.decode(read(_HEADER), type=_Envelope)
    if envelope.kind != kind:
        raise DamagedArchive(f"it is not a {kind}")
    if envelope.format_version not in headers:
        raise UnknownVersion(envelope.format_version)
    arrays = {
        name: np.frombuffer(read(name), layout.dtype).reshape(layout.shape).copy()
        for name, layout in msgspec.json.decode(envelope.arrays, type=dict[str, _Layout]).items()
    }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise DamagedArchive("it holds numbers that are not finite")
    return msgspec.json.decode(envelope.content, type=headers[envelope.format_version]), arrays
