"""Decode the bytes of a message or an archived page, whose header names their encoding."""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import suppress

import webencodings

from structsum.core.errors import InputError
from structsum.corpus.options import ReadOptions

# Mail has these, and browsers have dropped them.
_ONLY_IN_MAIL = {"utf-7", "iso2022_kr", "hz", "cp437", "cp850", "cp932", "cp949", "cp950"}


def decoded(content: bytes, charsets: Sequence[str | None], options: ReadOptions) -> str:
    """The text in the first of the declared `charsets` that fits, or else in that of the options.

    Bytes beyond ASCII that are valid UTF-8 are UTF-8, whatever the label: programs often mislabel
    it, and no other text fits it by chance.

    Raises:
        InputError: The bytes are in none of these.
    """
    for encoding in _encodings(content, charsets, options):
        with suppress(UnicodeError):
            text = webencodings.decode(content, encoding, "strict")[0]
            text.encode()  # UTF-7 can spell half of a surrogate pair
            return text
    raise InputError(
        "bad_encoding",
        f"the text is not in {options.encoding}, nor in an encoding that its header names; "
        "name the right one, as in --encoding windows-1252",
    )


def _encodings(
    content: bytes, charsets: Sequence[str | None], options: ReadOptions
) -> Iterator[webencodings.Encoding | str]:
    if not content.isascii():
        yield webencodings.UTF8
    yield from filter(None, map(_encoding, filter(None, charsets)))
    yield options.encoding


def _encoding(label: str) -> webencodings.Encoding | None:
    """As browsers take a label, so "latin1" has curly quotes and "gb2312" is all of GBK."""
    with suppress(LookupError, ValueError):
        codec = codecs.lookup(label)
        if codec.name == "ascii":
            return None  # the default of many programs, which says nothing of the other bytes
        if codec.name in _ONLY_IN_MAIL:
            return webencodings.Encoding(codec.name, codec)
    found = webencodings.lookup(label) if label.isascii() else None
    return None if found is None or found.name in ("replacement", "x-user-defined") else found
