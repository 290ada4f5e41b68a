"""The values of a message's headers.

`email.policy.default` is not used: it raises on many headers that real mail has.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime

from structsum.core.errors import InputError
from structsum.core.folding import folded
from structsum.corpus.charsets import decoded
from structsum.corpus.options import ReadOptions

_LONGEST = 2000  # characters of a subject or a sender
_MESSAGE_ID = re.compile(r"<[^<>]+>")
_NAME_IN_BRACKETS = re.compile(r"\S+(?:@| at )\S+ \((.+)\)")


def raw_header(message: Message, name: str) -> str:
    """A header on one line, with a character for each of its bytes."""
    value = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return " ".join(value.split()).encode("ascii", "surrogateescape").decode("latin-1")


def header_text(message: Message, name: str, options: ReadOptions) -> str:
    """A header as a person reads it. What cannot be decoded shows as U+FFFD."""
    raw = raw_header(message, name)[:_LONGEST]
    if raw.isascii() and "=?" not in raw and raw.isprintable():
        return raw
    parts = [(raw.encode("latin-1"), None)]
    if raw.isascii():
        with suppress(HeaderParseError):
            parts = decode_header(raw)
    body_charset = next(filter(None, message.get_charsets()), None)
    texts = []
    for part, charset in parts:
        content = part.encode() if isinstance(part, str) else part
        try:
            texts.append(decoded(content, [charset or body_charset], options))
        except InputError:
            texts.append(content.decode(errors="replace"))
    return folded("".join(texts))


def name_in(sender: str) -> str | None:
    """The name in "Ada <ada@example.org>" and its variants, or else the address."""
    if found := _NAME_IN_BRACKETS.fullmatch(sender):
        return found[1]
    name, *addresses = re.split(r"<|\[mailto:", sender)
    names = [name.replace('\\"', '"').strip("\"'* "), *(each.strip(">] ") for each in addresses)]
    return next(filter(None, names), None)


def date_of(message: Message) -> datetime | None:
    """When it was written. A time with no zone is taken for UTC."""
    try:
        date = parsedate_to_datetime(raw_header(message, "date"))
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def message_ids(message: Message, *names: str) -> list[str]:
    """The ids in some headers, such as `references`."""
    values = [raw_header(message, name) for name in names]
    bare = [f"<{value}>" for value in values if re.fullmatch(r"[^\s<>@]+@[^\s<>]+", value)]
    found = _MESSAGE_ID.findall(" ".join([*values, *bare]))
    return [each.replace(" ", "") for each in found]
