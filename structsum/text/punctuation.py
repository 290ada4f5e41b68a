"""What each punctuation mark does to a sentence, in any script."""

import numpy as np

from structsum.core.compiled import inner
from structsum.text.characters import Characters

STOP = 1
WIDE_STOP = 2  # ends a sentence with no space after it
CLOSER = 4
QUOTE_MARK = 8  # opens in one place or language, and closes in another
CLAUSE_MARK = 16
BULLET = 32
LINE_END = 64

_WIDE_STOPS = "。｡！？．।॥።፧။។"
_MARKS = {
    STOP: ".!?…‼⁇⁈⁉؟۔։" + _WIDE_STOPS,
    WIDE_STOP: _WIDE_STOPS,
    CLOSER: ")]}”’»›」』）］】》〉",
    QUOTE_MARK: "\"'“‘«‹*_",
    CLAUSE_MARK: ",;:–—•，；：、،؛",
    BULLET: "-–—*+#•◦‣⁃∙·▪▫■□●○◆►▶→✓✔☐・\uf0b7",  # the last is Word's
    LINE_END: "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029",
}


def _table() -> np.ndarray:
    table = np.zeros(2**16, np.uint8)
    for role, marks in _MARKS.items():
        table[[ord(mark) for mark in marks]] |= role
    return table


_ROLES = _table()


@inner
def role_at(text: Characters, position: int) -> int:
    """The flags above that apply to a character."""
    code = text.codes[position]
    return _ROLES[code] if code < len(_ROLES) else 0


@inner
def kind_at(text: Characters, position: int) -> int:
    """The flags of `structsum.text.characters` that apply to a character."""
    return text.kinds[text.codes[position]]
