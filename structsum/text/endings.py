"""How a sentence ends."""

from structsum.kernels.compiled import inner
from structsum.text.characters import WORD, Characters
from structsum.text.citations import before_marks
from structsum.text.punctuation import (
    COLONS,
    QUESTION_MARK,
    STOP,
    is_greek_question_mark,
    kind_at,
    role_at,
)

FINISHED, QUESTION, LEADS_ON, UNFINISHED = range(4)  # stored features hold these


@inner
def ending_of(text: Characters, start: int, end: int) -> int:
    """FINISHED, QUESTION, LEADS_ON or UNFINISHED."""
    position = before_marks(text, start, end) - 1
    while position >= start and not kind_at(text, position) & WORD:
        role = role_at(text, position)
        if role & QUESTION_MARK or is_greek_question_mark(text, start, position):
            return QUESTION
        if role & STOP:
            return FINISHED
        if text.codes[position] in COLONS:
            return LEADS_ON
        position -= 1
    return UNFINISHED
