"""Infer what kind each block of a plain text is. In doubt it is a paragraph."""

import numpy as np

from structsum.kernels.compiled import inner, kernel
from structsum.text.blocks import CODE, CONTENTS, HEADING, ITEM, PARAGRAPH, Blocks
from structsum.text.characters import DIGIT, IDEOGRAPH, LOWER, SPACE, WORD, Characters
from structsum.text.lexicon import next_word
from structsum.text.lines import is_item, is_underline
from structsum.text.punctuation import (
    CLAUSE_MARK,
    CLOSER,
    LINE_END,
    QUOTE_MARK,
    STOP,
    kind_at,
    next_with_role,
    role_at,
)

_LONGEST_HEADING = 80  # characters: one printed line. An ideograph counts as three
_LONGEST_SECTION_NUMBER = 2  # digits; "1999" opens a sentence
_DEEPEST_HEADING = 6
_FEWEST_LEADER_DOTS = 4  # three are an ellipsis
_LONGEST_PAGE_NUMBER = 5  # characters
_FEWEST_SLASHES = 2  # "and/or" has one

_DOT, _HASH, _EQUALS, _SLASH, _BACKSLASH, _COLON, _TILDE = map(ord, ".#=/\\:~")
_ELLIPSIS, _MIDDLE_DOT = map(ord, "…·")
_ROMAN_DIGITS = tuple(map(ord, "ivxl"))
_B, _Y = map(ord, "by")


def infer_kinds(text: Characters, blocks: Blocks, is_spoken: np.ndarray) -> None:
    """Set the kinds and levels of some paragraphs.

    Args:
        text: The texts, in normal form.
        blocks: Their blocks, which are changed.
        is_spoken: (blocks,) which are turns of speech, and stay paragraphs.
    """
    offsets, starts, ends, kinds, levels, *_ = blocks
    _infer(text, offsets, starts, ends, is_spoken, kinds, levels)


@kernel
def _infer(
    text: Characters,
    offsets: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    is_spoken: np.ndarray,
    kinds: np.ndarray,
    levels: np.ndarray,
) -> None:
    for string in range(len(offsets) - 1):
        first, stop = offsets[string], offsets[string + 1]
        for block in range(first, stop):
            if not is_spoken[block]:
                kinds[block], levels[block] = _kind_by_shape(text, starts[block], ends[block])
        # Backwards, since a heading is known by what follows it.
        for block in range(stop - 2, first - 1, -1):
            start, end, below = starts[block], ends[block], block + 1
            if is_spoken[block] or kinds[block] > ITEM or not _is_one_short_line(text, start, end):
                continue
            if is_underline(text, starts[below], ends[below]):
                if _line_ends(text, end, starts[below]) == 1:
                    kinds[block] = HEADING
                    levels[block] = 1 if text.codes[starts[below]] == _EQUALS else 2
                continue
            above = block - 1
            is_set_off = block == first or _is_finished(text, starts[above], ends[above])
            is_set_off = is_set_off or _line_ends(text, ends[above], start) > 1
            if kinds[block] == ITEM:  # "2. Costs", unless it is one of a list
                is_listed = kinds[below] == ITEM or (block > first and kinds[above] == ITEM)
                is_set_off = is_set_off and not is_listed and kind_at(text, start) & DIGIT != 0
            opens_text = kinds[below] == ITEM or _is_finished(text, starts[below], ends[below])
            if kinds[below] == HEADING:  # a chapter's heading, but not a run of short lines
                opens_text = below + 1 < stop and kinds[below + 1] != HEADING
            if is_set_off and opens_text and _reads_as_heading(text, start, end):
                kinds[block], levels[block] = HEADING, _depth_of_number(text, start, end)


@inner
def _kind_by_shape(text: Characters, start: int, end: int) -> tuple[int, int]:
    """The kind and level that a block has by itself."""
    if _ends_in_leader(text, start, end):
        line_end = next_with_role(text, start, end, LINE_END)
        if _ends_in_leader(text, start, line_end):
            return CONTENTS, 0
    if _is_path(text, start, end) or is_underline(text, start, end):
        return CODE, 0
    hashes = 0
    while start + hashes < end and text.codes[start + hashes] == _HASH:
        hashes += 1
    if 0 < hashes <= _DEEPEST_HEADING and start + hashes < end:
        is_spaced = kind_at(text, start + hashes) & SPACE != 0
        if is_spaced and next_with_role(text, start, end, LINE_END) == end:
            return HEADING, hashes
    return (ITEM, 1) if is_item(text, start, end) else (PARAGRAPH, 0)


@inner
def _ends_in_leader(text: Characters, start: int, end: int) -> bool:
    """Whether a line ends in a row of dots and a page's number."""
    position = end
    while position > start and (
        kind_at(text, position - 1) & DIGIT or text.codes[position - 1] in _ROMAN_DIGITS
    ):
        position -= 1
    if not 0 < end - position <= _LONGEST_PAGE_NUMBER:
        return False
    dots = 0
    while position > start:
        position -= 1
        code = text.codes[position]
        if code in (_DOT, _MIDDLE_DOT, _ELLIPSIS):
            dots += 3 if code == _ELLIPSIS else 1
        elif not kind_at(text, position) & SPACE:
            break
    return dots > _FEWEST_LEADER_DOTS  # the first may be a full stop


@inner
def _is_path(text: Characters, start: int, end: int) -> bool:
    """Whether a block is one file's path or one web address, and nothing else."""
    slashes, is_rooted = 0, text.codes[start] in (_SLASH, _BACKSLASH, _TILDE, _DOT)
    for position in range(start, end):
        code = text.codes[position]
        if kind_at(text, position) & (SPACE | IDEOGRAPH):
            return False
        if code in (_SLASH, _BACKSLASH):
            slashes += 1
            is_rooted |= position > start and text.codes[position - 1] == _COLON
    return is_rooted and slashes >= _FEWEST_SLASHES


@inner
def _is_one_short_line(text: Characters, start: int, end: int) -> bool:
    if end - start > _LONGEST_HEADING:
        return False
    width = 0
    for position in range(start, end):
        width += 3 if kind_at(text, position) & IDEOGRAPH else 1
    return width <= _LONGEST_HEADING and next_with_role(text, start, end, LINE_END) == end


@inner
def _line_ends(text: Characters, start: int, end: int) -> int:
    """How many lines end in some white space."""
    count = 0
    for position in range(start, end):
        is_second_half = text.codes[position] == 10 and text.codes[position - 1] == 13
        count += role_at(text, position) & LINE_END != 0 and not is_second_half
    return count


@inner
def _is_finished(text: Characters, start: int, end: int) -> bool:
    """Whether a block ends as a sentence or a list's lead-in does."""
    while end - 1 > start and role_at(text, end - 1) & (CLOSER | QUOTE_MARK):
        end -= 1
    return role_at(text, end - 1) & STOP != 0 or text.codes[end - 1] == _COLON


@inner
def _reads_as_heading(text: Characters, start: int, end: int) -> bool:
    """Whether a line opens with no small letter, ends with no mark, and is no byline."""
    word, word_end = next_word(text, start, end)
    if word > start or kind_at(text, word) & LOWER or _is_finished(text, start, end):
        return False
    if word_end - word == 2 and text.lower[text.codes[word]] == _B:
        return text.lower[text.codes[word + 1]] != _Y
    has_letter = False
    for position in range(start, end):
        has_letter |= kind_at(text, position) & (WORD | DIGIT) == WORD
    return has_letter and not role_at(text, end - 1) & CLAUSE_MARK


@inner
def _depth_of_number(text: Characters, position: int, end: int) -> int:
    """A heading's level: 2 for "3.1 Costs", and 1 if it has no number."""
    depth = 0
    while position < end and kind_at(text, position) & DIGIT:
        word, position = next_word(text, position, end)
        if position - word > _LONGEST_SECTION_NUMBER:
            break
        depth += 1
        position += position < end and text.codes[position] == _DOT
    return max(depth, 1)
