"""Which full stops, question marks and the like end a sentence."""

import numpy as np

from structsum.core.compiled import inner, kernel
from structsum.text.characters import DIGIT, IDEOGRAPH, LOWER, SPACE, UPPER, WORD, Characters
from structsum.text.lexicon import (
    ABBREVIATION,
    AFTER_ORDINAL,
    BEFORE_NUMBER,
    BEFORE_ORDINAL,
    CONNECTIVE,
    NAME_PART,
    SPEECH,
    STARTER,
    look_up,
    next_word,
    word_start,
)
from structsum.text.punctuation import (
    CLAUSE_MARK,
    CLOSER,
    QUOTE_MARK,
    STOP,
    WIDE_STOP,
    kind_at,
    role_at,
)

_ORDINAL = 2 * AFTER_ORDINAL  # a flag beyond those of the lexicon: a number that may be one

_DOT, _WIDE_DOT, _ELLIPSIS, _COLON, _APOSTROPHE, _BRACKET, _CLOSE = map(ord, ".．…:'[)")
_QUOTATIVE = ord("と")  # Japanese: 「はい。」と言った
_LOOK_AHEAD = 40  # characters; a bound keeps the time linear whatever the text
_LONGEST_SPEAKER = 3  # words


@kernel
def cut_sentences(text: Characters, starts: np.ndarray, ends: np.ndarray, cuts: np.ndarray) -> None:
    """Cut each of the given blocks after every sentence."""
    for block in range(len(starts)):
        end = ends[block]
        opening, _ = next_word(text, starts[block], end)
        uncased = opening < end and kind_at(text, opening) & LOWER != 0
        first = position = opening
        while position < end:
            if not role_at(text, position) & STOP:
                position += 1
                continue
            after = _end_of_marks(text, position, end)
            if after < end and _ends_sentence(text, opening, position, after, end, uncased):
                cuts[after] = True
                after, _ = next_word(text, after, end)
                opening = after
            position = after
        if opening == first:
            _cut_unspaced(text, first, end, cuts)


@inner
def _end_of_marks(text: Characters, stop: int, end: int) -> int:
    """Pass the further stops, closing marks and footnote numbers that belong with a stop."""
    wide = role_at(text, stop) & WIDE_STOP
    position = stop + 1
    while position < end:
        role, ahead = role_at(text, position), position + 1
        if role & (STOP | CLOSER):
            belongs = True
        elif role & QUOTE_MARK:
            belongs = not wide and (ahead == end or not kind_at(text, ahead) & UPPER)
        elif text.codes[position] == _BRACKET:
            while ahead < end and kind_at(text, ahead) & DIGIT:
                ahead += 1
            belongs = ahead < end and role_at(text, ahead) & CLOSER != 0
        elif kind_at(text, position) & SPACE:  # as in ". . .", French quotes and tokenized text
            doubled = ahead + 1 < end and text.codes[ahead] == text.codes[ahead + 1] == _APOSTROPHE
            ahead += doubled
            role = role_at(text, ahead)
            closes = role & (STOP | CLOSER | role_at(text, position - 1) & QUOTE_MARK) != 0
            belongs = (doubled or closes) and (
                ahead + 1 == end or not kind_at(text, ahead + 1) & WORD
            )
        else:
            belongs = False
        if not belongs:
            break
        position = ahead
    return position


@inner
def _ends_sentence(
    text: Characters, opening: int, stop: int, after: int, end: int, uncased: bool
) -> bool:
    """Whether the marks from `stop` to `after` end the sentence that starts at `opening`."""
    word, word_end = next_word(text, after, min(after + _LOOK_AHEAD, end))
    if word == end:
        return False
    before, kind = kind_at(text, stop - 1), kind_at(text, word)
    closed = role_at(text, after - 1) & (CLOSER | QUOTE_MARK) != 0
    bracketed = text.codes[after - 1] == _CLOSE
    if role_at(text, stop) & WIDE_STOP:
        in_number = before & kind_at(text, after) & DIGIT != 0 and text.codes[stop] == _WIDE_DOT
        return not (in_number or (closed and text.codes[after] == _QUOTATIVE))
    if not kind_at(text, after) & SPACE:
        opens_quote = role_at(text, after) & QUOTE_MARK != 0 and before & LOWER != 0
        return opens_quote or before & kind & IDEOGRAPH != 0

    flags = look_up(text, word, word_end)
    initial = word_end - word == 1 and word_end < end and text.codes[word_end] == _DOT
    starter = flags & STARTER != 0 and not initial
    lower = kind & LOWER != 0
    for position in range(word, word_end):  # eBay and mRNA start sentences as they are
        lower &= kind_at(text, position) & UPPER == 0
    dots = 0
    for position in range(stop, after):
        dots += text.codes[position] == _DOT

    if text.codes[stop] == _ELLIPSIS or dots > 1 + closed:
        return kind & UPPER != 0 and (closed or dots > 3 or (starter and word_end - word > 1))
    if text.codes[stop] != _DOT:
        if lower:
            return not closed and (uncased or starter)
        return starter if bracketed else not (closed and _names_speaker(text, word, end))
    previous = _word_before(text, opening, stop, uncased)
    if previous & CONNECTIVE or (previous & BEFORE_NUMBER and kind & DIGIT):
        return False
    if previous & _ORDINAL and flags & AFTER_ORDINAL:
        return False
    if previous & ABBREVIATION:
        return not lower and (starter or (closed and not bracketed))
    return not lower or uncased or (starter and not closed)


@inner
def _word_before(text: Characters, opening: int, stop: int, uncased: bool) -> int:
    """What the word before a full stop is, in the flags of the lexicon."""
    start = word_start(text, opening, stop)
    if start == stop:
        return 0
    longest = stop - start
    dotted = False
    while start - 1 > opening and text.codes[start - 1] == _DOT and stop - start < _LOOK_AHEAD:
        part = word_start(text, opening, start - 1)
        if part == start - 1:
            break
        longest, start, dotted = max(longest, start - 1 - part), part, True
    kind = kind_at(text, start)
    if kind & DIGIT:
        if longest > 2 or not kind_at(text, stop - 1) & DIGIT:
            return 0
        if start == opening or text.codes[max(start - 2, opening)] == _COLON:
            return CONNECTIVE  # the number of an item or a section
        before = look_up(text, word_start(text, opening, start - 1), start - 1)
        return CONNECTIVE if before & BEFORE_ORDINAL else _ORDINAL
    flags = look_up(text, start, stop)
    if longest == 1 and not dotted:
        if start == opening:
            return CONNECTIVE
        attached = role_at(text, start - 1) & (CLOSER | QUOTE_MARK) != 0  # didn't.
        return 0 if attached or kind & IDEOGRAPH else ABBREVIATION
    if (dotted and longest <= 2) or (flags & NAME_PART and (uncased or kind & UPPER != 0)):
        return flags | ABBREVIATION
    return flags


@inner
def _names_speaker(text: Characters, position: int, end: int) -> bool:
    """Whether the words after a quotation only say who spoke: "Why?" Smith asked."""
    limit = min(position + _LOOK_AHEAD, end)
    for _ in range(_LONGEST_SPEAKER + 1):
        word, position = next_word(text, position, limit)
        if look_up(text, word, position) & SPEECH:
            return position == end or text.codes[position] != _COLON
        if position == limit or not kind_at(text, word) & UPPER:
            return False
        if not kind_at(text, position) & SPACE:
            return False
    return False


@inner
def _cut_unspaced(text: Characters, start: int, end: int, cuts: np.ndarray) -> None:
    """Cut "like.This", in a block whose sentences were joined with no space."""
    for stop in range(start + 1, end - 2):
        if not role_at(text, stop) & STOP or not kind_at(text, stop + 1) & UPPER:
            continue
        before = word_start(text, start, stop)
        _, after = next_word(text, stop, end)
        if before == start or stop - before < 2 or after == end:
            continue
        in_name = (
            kind_at(text, stop - 1) & UPPER != 0
            or text.codes[before - 1] == _DOT
            or look_up(text, before, stop) & (CONNECTIVE | ABBREVIATION) != 0
        )
        prose = kind_at(text, after) & SPACE or role_at(text, after) & (CLAUSE_MARK | QUOTE_MARK)
        if prose and not in_name:
            cuts[stop + 1] = True
