"""Datelines: the place and the source that a news report opens with.

    DENBY, England (Wire) --      (CNN) --      LONDON, Jan 5 (Reuters) -      WASHINGTON —

An ordinary sentence can open in the same shape ("The Red Cross (ICRC) -- Geneva's oldest ..."),
so the less a dateline shows of itself, the more is asked of its surroundings. In doubt it stays.
"""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner, kernel
from structsum.text.characters import DIGIT, LOWER, SPACE, UPPER, WORD, Characters
from structsum.text.lexicon import AGENCY, LABEL, PARTICLE, STARTER, look_up, next_word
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
_LONGEST_SOURCE = 4  # words
_LONGEST_BARE_PLACE = 3  # words before any comma, where no source follows
_PREAMBLE = 10  # sentences of headline, byline and editor's note that may come first
_LETTER_BITS = 5

_COMMA, _HYPHEN, _SLASH, _OPEN, _CLOSE = map(ord, ",-/()")
_WITHIN_PLACE = tuple(map(ord, ",.'’"))


class _Place(NamedTuple):
    """A run of capitalized words, which may name a place and a date."""

    end: int
    words: int  # before the first comma
    in_capitals: bool  # those words
    has_comma: bool
    initials: int  # of all its capitalized words, packed


def without_datelines(characters: Characters, sentences: Spans) -> Spans:
    """The sentences, with every dateline left out. One that is nothing else is dropped."""
    starts = sentences.starts.copy()
    _pass_datelines(characters, sentences, starts)
    kept = starts < sentences.ends
    starts = starts[kept]
    return Spans(starts.searchsorted(characters.offsets), starts, sentences.ends[kept])


@kernel
def _pass_datelines(text: Characters, sentences: Spans, starts: np.ndarray) -> None:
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
                found = _after_source(text, start, place, limit, sentence_end, opens)
                if found:
                    body = _after_repeats(text, found, sentence_end)
                bare = 0 if found else _after_bare_place(text, start, place, end)
                bare_count += bare > 0
                if bare and opens:
                    bare_sentence, bare_body = sentence, bare
            starts[sentence] = max(start, body)
        if bare_body and bare_count == 1:  # several are the entries of a glossary, or speakers
            starts[bare_sentence] = bare_body


@inner
def _read_place(text: Characters, position: int, end: int, limit: int) -> _Place:
    """Read up to a bracket or a dash. The result's `end` is -1 if anything else comes first."""
    words = initials = 0
    in_capitals, has_comma = True, False
    # Only after a comma can a full stop have been taken for the sentence's end: "BOISE, Ida. (AP)"
    while position < limit and (position < end or has_comma):
        code, kind = text.codes[position], kind_at(text, position)
        if kind & WORD:
            start, kinds = position, 0
            while position < limit and kind_at(text, position) & WORD:
                kinds |= kind_at(text, position)
                position += 1
            if kinds & UPPER:
                initials = initials << _LETTER_BITS | code % 2**_LETTER_BITS
            elif not (has_comma and kind & DIGIT):
                joined = words and not kind_at(text, start - 1) & SPACE  # Port-au-Prince
                if not (joined or (words and look_up(text, start, position) & PARTICLE)):
                    break
            if not has_comma:
                words += 1
                in_capitals &= kinds & LOWER == 0
        elif code == _HYPHEN and words and _joins_words(text, position, limit):
            position += 1
        elif code in (_OPEN, _SLASH) or role_at(text, position) & DASH:
            return _Place(position, words, in_capitals and words > 0, has_comma, initials)
        elif code in _WITHIN_PLACE or (kind & SPACE and not role_at(text, position) & LINE_END):
            has_comma |= code == _COMMA
            position += 1
        else:
            break
    return _Place(-1, words, False, has_comma, initials)


@inner
def _after_source(
    text: Characters, start: int, place: _Place, limit: int, end: int, opens: bool
) -> int:
    """Where the report starts after "PLACE (Source) --", or 0 if this is no dateline."""
    opening, _ = _pass_dash(text, place.end, limit)  # NEW YORK--(BUSINESS WIRE)--
    if opening == limit or text.codes[opening] not in (_OPEN, _SLASH):
        return 0
    closing, words, letters = opening + 1, 1, 0
    while closing < limit and text.codes[closing] != (
        _CLOSE if text.codes[opening] == _OPEN else _SLASH
    ):
        words += kind_at(text, closing) & SPACE != 0
        letters = letters << _LETTER_BITS | text.codes[closing] % 2**_LETTER_BITS
        closing += 1
    length = closing - opening - 1
    if closing >= min(limit, end) or length < 2 or words > _LONGEST_SOURCE:
        return 0
    if length <= place.words and (place.initials ^ letters) % 2 ** (_LETTER_BITS * length) == 0:
        return 0  # The Associated Press (AP)

    body, has_dash = _pass_dash(text, closing + 1, end)
    word, word_end = next_word(text, opening, closing)
    is_agency = look_up(text, word, word_end) & AGENCY != 0
    if _goes_on(text, body, end):
        return body * (is_agency and has_dash and (place.in_capitals or not place.words))
    if is_agency:
        run_in = body == closing + 1 and body < end  # (CNN)The
        sure = run_in or place.in_capitals or not place.words or (opens and has_dash)
        if not has_dash and body < end and role_at(text, body) & (STOP | CLAUSE_MARK | CLOSER):
            return 0  # "Jane Ode (AP), who ..."
        return body * (sure or ((has_dash or opens) and not _is_aside(text, body, end)))
    if not has_dash or not kind_at(text, word) & UPPER or look_up(text, word, word_end) & LABEL:
        return 0
    if place.in_capitals and place.has_comma:
        return body
    if not place.words:
        return body * (opens and opening == start)
    if not opens or not (place.in_capitals or place.has_comma) or _is_label(text, start, place):
        return 0  # "Ada Ode (Mayor) - We met today."
    return body * (_is_prose(text, body, end) and not _is_aside(text, body, end))


@inner
def _after_repeats(text: Characters, body: int, end: int) -> int:
    """Pass a source that is given again: "Denby (CNN) -- (CNN) -- "."""
    while True:
        nowhere = _Place(body, 0, False, False, 0)
        found = _after_source(text, body, nowhere, min(body + _LONGEST, end), end, False)
        if not found:
            return body
        body = found


@inner
def _after_bare_place(text: Characters, start: int, place: _Place, end: int) -> int:
    """Where the report starts after "PLACE --", or 0 if this is no dateline."""
    body, has_dash = _pass_dash(text, place.end, end)
    if not has_dash or not place.in_capitals or place.words > _LONGEST_BARE_PLACE:
        return 0
    if _is_label(text, start, place) or _goes_on(text, body, end):
        return 0
    return body * (_is_prose(text, body, end) and not _is_aside(text, body, end))


@inner
def _pass_dash(text: Characters, position: int, limit: int) -> tuple[int, bool]:
    """Pass white space and dashes, and tell whether there was a dash."""
    has_dash = False
    while position < limit and (kind_at(text, position) & SPACE or role_at(text, position) & DASH):
        has_dash |= role_at(text, position) & DASH != 0
        position += 1
    return position, has_dash


@inner
def _is_label(text: Characters, start: int, place: _Place) -> bool:
    """Whether the words are no place: "WARNING", "STEP ONE", "IBM", "WE WON"."""
    word, word_end = next_word(text, start, place.end)
    flags = look_up(text, word, word_end)
    if flags & LABEL or (flags & STARTER and not flags & PARTICLE):
        return True
    return place.words == 1 and word_end - word <= 3 and not flags & AGENCY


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
    """Whether a dash is a hyphen with a word on each side."""
    if text.codes[dash] != _HYPHEN or dash + 1 == limit:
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
