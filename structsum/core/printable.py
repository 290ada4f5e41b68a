"""Text that is safe to show in a log or a terminal."""

import re

# Controls, line separators, bidirectional overrides, and surrogates, which cannot be encoded.
_HARMFUL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with each character that a terminal would obey written as an escape."""
    return _HARMFUL.sub(lambda match: ascii(match[0])[1:-1], text)
