"""A mailbox, as threads. It is read twice: for its headers, and then a thread at a time."""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, cast

from structsum.core.blocks import QUOTABLE_KINDS, QUOTED, Notes
from structsum.core.errors import InputError
from structsum.core.folding import folded
from structsum.corpus.documents.mail.message import read_message
from structsum.corpus.fields import Fields
from structsum.corpus.file_range import FileRange, Row
from structsum.corpus.formats.mbox_index import Place, Threads, find_messages
from structsum.corpus.limits import too_large
from structsum.corpus.options import ReadOptions
from structsum.corpus.parsed import Parsed, Passage
from structsum.corpus.streams import most_bytes, open_bytes
from structsum.storage.files import is_url, storage_errors

_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.M)
_SHORTEST_REPEAT = 40  # characters; two people may well both write "I agree."


def rows(file_range: FileRange, fields: Fields) -> Iterator[Row]:
    """A row for each thread, with the number of its first message, and one for each bad message."""
    with _seekable(file_range, fields.options) as (file, damage):
        threads = Threads()
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        for number, (start, stop, headers) in enumerate(find_messages(file), 1):
            if not (damage and stop == size):  # the damage has cut the last one short
                threads.add(number, start, stop, headers)
        for places in threads.in_order():
            yield from _thread(file, places, fields.options)
    if damage:
        raise damage


@contextmanager
def _seekable(
    file_range: FileRange, options: ReadOptions
) -> Iterator[tuple[IO[bytes], InputError | None]]:
    """The mailbox, or a copy of it if it is compressed or in a store, and what ended that early."""
    with open_bytes(file_range, options) as file:
        if file.seekable() and not is_url(file_range.path):
            yield file, None
            return
        with storage_errors("write", tempfile.gettempdir()), tempfile.TemporaryFile() as copy:
            damage = None
            try:
                while chunk := file.read1():
                    copy.write(chunk)
            except InputError as error:
                if error.code != "damaged_file":
                    raise
                damage = error
            yield copy, damage


def _thread(file: IO[bytes], places: Sequence[Place], options: ReadOptions) -> Iterator[Row]:
    messages: list[Parsed] = []
    number = size = 0
    for place in places:
        try:
            message = _message(file, place, options)
        except InputError as error:
            yield Row(place.number, error)
            continue
        number = number or place.number
        if messages and message == messages[-1]:  # as a list sends one's own message back
            continue
        messages.append(message)
        size += message.size
        if size > options.max_record_size:
            yield Row(number, too_large(options))
            return
    if messages:
        yield Row(number, _joined(messages))


def _message(file: IO[bytes], place: Place, options: ReadOptions) -> Parsed:
    if place.stop - place.start > most_bytes(options):
        raise too_large(options)
    file.seek(place.start)
    content = _ESCAPED_FROM.sub(b"", file.read(place.stop - place.start))
    return read_message(content, options)


def _joined(messages: list[Parsed]) -> Parsed:
    """A block that an earlier message has said is `quoted`, however it came to be repeated."""
    passages = []
    said: set[str] = set()
    for message in messages:
        own = [(each, folded(each.text)) for each in cast(list[Passage], message.content)]
        passages += [each._replace(kind=QUOTED) if text in said else each for each, text in own]
        said.update(
            text
            for each, text in own
            if each.kind in QUOTABLE_KINDS and len(text) >= _SHORTEST_REPEAT
        )
    notes = Notes(attachments=sum(message.notes.attachments for message in messages))
    return Parsed(passages, messages[0].title, notes, messages[0].fields)
