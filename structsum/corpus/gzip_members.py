"""Read a gzip file member by member, and go on after a damaged one."""

import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

from structsum.core.errors import InputError
from structsum.corpus.limits import check_expansion, damaged
from structsum.corpus.options import ReadOptions

_MAGIC = b"\x1f\x8b\x08"
_CHUNK = 1 << 14
_MOST_HELD = 8 << 20  # bytes; a larger member is passed on before its checksum is seen


class SkippedMember(InputError):
    """Damage that reading can go on from."""


class GzipMembers(io.RawIOBase):
    """The bytes of the sound members. A read raises `SkippedMember` once for each gap in them."""

    def __init__(self, file: IO[bytes], options: ReadOptions) -> None:
        self._pieces = _pieces(file, options)
        self._piece = io.BytesIO()

    def readinto(self, buffer: Any) -> int:
        while not (count := self._piece.readinto(buffer)):
            piece = next(self._pieces, None)
            if piece is None:
                break
            if isinstance(piece, SkippedMember):
                raise piece
            self._piece = io.BytesIO(piece)
        return count

    readinto1 = readinto


def _pieces(file: IO[bytes], options: ReadOptions) -> Iterator[bytes | SkippedMember]:
    stored = bytearray()  # from the start of the member, or of its part that is not yet passed on
    wasted = 0
    is_in_gap = False
    while stored or _read_more(file, stored):
        if not stored[0]:  # tapes pad with zeros
            stored = stored.lstrip(b"\0")
            continue
        inflater, content, used = zlib.decompressobj(zlib.MAX_WBITS | 16), bytearray(), 0
        try:
            while not inflater.eof:
                if len(content) > _MOST_HELD or used > _MOST_HELD:
                    yield bytes(content)
                    del stored[:used], content[:]
                    used = 0
                if used == len(stored) and not _read_more(file, stored):
                    yield bytes(content)
                    raise damaged("it ends in the middle of a stream")
                chunk = stored[used : used + _CHUNK]
                used += len(chunk)
                content += inflater.decompress(chunk)
        except zlib.error:
            wasted += used + len(content)
            check_expansion(wasted, file.tell(), options)
            if not is_in_gap:
                yield SkippedMember(*damaged("a record fails gzip's checks").args)
            is_in_gap = True
            _skip_to_next_member(file, stored)
        else:
            is_in_gap = False
            del stored[: used - len(inflater.unused_data)]
            yield bytes(content)


def _skip_to_next_member(file: IO[bytes], stored: bytearray) -> None:
    del stored[:1]
    while (start := stored.find(_MAGIC)) < 0:
        del stored[: 1 - len(_MAGIC)]
        if not _read_more(file, stored):
            stored.clear()
            return
    del stored[:start]


def _read_more(file: IO[bytes], stored: bytearray) -> bool:
    stored += (more := file.read(_CHUNK))
    return bool(more)
