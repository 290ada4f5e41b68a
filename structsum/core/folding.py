"""Fold white space."""

import re

# A hyphen that waits for a later word keeps its space, as in "pre- and post-war".
_CONJUNCTIONS = "and|or|to|und|oder|bis|sowie|bzw|en|och|og"
_BREAK_AT_HYPHEN = re.compile(rf"(?<=\w[-‐\xad])[ \t]*[\r\n\f]\s*+(?=\w)(?!(?:{_CONJUNCTIONS})\s)")


def folded(text: str) -> str:
    """The text with each run of white space as one space, and none at its ends."""
    # Few texts need it, and looking is quicker. The only printable white space is " ".
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def on_one_line(text: str) -> str:
    """`folded`, with no space where a line's end broke a word at a hyphen."""
    return folded(text if text.isprintable() else _BREAK_AT_HYPHEN.sub("", text))
