"""What a sentence's marks say of it, as flags. Every batch has them, whatever its families."""

import numpy as np

from structsum.kernels.compiled import inner, kernel
from structsum.text.characters import DIGIT, IDEOGRAPH, QUOTE, SPACE, WORD, Characters
from structsum.text.endings import ending_of
from structsum.text.punctuation import CLAUSE_MARK, STOPLESS, kind_at, role_at

ENDING = 3  # the two bits that hold `ending_of`
OPENS_QUOTATION = 4  # its first quotation mark opens one
CLOSES_QUOTATION = 8  # or else closes one
ODD_QUOTES = 16
MACHINE_TEXT = 32  # code, a path, a line of a log or a row of numbers
FORM_FIELD = 64  # it has a box to tick or a blank to fill in

_FEWEST_CODE_MARKS = 3
_CHARACTERS_PER_CODE_MARK = 25  # at most; prose with a few slashes or brackets has more
_FEWEST_LETTERS = 0.4  # of its visible characters; a sentence of results has about 0.6
_LONGEST_WORD = 24  # characters
_TIMESTAMP_WITHIN = 32  # characters of its start
_SHORTEST_BLANK = 4  # underscores

_CODE_MARKS = np.isin(np.arange(128), list(map(ord, "{}<>=|\\_;")))
_BOXES = tuple(map(ord, "☐☑☒"))
_ALWAYS_OPEN = tuple(map(ord, "`„「『"))
_APOSTROPHE, _BACKTICK, _UNDERSCORE, _COLON, _GUILLEMET = map(ord, "'`_:«")


def sentence_shapes(characters: Characters, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(spans,) the flags above."""
    shapes = np.empty(len(starts), np.uint8)
    _describe(characters, starts, ends, shapes)
    return shapes


@kernel
def _describe(text: Characters, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    for span in range(len(starts)):
        start, end = starts[span], ends[span]
        flags = ending_of(text, start, end)
        letters = spaces = code_marks = run = longest_run = 0
        for position in range(np.uint64(start), np.uint64(end)):
            code = text.codes[position]
            kind = text.kinds[code]
            letters += kind & (WORD | DIGIT) == WORD
            spaces += kind & SPACE
            run = (run + 1) * (kind & (SPACE | IDEOGRAPH) == 0)
            longest_run = max(longest_run, run)
            if not kind & (WORD | SPACE):
                code_marks += code < len(_CODE_MARKS) and _CODE_MARKS[code]
                flags = _with_mark(text, start, np.int64(position), end, flags)  # type: ignore[arg-type]
        visible = end - start - spaces
        is_code = code_marks >= max(_FEWEST_CODE_MARKS, visible / _CHARACTERS_PER_CODE_MARK)
        is_path = longest_run > max(_LONGEST_WORD, visible / 2) and letters < visible - 2
        is_path = is_path and text.codes[start] < 128 and not role_at(text, end - 1) & STOPLESS
        if is_code or is_path or letters < _FEWEST_LETTERS * visible:
            flags |= MACHINE_TEXT
        out[span] = flags


@inner
def _with_mark(text: Characters, start: int, position: int, end: int, flags: int) -> int:
    """The flags, with what one mark of punctuation adds."""
    code = text.codes[position]
    is_doubled = position > start and text.codes[position - 1] == code
    if code in (_APOSTROPHE, _BACKTICK):  # tokenized text quotes with two of these
        is_quote = is_doubled
    else:
        is_quote = kind_at(text, position) & QUOTE != 0
    if is_quote:
        if not flags & (OPENS_QUOTATION | CLOSES_QUOTATION):
            flags |= OPENS_QUOTATION if _opens(text, start, position, end) else CLOSES_QUOTATION
        return flags ^ ODD_QUOTES
    if code in _BOXES and position > start:  # at the start it is the bullet of a task
        return flags | FORM_FIELD
    if code == _UNDERSCORE and _run_of(text, position, end) >= _SHORTEST_BLANK:
        return flags | FORM_FIELD
    if code == _COLON and position < start + _TIMESTAMP_WITHIN and _is_time(text, position, end):
        return flags | MACHINE_TEXT * (flags & ENDING != 0 or kind_at(text, start) & DIGIT != 0)
    return flags


@inner
def _opens(text: Characters, start: int, position: int, end: int) -> bool:
    code = text.codes[position]
    if code == _APOSTROPHE or position + 1 == end:
        return False
    if code in _ALWAYS_OPEN or position == start or kind_at(text, position + 1) & WORD:
        return True
    ends_clause = kind_at(text, position + 1) & SPACE or role_at(text, position + 1) & CLAUSE_MARK
    return kind_at(text, position - 1) & SPACE != 0 and (code == _GUILLEMET or not ends_clause)


@inner
def _run_of(text: Characters, position: int, end: int) -> int:
    length = 1
    while length < _SHORTEST_BLANK and position + length < end:
        if text.codes[position + length] != text.codes[position]:
            break
        length += 1
    return length


@inner
def _is_time(text: Characters, colon: int, end: int) -> bool:
    """Whether a colon is followed by minutes and seconds, as in "10:04:59"."""
    if colon + 5 >= end or text.codes[colon + 3] != _COLON:
        return False
    digits = kind_at(text, colon + 1) & kind_at(text, colon + 2)
    return digits & kind_at(text, colon + 4) & kind_at(text, colon + 5) & DIGIT != 0
