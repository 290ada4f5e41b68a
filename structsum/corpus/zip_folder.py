"""A `.zip` file, which is read as a folder."""

import re
import struct
import zipfile
from typing import IO

from structsum.core.errors import InputError
from structsum.corpus.file_range import ZipMember
from structsum.corpus.limits import check_expansion, damaged, needs_password
from structsum.corpus.options import ReadOptions
from structsum.storage.listing import InputFile

_HIDDEN = re.compile(r"(^|/)[_.](?!/)")  # as in a folder, and so macOS's __MACOSX/ too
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
    if any("_delta_log" in entry.filename.split("/") for entry in entries):
        # Only its log tells the live files from the dead ones.
        raise InputError("unknown_format", "the archive holds a Delta table; unzip it first")
    found = [
        ZipMember(
            name=entry.filename,
            offset=entry.header_offset,
            stored_size=entry.compress_size,
            size=entry.file_size,
            checksum=entry.CRC,
            method=entry.compress_type,
            is_locked=bool(entry.flag_bits & _IS_LOCKED),
        )
        for entry in entries
        if not entry.filename.endswith("/") and not _HIDDEN.search(entry.filename)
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
