"""Which line breaks end a paragraph, a heading or a list item, and which only wrap a line."""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner
from structsum.text.characters import DIGIT, LOWER, SPACE, UPPER, WORD, Characters
from structsum.text.lexicon import (
    CONNECTIVE,
    STARTER,
    UNFINISHED,
    look_up,
    next_word,
    word_start,
)
from structsum.text.punctuation import BULLET, CLOSER, LINE_END, STOP, WIDE_STOP, kind_at, role_at

_NARROWEST_WRAP = 20
_WIDEST_WRAP = 140
_FULL_FRACTION = 0.75  # of the longest line, since text from a PDF wraps by width, not by count
_LONGEST_HEADING = 55
_LINES_PER_SENTENCE = 3
_LONGEST_LABEL = 2  # "12." can number an item; "1999." is a year
_NARROWEST_DOUBLE_SPACED = 40  # narrower lines with blank ones between are more likely a list
_LINES_PER_WRAP = 3  # at most, in a double-spaced text; the others end sentences or precede names
_SHORTEST_UNDERLINE = 3

_APART, _PAGE_BREAK = 1 << 30, -1
_RETURN, _FORM_FEED, _PARAGRAPH_SEPARATOR = 0x0D, 0x0C, 0x2029
_DOT, _COLON, _OPEN, _CLOSE, _COMMA, _HYPHEN = map(ord, ".:(),-")
_UNDERLINES = tuple(map(ord, "=-~"))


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
    """Cut after each line of one text that is not wrapped onto the next.

    Args:
        text: The texts, in normal form.
        starts: (lines,) where each line that is not blank starts.
        ends: (lines,) where each ends.
        cuts: (characters + 1,) true where no block may go on; set to true where one ends.
    """
    spacing = 2 if _is_double_spaced(text, starts, ends, cuts) else 1
    first = 0
    for last in range(len(starts)):
        if last + 1 < len(starts):
            feeds = _feeds(text, ends[last], starts[last + 1], cuts)
            if feeds == _PAGE_BREAK:  # the blank lines around it say nothing
                feeds = 1 if _runs_on(text, ends[last], starts[last + 1]) else _APART
            if feeds <= spacing:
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
def _feeds(text: Characters, end: int, start: int, cuts: np.ndarray) -> int:
    """How many lines end between two that are not blank; or else _APART, or _PAGE_BREAK."""
    feeds = returns = pages = 0
    for position in range(end, start + 1):
        code = text.codes[position]
        if cuts[position] or code == _PARAGRAPH_SEPARATOR:
            return _APART
        if code == _RETURN:
            returns += 1
        elif code == _FORM_FEED:
            pages += 1
        elif role_at(text, position) & LINE_END:
            feeds += 1
    return _PAGE_BREAK if pages else feeds if feeds else returns


@inner
def _runs_on(text: Characters, end: int, next_start: int) -> bool:
    """Whether a line ends in mid-sentence, by its last mark and the letter that follows."""
    if role_at(text, end - 1) & (STOP | CLOSER):
        return False
    last_word = word_start(text, max(end - _NARROWEST_WRAP, 0), end)
    if kind_at(text, next_start) & (WORD | UPPER | DIGIT) == WORD:
        return True
    return text.codes[end - 1] == _COMMA or look_up(text, last_word, end) & UNFINISHED != 0


@inner
def _is_double_spaced(
    text: Characters, starts: np.ndarray, ends: np.ndarray, cuts: np.ndarray
) -> bool:
    """Whether a text is wrapped at some width, with a blank line after every line."""
    width = 0
    for line in range(len(starts)):
        width = max(width, ends[line] - starts[line])
    if not _NARROWEST_DOUBLE_SPACED <= width <= _WIDEST_WRAP:
        return False
    wrapped = 0
    for line in range(len(starts) - 1):
        start, end, next_start = starts[line], ends[line], starts[line + 1]
        feeds = _feeds(text, end, next_start, cuts)
        if feeds == 1:
            return False
        is_full = end - start > _FULL_FRACTION * width
        wrapped += feeds == 2 and is_full and _runs_on(text, end, next_start)
    is_wrapped = wrapped > 0 and _LINES_PER_WRAP * wrapped >= len(starts) - 1
    return is_wrapped and _layout(text, starts, ends).stops > 0


@inner
def is_underline(text: Characters, start: int, end: int) -> bool:
    """Whether a line is a row of `=`, `-` or `~`."""
    mark = text.codes[start]
    for position in range(start, end):
        if text.codes[position] != mark:
            return False
    return end - start >= _SHORTEST_UNDERLINE and mark in _UNDERLINES


@inner
def _layout(text: Characters, starts: np.ndarray, ends: np.ndarray) -> _Layout:
    width = items = continued = stops = 0
    for line in range(len(starts)):
        start, end = starts[line], ends[line]
        width = max(width, end - start)
        if is_item(text, start, end):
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
def is_item(text: Characters, start: int, end: int) -> bool:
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
    if is_item(text, next_start, next_end) and (layout.items > 1 or last == _COLON):
        return False
    if last == _HYPHEN and end - 1 > start and word == next_start and kind_at(text, end - 2) & WORD:
        return True  # a broken word
    tail = end - (last == _DOT)
    last_word = word_start(text, start, tail)
    if last == _DOT and look_up(text, last_word, tail) & CONNECTIVE:
        return True
    if look_up(text, last_word, end) & UNFINISHED and kind_at(text, last_word) & LOWER:
        return True

    reach = end - start + 1 + word_end - word
    full = reach > _FULL_FRACTION * layout.width and layout.width >= _NARROWEST_WRAP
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
