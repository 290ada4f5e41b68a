"""Datelines: the place and the source that a news report opens with.

    DENBY, England (Wire) --      (CNN) --      LONDON, Jan 5 (Reuters) -      WASHINGTON —

A label has the same shape ("FALSE - ", "NOT TRUE (Reuters Fact Check) - "), and to cut one changes
what the text says. So every part must be a name of the gazetteer, and the less a dateline shows of
itself, the more is asked of its surroundings. In doubt it stays.
"""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner, kernel
from structsum.text.characters import DIGIT, LOWER, SPACE, UPPER, WORD, Characters
from structsum.text.gazetteer import (
    AGENCY,
    CITY,
    MONTH,
    REGION,
    TOWN,
    Gazetteer,
    gazetteer,
    kinds_of_name,
)
from structsum.text.lexicon import LABEL, PARTICLE, STARTER, look_up, next_word
from structsum.text.punctuation import (
    CLAUSE_MARK,
    CLOSER,
    DASH,
    LINE_END,
    QUOTE_MARK,
    STOP,
    kind_at,
    role_at,
)
from structsum.text.spans import Spans

_LONGEST = 100  # characters
_PREAMBLE = 10  # sentences of headline, byline and editor's note that may come first

_COMMA, _HYPHEN, _SLASH, _OPEN, _CLOSE = map(ord, ",-/()")
_WITHIN_PLACE = tuple(map(ord, ",.'’"))


class _Place(NamedTuple):
    """A run of capitalized words, which may name a place and a date."""

    start: int
    end: int
    in_capitals: bool  # its words before the first comma


def without_datelines(characters: Characters, sentences: Spans) -> Spans:
    """The sentences, with every dateline left out. One that is nothing else is dropped."""
    starts = sentences.starts.copy()
    _pass_datelines(characters, gazetteer(), sentences, starts)
    kept = starts < sentences.ends
    if np.count_nonzero(kept) == len(kept):
        return Spans(sentences.offsets, starts, sentences.ends)
    starts = starts[kept]
    return Spans(starts.searchsorted(characters.offsets), starts, sentences.ends[kept])


@kernel
def _pass_datelines(
    text: Characters, names: Gazetteer, sentences: Spans, starts: np.ndarray
) -> None:
    """Move the start of each sentence past any dateline that covers it."""
    for string in range(len(sentences.offsets) - 1):
        first, stop = sentences.offsets[string], sentences.offsets[string + 1]
        body = bare_count = bare_sentence = bare_body = 0
        for sentence in range(first, stop):
            start, end = starts[sentence], sentences.ends[sentence]
            if start >= body:
                limit = min(start + _LONGEST, text.offsets[string + 1])
                place = _read_place(text, start, end, limit)
                if place.end < 0:
                    continue
                opens = not body and sentence - first < _PREAMBLE
                opens = opens and (sentence == first or _opens_line(text, start))
                sentence_end = _end_around(sentences.ends[sentence:stop], place.end)
                found = _after_agency(text, names, place, limit, sentence_end, opens)
                if found:
                    body = _after_repeats(text, names, found, sentence_end)
                bare = 0 if found else _after_bare_place(text, names, place, end)
                bare_count += bare > 0
                if bare and opens:
                    bare_sentence, bare_body = sentence, bare
            starts[sentence] = max(start, body)
        if bare_body and bare_count == 1:  # several are the entries of a glossary, or speakers
            starts[bare_sentence] = bare_body


@inner
def _read_place(text: Characters, position: int, end: int, limit: int) -> _Place:
    """Read up to a bracket or a dash. The result's `end` is -1 if anything else comes first."""
    first, in_capitals, has_comma = position, True, False
    # Only after a comma can a full stop have been taken for the sentence's end: "BOISE, Ida. (AP)"
    while position < limit and (position < end or has_comma):
        code, kind = text.codes[position], kind_at(text, position)
        if kind & WORD:
            start, kinds = position, 0
            while position < limit and kind_at(text, position) & WORD:
                kinds |= kind_at(text, position)
                position += 1
            if not (kinds & UPPER or (has_comma and (kind & DIGIT or _follows_day(text, start)))):
                if start == first:
                    break
                joined = not kind_at(text, start - 1) & SPACE  # Port-au-Prince
                if not (joined or look_up(text, start, position) & PARTICLE):
                    break
            in_capitals &= has_comma or kinds & LOWER == 0
        elif position > first and _joins_words(text, position, limit):
            position += 1
        elif code in (_OPEN, _SLASH) or role_at(text, position) & DASH:
            return _Place(first, position, in_capitals and position > first)
        elif code in _WITHIN_PLACE or (kind & SPACE and not role_at(text, position) & LINE_END):
            has_comma |= code == _COMMA
            position += 1
        else:
            break
    return _Place(first, -1, False)


@inner
def _after_agency(
    text: Characters, names: Gazetteer, place: _Place, limit: int, end: int, opens: bool
) -> int:
    """Where the report starts after "PLACE (Agency) --", or 0 if this is no dateline."""
    opening, _ = _pass_dash(text, place.end, limit)  # NEW YORK--(BUSINESS WIRE)--
    if opening == limit or text.codes[opening] not in (_OPEN, _SLASH):
        return 0
    closer, closing = _CLOSE if text.codes[opening] == _OPEN else _SLASH, opening
    while closing == opening or text.codes[closing] != closer:  # "(AP/AFP)" names two
        start = closing + 1
        closing = _next_of(text, start, min(limit, end), closer, _SLASH)
        if closing >= min(limit, end) or not kinds_of_name(names, text, start, closing) & AGENCY:
            return 0
    is_alone = place.start == place.end
    if not (is_alone or _is_place(text, names, place, has_agency=True)):
        return 0

    body, has_dash = _pass_dash(text, closing + 1, end)
    if _goes_on(text, body, end):
        return body * (has_dash and (place.in_capitals or is_alone))
    if not has_dash and body < end and role_at(text, body) & (STOP | CLAUSE_MARK | CLOSER):
        return 0  # "Washington (AP), which ..."
    run_in = body == closing + 1 and body < end  # (CNN)The
    sure = run_in or place.in_capitals or is_alone or (opens and has_dash)
    return body * (sure or ((has_dash or opens) and not _is_aside(text, body, end)))


@inner
def _after_repeats(text: Characters, names: Gazetteer, body: int, end: int) -> int:
    """Pass an agency that is given again: "Paris (CNN) -- (CNN) -- "."""
    while True:
        nowhere = _Place(body, body, False)
        found = _after_agency(text, names, nowhere, min(body + _LONGEST, end), end, False)
        if not found:
            return body
        body = found


@inner
def _after_bare_place(text: Characters, names: Gazetteer, place: _Place, end: int) -> int:
    """Where the report starts after "PLACE --", or 0 if this is no dateline."""
    body, has_dash = _pass_dash(text, place.end, end)
    if not has_dash or not place.in_capitals or _goes_on(text, body, end):
        return 0
    if not _is_place(text, names, place, has_agency=False):
        return 0
    return body * (_is_prose(text, body, end) and not _is_aside(text, body, end))


@inner
def _is_place(text: Characters, names: Gazetteer, place: _Place, has_agency: bool) -> bool:
    """Whether the words are a place, and then nothing but other places and a date.

    A city needs nothing more, a town needs a region or an agency, and a village needs both.
    """
    first_end = position = _next_of(text, place.start, place.end, _COMMA, _SLASH)
    has_region = False
    while position < place.end:
        start, position = position, _next_of(text, position + 1, place.end, _COMMA, _SLASH)
        kinds = _kinds_of_place(text, names, start, position)
        if not (kinds & (REGION | CITY | TOWN) or _is_date(text, names, start, position)):
            return False
        has_region |= kinds & REGION != 0 and text.codes[start] == _COMMA
    first = _kinds_of_place(text, names, place.start, first_end)
    if first & CITY or (first & TOWN and has_region) or (first & (TOWN | REGION) and has_agency):
        return True
    return has_agency and has_region and not _has_label(text, place.start, first_end)


@inner
def _kinds_of_place(text: Characters, names: Gazetteer, start: int, end: int) -> int:
    """Its flags in the gazetteer, with or without a first word such as that of "the Bahamas"."""
    word, word_end = next_word(text, start, end)
    kinds = kinds_of_name(names, text, start, end)
    if not kinds and look_up(text, word, word_end) & PARTICLE:
        return kinds_of_name(names, text, word_end, end) & REGION
    return kinds


@inner
def _is_date(text: Characters, names: Gazetteer, position: int, end: int) -> bool:
    """Whether every word is a number or a month."""
    while position < end:
        start, position = next_word(text, position, end)
        is_word = start < end and not kind_at(text, start) & DIGIT
        if is_word and not kinds_of_name(names, text, start, position) & MONTH:
            return False
    return True


@inner
def _has_label(text: Characters, position: int, end: int) -> bool:
    """Whether one of the words is in no village's name: "UPDATE", "NOT"."""
    while position < end:
        start, position = next_word(text, position, end)
        flags = look_up(text, start, position)
        if flags & LABEL or (flags & STARTER and not flags & PARTICLE):
            return True
    return False


@inner
def _follows_day(text: Characters, word: int) -> bool:
    """Whether a number stands before a word that is not its text's first: "5 janvier"."""
    return kind_at(text, word - 2) & DIGIT != 0


@inner
def _next_of(text: Characters, position: int, limit: int, one: int, other: int) -> int:
    """The first of two characters from `position` on, or `limit`."""
    while position < limit and text.codes[position] != one and text.codes[position] != other:
        position += 1
    return position


@inner
def _pass_dash(text: Characters, position: int, limit: int) -> tuple[int, bool]:
    """Pass white space and dashes, and tell whether there was a dash."""
    has_dash = False
    while position < limit and (kind_at(text, position) & SPACE or role_at(text, position) & DASH):
        has_dash |= role_at(text, position) & DASH != 0
        position += 1
    return position, has_dash


@inner
def _goes_on(text: Characters, body: int, end: int) -> bool:
    """Whether the next word is in lower case, and so opens no sentence."""
    word, word_end = next_word(text, body, end)
    for position in range(word, word_end):
        if not kind_at(text, position) & LOWER:
            return False
    return word < end


@inner
def _is_aside(text: Characters, body: int, end: int) -> bool:
    """Whether the dash before `body` is one of a pair: "NASA -- America's agency -- said"."""
    word, word_end = next_word(text, body, end)
    if look_up(text, word, word_end) & STARTER:
        return False
    dashes = 0
    for position in range(body + 1, end):
        if role_at(text, position) & DASH and not role_at(text, position - 1) & DASH:
            dashes += not _joins_words(text, position, end)
    return dashes % 2 == 1


@inner
def _is_prose(text: Characters, body: int, end: int) -> bool:
    """Whether a sentence follows, and not a headline or more capitals."""
    if body >= end or not role_at(text, end - 1) & (STOP | CLOSER | QUOTE_MARK):
        return False
    kinds = 0
    for position in range(body, end):
        kinds |= kind_at(text, position)
    return kinds & LOWER != 0


@inner
def _joins_words(text: Characters, dash: int, limit: int) -> bool:
    """Whether a mark is a hyphen, or a slash, with a word on each side."""
    if text.codes[dash] not in (_HYPHEN, _SLASH) or dash + 1 == limit:
        return False
    return kind_at(text, dash - 1) & kind_at(text, dash + 1) & WORD != 0


@inner
def _opens_line(text: Characters, start: int) -> bool:
    """Whether a sentence that is not its text's first has a line end before it."""
    while kind_at(text, start - 1) & SPACE:
        start -= 1
        if role_at(text, start) & LINE_END:
            return True
    return False


@inner
def _end_around(ends: np.ndarray, position: int) -> int:
    """The end of the sentence that holds a position."""
    for end in ends:
        if end > position:
            return end
    return position
