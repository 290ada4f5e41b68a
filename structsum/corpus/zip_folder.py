"""A `.zip` file, which is read as a folder."""

import struct
import zipfile
from typing import IO

from structsum.core.errors import InputError
from structsum.corpus.file_range import ZipMember
from structsum.corpus.limits import check_expansion, damaged, needs_password
from structsum.corpus.options import ReadOptions
from structsum.storage.input_file import InputFile
from structsum.storage.names import is_passed_over
from structsum.storage.tables import DELTA, layout_among

_HEADER = struct.Struct("<4s22xHH")  # before each member: a signature, and two lengths to skip
_USUAL_EXTRA = 36  # bytes of times and owners that archivers put after a name, at most
_IS_LOCKED = 1


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def members(archive: InputFile, options: ReadOptions) -> list[ZipMember]:
    """The files in an archive, sorted by name, but for those that a folder would hide."""
    with archive.open() as file:
        try:
            entries = zipfile.ZipFile(file).infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
            raise damaged("its list of files cannot be read") from None
    check_expansion(sum(entry.file_size for entry in entries), archive.size, options)
    if any(not 0 <= entry.header_offset < archive.size for entry in entries):
        raise damaged("its list of files points outside it")
    names = [entry.filename.replace("\\", "/") for entry in entries]  # as Windows' tools write them
    if layout := layout_among(names):
        fix = "unzip it first" if layout is DELTA else "export it as plain Parquet"
        raise InputError("unknown_format", f"the archive holds {layout.name}; {fix}")
    found = [
        ZipMember(
            name=name,
            offset=entry.header_offset,
            stored_size=entry.compress_size,
            size=entry.file_size,
            checksum=entry.CRC,
            method=entry.compress_type,
            is_locked=bool(entry.flag_bits & _IS_LOCKED),
        )
        for name, entry in zip(names, entries, strict=True)
        if not name.endswith("/") and not is_passed_over(name)
    ]
    if not found:
        raise InputError("damaged_file", "the archive holds no file to read; get a new copy")
    return sorted(found)


def end_of(member: ZipMember) -> int:
    """About where a member ends in its archive, which is as far as to read ahead."""
    header = _HEADER.size + len(member.name.encode()) + _USUAL_EXTRA
    return member.offset + header + member.stored_size


def open_member(archive: IO[bytes], member: ZipMember) -> IO[bytes]:
    """One file's content. `ZipFile.open` would read the whole list of files again for each."""
    if member.is_locked:
        raise needs_password()
    if member.method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile decompresses the others with no bound on memory.
        raise InputError("unknown_format", "the file is not zipped with Deflate; unzip it first")
    archive.seek(member.offset)
    signature, *lengths = _HEADER.unpack(archive.read(_HEADER.size).ljust(_HEADER.size))
    if signature != b"PK\x03\x04":
        raise damaged("it is not where the archive's list of files says")
    archive.seek(member.offset + _HEADER.size + sum(lengths))
    entry = zipfile.ZipInfo()
    entry.compress_type, entry.compress_size = member.method, member.stored_size
    entry.file_size, entry.CRC = member.size, member.checksum
    return zipfile.ZipExtFile(archive, "r", entry)  # type: ignore[return-value]
