"""Find the messages of a mailbox, and group them into threads by their headers.

Python's `mailbox` needs a local path, and starts a message at any line that opens with "From ".
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from email.parser import BytesHeaderParser
from functools import partial
from typing import IO, NamedTuple

from structsum.corpus.documents.mail.headers import date_of, message_ids, raw_header
from structsum.corpus.streams import wrong_format

_LONGEST_LINE = 1 << 16  # bytes that are read at once
_LONGEST_HEADERS = 1 << 18
_SEPARATOR = re.compile(rb"From \S.{0,200} \w{3},? +\w+ +\w+ +(\d{4} )?\d\d?:\d\d.{0,40}\s*")
_BARE_SEPARATOR = re.compile(rb"From (-|MAILER-DAEMON|[^\s@]+@\S+.{0,40})?\s*")
_HEADER = re.compile(rb"[!-9;-~]+:")
_THREADING = re.compile(
    rb"^(?:message-id|in-reply-to|references|date|x-mozilla-status):.*\n(?:[ \t].*\n)*", re.I | re.M
)
_DELETED = re.compile(r"[0-9a-f]{3}[89a-f]", re.I)  # Thunderbird keeps these until it compacts


class Place(NamedTuple):
    """Where a message is. Places sort by date."""

    time: float
    number: int  # in the file, from 1
    start: int  # in bytes
    stop: int


class Threads:
    """Messages, joined whenever they name the same id: so two answers to a lost one are too."""

    def __init__(self) -> None:
        self._places: list[Place] = []
        self._parents: list[int] = []  # a forest, with a tree for each thread
        self._first_to_name: dict[str, int] = {}

    def add(self, number: int, start: int, stop: int, headers: bytes) -> None:
        message = BytesHeaderParser().parsebytes(b"".join(_THREADING.findall(headers)))
        if _DELETED.fullmatch(raw_header(message, "x-mozilla-status")):
            return
        at = len(self._places)
        date = date_of(message)
        # One with no date stays after the message before it.
        time = date.timestamp() if date else self._places[-1].time if at else 0.0
        self._places.append(Place(time, number, start, stop))
        self._parents.append(at)
        for name in message_ids(message, "message-id", "in-reply-to", "references"):
            other = self._first_to_name.setdefault(name, at)
            self._parents[self._root(at)] = self._root(other)

    def in_order(self) -> Sequence[Sequence[Place]]:
        """Each thread by date, and the threads by their first messages."""
        threads = defaultdict(list)
        for at, place in enumerate(self._places):
            threads[self._root(at)].append(place)
        return sorted(map(sorted, threads.values()))

    def _root(self, at: int) -> int:
        parents = self._parents
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at


def find_messages(file: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
    """Where each message starts and stops, and its headers."""
    start, position = None, 0
    headers, is_in_headers = bytearray(), False
    before = b"\n"
    maybe_stop = None  # where a line started that is a separator only if a header follows it
    for line in iter(partial(file.readline, _LONGEST_LINE), b""):
        if maybe_stop is not None and _HEADER.match(line):
            if start is not None:
                yield start, maybe_stop, bytes(headers)
            start, headers, is_in_headers = position, bytearray(), True
        maybe_stop = None
        text = line if position else line.removeprefix(codecs.BOM_UTF8)
        is_from = text.startswith(b"From ") and before.endswith(b"\n")
        if is_from and _SEPARATOR.fullmatch(text):
            if start is not None:
                yield start, position, bytes(headers)
            start, headers, is_in_headers = position + len(line), bytearray(), True
        elif is_from and (start is None or _BARE_SEPARATOR.fullmatch(text)):
            maybe_stop = position
        elif is_in_headers:
            headers += line
            is_in_headers = bool(line.strip()) and len(headers) < _LONGEST_HEADERS
        elif start is None and text.strip():
            raise wrong_format("a mailbox", text)
        position += len(line)
        before = line
    if start is not None:
        yield start, position, bytes(headers)
    elif maybe_stop is not None:
        raise wrong_format("a mailbox whose lines end in line feeds", before)
