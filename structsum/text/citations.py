"""Citations, known by their shape: marks that follow a stop, and runs of abbreviations.

    in 1790.[2, 3]      in cells.¹²      Cal. Welf. & Inst. Code § 300      103 Harv. L. Rev. 1

No list could hold the abbreviations of every code and journal. But they come in runs of
capitalized words, several with a full stop, that end at a section sign or a number.
"""

from typing import NamedTuple

from structsum.kernels.compiled import inner
from structsum.text.characters import DIGIT, LOWER, SPACE, UPPER, WORD, Characters
from structsum.text.lexicon import (
    ABBREVIATION,
    BEFORE_NUMBER,
    CONNECTIVE,
    JURISDICTION,
    LAW,
    NAME_PART,
    NEVER_FIRST,
    STARTER,
    look_up,
    next_word,
    word_start,
)
from structsum.text.punctuation import (
    CLOSER,
    QUOTE_MARK,
    RAISED,
    STOP,
    in_citation,
    kind_at,
    role_at,
)

_LONGEST_MARK = 40  # characters in brackets
_LONGEST_RUN = 8  # words on each side of a stop
_LONGEST_FIRST = 7  # letters of a run's first abbreviation: "Biochem."
_LONGEST_ABBREVIATION = 11  # of a later one: "Epidemiol."
_LONGEST_SMALL_WORD = 4  # in lower case within a run: "of", "tit."
_DOT, _COMMA, _SEMICOLON, _AND, _SQUARE, _ROUND = map(ord, ".,;&[(")
_SECTION_SIGNS = tuple(map(ord, "§¶"))
_WITHIN_RUN = tuple(map(ord, ".,&'’-"))

_NOTHING, _SECTION, _NUMBER = range(3)


class _Run(NamedTuple):
    """The capitalized words on one side of a full stop."""

    anchor: int  # what lies beyond them: _NOTHING, _SECTION or _NUMBER
    abbreviations: int  # that speak for a citation, as a title or a month does not
    others: int  # words with a full stop, such as initials


@inner
def after_mark(text: Characters, position: int, end: int) -> int:
    """The end of the mark of a citation or a footnote that starts here, or `position` if none does.

    A mark is raised, or is numbers in brackets, or is any short note in square ones: "[note 3]".
    """
    code = text.codes[position]
    if role_at(text, position) & RAISED:
        return position + 1
    if code == _COMMA and role_at(text, position - 1) & RAISED:  # "¹,²" or "¹, ²"
        ahead = position + 1 + (position + 2 < end and kind_at(text, position + 1) & SPACE != 0)
        return ahead if ahead < end and role_at(text, ahead) & RAISED else position
    if code not in (_SQUARE, _ROUND):
        return position
    is_numbers = True
    for ahead in range(position + 1, min(position + _LONGEST_MARK, end)):
        if role_at(text, ahead) & CLOSER:
            stands_apart = ahead + 1 == end or not kind_at(text, ahead + 1) & WORD
            is_mark = (is_numbers or stands_apart) if code == _SQUARE else is_numbers & stands_apart
            return ahead + 1 if is_mark else position
        between = kind_at(text, ahead) & SPACE != 0 or text.codes[ahead] == _SEMICOLON
        is_numbers &= between or in_citation(text, ahead)
    return position


@inner
def before_marks(text: Characters, start: int, end: int) -> int:
    """Where a sentence ends without the marks after its stop: "mud.13,14", "mud.[2, 3]"."""
    marks = end
    while marks > start and (in_citation(text, marks - 1) or role_at(text, marks - 1) & RAISED):
        marks -= 1
    while marks > start and role_at(text, marks - 1) & CLOSER:
        opening = marks - 1
        while opening > max(start, marks - _LONGEST_MARK) and text.codes[opening] not in (
            _SQUARE,
            _ROUND,
        ):
            opening -= 1
        if opening == start or after_mark(text, opening, marks) != marks:
            break
        marks = opening
    stop = marks - 1
    while stop > start and role_at(text, stop) & (CLOSER | QUOTE_MARK):
        stop -= 1
    if stop <= start or not role_at(text, stop) & STOP or marks == end:
        return end
    is_digit = kind_at(text, marks) & DIGIT != 0 and not role_at(text, marks) & RAISED
    is_decimal = is_digit and stop == marks - 1 and kind_at(text, stop - 1) & DIGIT != 0
    return end if is_decimal else marks


@inner
def is_within_citation(text: Characters, opening: int, stop: int, end: int) -> bool:
    """Whether a full stop is that of an abbreviation, in the citation of a law or a journal."""
    start = word_start(text, opening, stop)
    if not 1 < stop - start <= _LONGEST_ABBREVIATION or not kind_at(text, start) & UPPER:
        return False
    if stop + 2 < end and text.codes[stop + 2] == _AND:
        return True  # no sentence opens with it
    if not kind_at(text, stop - 1) & LOWER:
        return False
    ahead = _run_ahead(text, stop, end)
    if ahead.anchor == _NOTHING:
        return False
    behind = _run_behind(text, opening, start)
    word, word_end = next_word(text, stop, end)
    following = look_up(text, word, word_end)
    is_dotted = word_end < end and text.codes[word_end] == _DOT
    if following & JURISDICTION and is_dotted and not look_up(text, start, stop) & NAME_PART:
        return behind.anchor == _NUMBER  # it opens a citation: "in Ohio. Cal. Penal Code § 4"
    if behind.abbreviations:
        return True
    if stop - start > _LONGEST_FIRST:
        return False
    if ahead.anchor == _SECTION:
        return ahead.abbreviations > 0 or following & LAW != 0
    has_volume = behind.anchor == _NUMBER and ahead.others + behind.others > 0
    return has_volume or (is_dotted and ahead.abbreviations > 0)


@inner
def _run_ahead(text: Characters, stop: int, end: int) -> _Run:
    position, abbreviations, others, is_dotted = stop + 1, 0, 0, True
    for _ in range(_LONGEST_RUN):
        while position < end and (
            kind_at(text, position) & SPACE or text.codes[position] in _WITHIN_RUN
        ):
            position += 1
        if position == end:
            break
        if text.codes[position] in _SECTION_SIGNS:
            return _Run(_SECTION, abbreviations, others)
        if not kind_at(text, position) & WORD:
            break
        start, position = next_word(text, position, end)
        if kind_at(text, start) & DIGIT:
            if is_dotted:
                return _Run(_NUMBER, abbreviations, others)
            break
        flags = look_up(text, start, position)
        is_dotted = position < end and text.codes[position] == _DOT
        if not kind_at(text, start) & UPPER:
            if position - start > _LONGEST_SMALL_WORD or not (
                is_dotted or _joins(text, start, position)
            ):
                break
        elif is_dotted and position - start == 1:
            others += 1
        elif flags & (STARTER | CONNECTIVE):
            break
        elif is_dotted:
            is_common = flags & (ABBREVIATION | BEFORE_NUMBER) and not flags & JURISDICTION
            abbreviations += not is_common
    return _Run(_NOTHING, 0, 0)


@inner
def _run_behind(text: Characters, opening: int, position: int) -> _Run:
    """A stop within the sentence so far has been found to be an abbreviation's."""
    abbreviations = dotted = 0
    for _ in range(_LONGEST_RUN):
        while position > opening and (
            kind_at(text, position - 1) & SPACE or text.codes[position - 1] in (_DOT, _AND)
        ):
            position -= 1
        start = word_start(text, opening, position)
        if start < position and kind_at(text, start) & DIGIT:
            return _Run(_NUMBER, abbreviations, dotted - abbreviations)
        if start == position or not kind_at(text, start) & UPPER:
            break
        if text.codes[position] == _DOT and position - start > 1:
            flags = look_up(text, start, position)
            dotted += 1
            is_title = flags & (CONNECTIVE | ABBREVIATION | NAME_PART | BEFORE_NUMBER) != 0
            abbreviations += not is_title or flags & (JURISDICTION | NEVER_FIRST) != 0
        position = start
    return _Run(_NOTHING, abbreviations, dotted - abbreviations)


@inner
def _joins(text: Characters, start: int, end: int) -> bool:
    """Whether a word in lower case is "of", or the end of one with an apostrophe: "Gov't"."""
    is_of = end - start == 2 and text.codes[start] == ord("o") and text.codes[end - 1] == ord("f")
    return is_of or role_at(text, start - 1) & (CLOSER | QUOTE_MARK) != 0
