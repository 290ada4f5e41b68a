"""Which line breaks end a paragraph, a heading or a list item, and which only wrap a line."""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner
from structsum.text.characters import DIGIT, LOWER, SPACE, UPPER, Characters
from structsum.text.lexicon import (
    CONNECTIVE,
    STARTER,
    UNFINISHED,
    look_up,
    next_word,
    word_start,
)
from structsum.text.punctuation import BULLET, LINE_END, STOP, WIDE_STOP, kind_at, role_at

_NARROWEST_WRAP = 20
_WIDEST_WRAP = 140
_FULL_SHARE = 0.75  # of the longest line, since text from a PDF wraps by width, not by count
_LONGEST_HEADING = 55
_LINES_PER_SENTENCE = 3
_LONGEST_LABEL = 2  # "12." can number an item; "1999." is a year

_RETURN, _PARAGRAPH_SEPARATOR = 0x0D, 0x2029
_DOT, _COLON, _OPEN, _CLOSE = map(ord, ".:()")


class _Layout(NamedTuple):
    """What the lines of one paragraph have in common."""

    width: int
    lines: int
    items: int  # lines that start with a bullet or a number
    continued: int  # other lines that start in lower case
    stops: int


@inner
def cut_lines(text: Characters, cuts: np.ndarray) -> None:
    """Set `cuts`, of shape (characters + 1,), at every line end."""
    for position in range(len(text.codes)):
        if role_at(text, position) & LINE_END:
            cuts[position] = True


@inner
def cut_blocks(text: Characters, starts: np.ndarray, ends: np.ndarray, cuts: np.ndarray) -> None:
    """Cut after each line that is not wrapped onto the next.

    Args:
        text: The texts, in normal form.
        starts: (lines,) where each line that is not blank starts.
        ends: (lines,) where each ends.
        cuts: (characters + 1,) true between texts; set to true where a block ends.
    """
    first = 0
    for last in range(len(starts)):
        if last + 1 < len(starts) and _adjacent(text, ends[last], starts[last + 1], cuts):
            continue
        cuts[ends[last]] = True
        if last > first:
            layout = _layout(text, starts[first : last + 1], ends[first : last + 1])
            for line in range(first, last):
                if not _wraps(
                    text, layout, starts[line], ends[line], starts[line + 1], ends[line + 1]
                ):
                    cuts[ends[line]] = True
        first = last + 1


@inner
def _adjacent(text: Characters, end: int, start: int, cuts: np.ndarray) -> bool:
    """Whether two lines are of one text, with no blank line between them."""
    feeds = returns = 0
    for position in range(end, start):
        code = text.codes[position]
        if cuts[position] or code == _PARAGRAPH_SEPARATOR:
            return False
        if code == _RETURN:
            returns += 1
        elif role_at(text, position) & LINE_END:
            feeds += 1
    return not cuts[start] and (feeds if feeds else returns) == 1


@inner
def _layout(text: Characters, starts: np.ndarray, ends: np.ndarray) -> _Layout:
    width = items = continued = stops = 0
    for line in range(len(starts)):
        start, end = starts[line], ends[line]
        width = max(width, end - start)
        if _is_item(text, start, end):
            items += 1
        elif kind_at(text, start) & LOWER:
            continued += 1
        for position in range(min(start + _LONGEST_LABEL + 1, end - 1), end):
            mark = role_at(text, position)
            if mark & STOP:
                word, _ = next_word(text, position, min(position + 2, end))
                stops += mark & WIDE_STOP != 0 or word > position + 1 or word == end
    stops += text.codes[ends[-1] - 1] == _COLON
    return _Layout(width, len(starts), items, continued, stops)


@inner
def _is_item(text: Characters, start: int, end: int) -> bool:
    """Whether a line starts like "- ", "•", "1. ", "b) " or "(3) "."""
    code = text.codes[start]
    if role_at(text, start) & BULLET:
        return code > 127 or (start + 1 < end and kind_at(text, start + 1) & SPACE != 0)
    label, after = next_word(text, start, end)
    if label != start + (code == _OPEN) or after - label > _LONGEST_LABEL or after + 1 >= end:
        return False
    kind = kind_at(text, label)
    numbers = kind & DIGIT != 0 or (kind & LOWER != 0 and after - label == 1)
    closed = text.codes[after] == _CLOSE or (text.codes[after] == _DOT and numbers)
    return closed and kind_at(text, after + 1) & SPACE != 0


@inner
def _wraps(
    text: Characters, layout: _Layout, start: int, end: int, next_start: int, next_end: int
) -> bool:
    """Whether a line goes on in the next one."""
    opening, _ = next_word(text, start, end)
    word, word_end = next_word(text, next_start, next_end)
    if opening == end or word == next_end:
        return False  # a rule, or the underline of a heading
    last = text.codes[end - 1]
    if _is_item(text, next_start, next_end) and (layout.items > 1 or last == _COLON):
        return False
    tail = end - (last == _DOT)
    last_word = word_start(text, start, tail)
    if last == _DOT and look_up(text, last_word, tail) & CONNECTIVE:
        return True
    if look_up(text, last_word, end) & UNFINISHED and kind_at(text, last_word) & LOWER:
        return True

    reach = end - start + 1 + word_end - word
    full = reach > _FULL_SHARE * layout.width and layout.width >= _NARROWEST_WRAP
    kind = kind_at(text, word)
    if kind & LOWER:
        if role_at(text, end - 1) & STOP:
            return full
        if layout.stops:
            return full or layout.continued < layout.lines
        indented = not role_at(text, next_start - 1) & LINE_END
        return full and (indented or not kind_at(text, opening) & LOWER)
    if not full or not layout.stops or layout.width > _WIDEST_WRAP:
        return False
    if not (kind & UPPER and kind_at(text, word_end - 1) & LOWER):
        return True  # a number, capitals throughout, or a script without case
    if look_up(text, word, word_end) & STARTER:
        return layout.continued > 0 and reach > layout.width  # it would not have fitted
    prose = layout.lines <= _LINES_PER_SENTENCE * layout.stops
    return layout.continued > 0 or (prose and end - start > _LONGEST_HEADING)
