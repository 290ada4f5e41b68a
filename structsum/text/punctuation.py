"""What each punctuation mark does to a sentence, in any script."""

import numpy as np

from structsum.kernels.compiled import inner
from structsum.text.characters import DIGIT, Characters

STOP = 1
WIDE_STOP = 2  # ends a sentence with no space after it
CLOSER = 4
QUOTE_MARK = 8  # opens in one place or language, and closes in another
CLAUSE_MARK = 16
BULLET = 32
LINE_END = 64
QUESTION_MARK = 128  # a STOP that asks
SEMICOLON = 256  # in Greek, the question mark
DASH = 512
STOPLESS = 1024  # a Thai or Lao letter: there a space ends a sentence
RAISED = 2048  # as the marks of citations and footnotes are

COLONS = tuple(map(ord, ":："))
_WIDE_STOPS = "。｡！？．।॥።፧။។"
_QUESTION_MARKS = "?？⁇⁈⁉؟፧"
_MARKS = {
    STOP: ".!…‼۔։" + _WIDE_STOPS + _QUESTION_MARKS,
    QUESTION_MARK: _QUESTION_MARKS,
    SEMICOLON: ";\u037e",
    DASH: "-–—―",
    STOPLESS: "".join(filter(lambda each: not each.isdigit(), map(chr, range(0xE01, 0xF00)))),
    RAISED: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻˒⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ†‡",
    WIDE_STOP: _WIDE_STOPS,
    CLOSER: ")]}”’»›」』）］】》〉",
    QUOTE_MARK: "\"'“‘«‹*_",
    CLAUSE_MARK: ",;:–—•，；：、،؛",
    BULLET: "-–—*+#•◦‣⁃∙·▪▫■□●○◆►▶→✓✔☐・\uf0b7",  # the last is Word's
    LINE_END: "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029",
}


def _table() -> np.ndarray:
    """(code points of the basic plane,) the flags of each."""
    table = np.zeros(2**16, np.uint16)
    for role, marks in _MARKS.items():
        table[[ord(mark) for mark in marks]] |= role
    return table


_ROLES = _table()
_FIRST_GREEK, _LAST_GREEK = ord("Ά"), ord("ώ")
_GREEK_REACH = 40  # characters, so that a question may end in a name or a number


@inner
def role_at(text: Characters, position: int) -> int:
    """The flags above that apply to a character."""
    code = text.codes[position]
    return _ROLES[code] if code < len(_ROLES) else 0


@inner
def next_with_role(text: Characters, position: int, end: int, roles: int) -> int:
    """The first character from `position` on that has one of the roles, or `end`."""
    while position < end:
        code = text.codes[np.uint64(position)]  # unsigned, or numba tests for a negative index
        if code < len(_ROLES) and _ROLES[code] & roles:
            break
        position += 1
    return position


@inner
def kind_at(text: Characters, position: int) -> int:
    """The flags of `structsum.text.characters` that apply to a character."""
    return text.kinds[text.codes[position]]


@inner
def is_greek_question_mark(text: Characters, start: int, position: int) -> bool:
    """Whether a character is a semicolon after Greek words. A lone α or β is no word."""
    if not role_at(text, position) & SEMICOLON:
        return False
    run = 0
    for before in range(max(start, position - _GREEK_REACH), position):
        run = run + 1 if _FIRST_GREEK <= text.codes[before] <= _LAST_GREEK else 0
        if run == 3:
            return True
    return False


@inner
def in_citation(text: Characters, position: int) -> bool:
    """Whether a character can be part of citation numbers such as "12", "13,14" or "15-17"."""
    is_link = text.codes[position] == ord(",") or role_at(text, position) & DASH != 0
    return is_link or kind_at(text, position) & DIGIT != 0
