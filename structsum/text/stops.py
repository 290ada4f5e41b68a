"""Which full stops, question marks and the like end a sentence."""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner
from structsum.text.characters import (
    DIGIT,
    IDEOGRAPH,
    LOWER,
    SPACE,
    THIN_GAP,
    UPPER,
    WORD,
    Characters,
)
from structsum.text.citations import after_mark, is_within_citation
from structsum.text.lexicon import (
    ABBREVIATION,
    AFTER_ORDINAL,
    BEFORE_ABBREVIATION,
    BEFORE_NUMBER,
    BEFORE_ORDINAL,
    CONNECTIVE,
    EXCLAIMED,
    FOREIGN_STARTER,
    LAST_FLAG,
    NAME_PART,
    NAME_TAIL,
    NEVER_FIRST,
    SPEECH,
    STARTER,
    TRAILING,
    UNFINISHED,
    look_up,
    next_word,
    word_start,
)
from structsum.text.punctuation import (
    CLAUSE_MARK,
    CLOSER,
    QUOTE_MARK,
    SEMICOLON,
    STOP,
    STOPLESS,
    WIDE_STOP,
    in_citation,
    is_greek_question_mark,
    kind_at,
    next_with_role,
    role_at,
)

# Flags beyond those of the lexicon.
_ORDINAL = 2 * LAST_FLAG  # a number that may be one
_SPELT_OUT = 4 * LAST_FLAG  # too long to be an abbreviation

_MAY_END = STOP | SEMICOLON | STOPLESS

_DOT, _WIDE_DOT, _ELLIPSIS, _COLON, _APOSTROPHE, _CLOSE, _AND = map(ord, ".．…:')&")
_EXCLAMATION, _SLASH = map(ord, "!/")
_QUOTATIVE = ord("と")  # Japanese: 「はい。」と言った
_LOOK_AHEAD = 40  # characters; a bound keeps the time linear whatever the text
_LONGEST_SPEAKER = 3  # words
_LONGEST_ABBREVIATION = 6  # letters, of one that the lexicon does not know
_LONGEST_CITATION_NUMBER = 3  # digits
_SHORTEST_THAI = 10  # characters; a shorter stretch is a name, or an item of a list
_THIN_GAP = ord(THIN_GAP)
_THAI_SUFFIXES = tuple(map(ord, "ๆฯໆຯ"))  # repetition and abbreviation, set off by spaces
_ROMAN_DIGITS = tuple(map(ord, "IVX"))
_LATIN_CONSONANTS = tuple(map(ord, "bcdfghjklmnpqrstvwxz"))
_CYRILLIC_CONSONANTS = tuple(map(ord, "бвгджзклмнпрстфхцчшщ"))
_LONGEST_CONTRACTION = 5  # letters


class _Gap(NamedTuple):
    """A place where a sentence may end."""

    opening: int  # of the sentence
    stop: int
    after: int  # the stop, and the marks that belong with it
    end: int  # of the block
    closed: bool  # by a quotation mark or a bracket
    plain: bool  # the stop and one space, and then a word
    uncased: bool  # the block opens in lower case, so capitals say nothing


class _NextWord(NamedTuple):
    """The word after such a place."""

    start: int
    end: int
    flags: int  # of the lexicon
    upper: bool  # opens with a capital
    lower: bool  # has none
    dotted: bool  # a full stop follows
    starter: bool  # as a rule, has a capital only where it opens a sentence


@inner
def cut_sentences(text: Characters, starts: np.ndarray, ends: np.ndarray, cuts: np.ndarray) -> None:
    """Cut each block after every sentence.

    Args:
        text: The texts, in normal form.
        starts: (blocks,) where each paragraph, heading or list item starts.
        ends: (blocks,) where each ends.
        cuts: (characters + 1,) set to true where a sentence ends.
    """
    for block in range(len(starts)):
        end = ends[block]
        opening, _ = next_word(text, starts[block], end)
        uncased = opening < end and kind_at(text, opening) & LOWER != 0
        first, position = opening, next_with_role(text, opening, end, _MAY_END)
        while position < end:
            role, after = role_at(text, position), position + 1
            if role & STOPLESS:
                is_end = _ends_thai_sentence(text, opening, after, end)
            elif role & STOP or is_greek_question_mark(text, opening, position):
                after = _end_of_marks(text, position, end)
                after = _end_of_citation(text, opening, position, after, end)
                is_end = after < end and _ends_sentence(
                    text, opening, position, after, end, uncased
                )
            else:
                is_end = False
            if is_end:
                cuts[after] = True
                after, _ = next_word(text, after, end)
                opening = after
            position = next_with_role(text, after, end, _MAY_END)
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
            following = kind_at(text, ahead) if ahead < end else SPACE
            belongs = following & SPACE != 0 if wide else not following & UPPER
        elif kind_at(text, position) & SPACE:  # as in ". . .", French quotes and tokenized text
            doubled = ahead + 1 < end and text.codes[ahead] == text.codes[ahead + 1] == _APOSTROPHE
            ahead += doubled
            role = role_at(text, ahead)
            closes = role & (STOP | CLOSER | role_at(text, position - 1) & QUOTE_MARK) != 0
            belongs = (doubled or closes) and (
                ahead + 1 == end or not kind_at(text, ahead + 1) & WORD
            )
        else:
            ahead = after_mark(text, position, end)
            belongs = ahead > position
        if not belongs:
            break
        position = ahead
    return position


@inner
def _end_of_citation(text: Characters, opening: int, stop: int, after: int, end: int) -> int:
    """Pass citation numbers that have come down to the line: "in the mud.13,14 Drainage ..."."""
    if after == end or not kind_at(text, after) & DIGIT:
        return after
    position, digits = after, 0
    while position < min(end, after + _LOOK_AHEAD) and in_citation(text, position):
        digits = digits + 1 if kind_at(text, position) & DIGIT else 0
        if digits > _LONGEST_CITATION_NUMBER:
            return after
        position += 1
        listed = not digits and position + 1 < end and kind_at(text, position + 1) & DIGIT
        if listed and kind_at(text, position) & SPACE:  # "13, 14"
            position += 1
    if not digits or position + 1 >= end or not kind_at(text, position) & SPACE:
        return after
    word = _read_next(text, position, end)
    if not word.upper or kind_at(text, stop - 1) & SPACE:
        return after
    if role_at(text, after - 1) & (CLOSER | QUOTE_MARK):
        return position
    if kind_at(text, stop - 1) & DIGIT or after > stop + 1:
        return after
    previous = _word_before(text, opening, stop, False)
    numbered = previous & (CONNECTIVE | BEFORE_NUMBER) != 0  # "Fig.3 Left"
    return after if numbered or (previous & ABBREVIATION and not word.starter) else position


@inner
def _ends_thai_sentence(text: Characters, opening: int, after: int, end: int) -> bool:
    """Whether a space between Thai words follows. Those around numbers and Latin words stay."""
    if after - opening < _SHORTEST_THAI or text.codes[after - 1] in _THAI_SUFFIXES:
        return False
    position, spaced = after, False
    while position < end and kind_at(text, position) & SPACE:
        spaced |= text.codes[position] != _THIN_GAP  # which only parts words
        position += 1
    if not spaced or end - position < _SHORTEST_THAI or text.codes[position] in _THAI_SUFFIXES:
        return False
    return role_at(text, position) & STOPLESS != 0


@inner
def _ends_sentence(
    text: Characters, opening: int, stop: int, after: int, end: int, uncased: bool
) -> bool:
    """Whether the marks from `stop` to `after` end the sentence that starts at `opening`."""
    word = _read_next(text, after, end)
    if word.start == end:
        return False
    closed = role_at(text, after - 1) & (CLOSER | QUOTE_MARK) != 0
    gap = _Gap(opening, stop, after, end, closed, word.start == after + 1 and not closed, uncased)
    if role_at(text, stop) & WIDE_STOP or not kind_at(text, after) & SPACE:
        return _ends_without_space(text, gap, word)
    if gap.plain and word.upper and word.dotted and word.flags & NEVER_FIRST:
        return False
    dots = 0
    for position in range(stop, after):
        dots += text.codes[position] == _DOT
    if text.codes[stop] == _ELLIPSIS or dots > 1 + closed:
        return _ends_at_ellipsis(text, gap, word, dots)
    if text.codes[stop] == _DOT:
        return _ends_at_full_stop(text, gap, word)
    return _ends_at_exclamation(text, gap, word)


@inner
def _read_next(text: Characters, after: int, end: int) -> _NextWord:
    start, word_end = next_word(text, after, min(after + _LOOK_AHEAD, end))
    kind = kind_at(text, start) if start < end else 0
    flags = look_up(text, start, word_end)
    upper, lower = kind & UPPER != 0, kind & LOWER != 0
    for position in range(start, word_end):  # eBay and mRNA start sentences as they are
        lower &= kind_at(text, position) & UPPER == 0
    dotted = word_end < end and text.codes[word_end] == _DOT
    initial = word_end - start == 1 and dotted
    starter = not initial and flags & (STARTER | FOREIGN_STARTER * upper) != 0
    return _NextWord(start, word_end, flags, upper, lower, dotted, starter)


@inner
def _ends_without_space(text: Characters, gap: _Gap, word: _NextWord) -> bool:
    """The rule for a stop that needs no space after it, or has none."""
    before, mark = kind_at(text, gap.stop - 1), text.codes[gap.stop]
    quotative = text.codes[gap.after] == _QUOTATIVE
    if role_at(text, gap.stop) & WIDE_STOP:
        in_number = mark == _WIDE_DOT and before & kind_at(text, gap.after) & DIGIT != 0
        return not (in_number or (gap.closed and quotative))
    if role_at(text, gap.after) & QUOTE_MARK and before & LOWER:
        return True
    if not kind_at(text, word.start) & IDEOGRAPH:
        return False
    if before & (UPPER | LOWER) and mark != _DOT:
        return not (_flags_before(text, gap) & EXCLAIMED or gap.closed or quotative)
    return before & IDEOGRAPH != 0


@inner
def _ends_at_ellipsis(text: Characters, gap: _Gap, word: _NextWord, dots: int) -> bool:
    miscounted = dots == 2 or dots > 3
    # One for words left out has a space before it, and one for suspense follows "is" or "the".
    attached = gap.plain and kind_at(text, word_start(text, gap.opening, gap.stop)) & LOWER != 0
    trails_off = attached and not _flags_before(text, gap) & (STARTER | UNFINISHED)
    opens = word.end - word.start > 1 and (word.starter or trails_off)
    return word.upper and (gap.closed or miscounted or opens)


@inner
def _ends_at_exclamation(text: Characters, gap: _Gap, word: _NextWord) -> bool:
    """The rule for question and exclamation marks, which may be part of a name."""
    previous = word_start(text, gap.opening, gap.stop)
    if gap.plain and kind_at(text, previous) & UPPER:
        if _flags_before(text, gap) & EXCLAIMED and (word.lower or not word.starter):
            return False
        lone = word.dotted and word.end - word.start > 3 and not word.starter
        lone &= text.codes[gap.stop] == _EXCLAMATION  # "in Denby? Maybe." is an answer
        if word.upper and (word.flags & NAME_TAIL or lone) and previous > gap.opening:
            return False
    if word.lower:
        careless = gap.plain and kind_at(text, previous) & LOWER != 0 and not word.flags & SPEECH
        return not gap.closed and (gap.uncased or word.starter or careless)
    if text.codes[gap.after - 1] == _CLOSE:
        return word.starter
    return not (gap.closed and _names_speaker(text, word.start, gap.end))


@inner
def _ends_at_full_stop(text: Characters, gap: _Gap, word: _NextWord) -> bool:
    previous = _word_before(text, gap.opening, gap.stop, gap.uncased)
    if previous & CONNECTIVE or (previous & BEFORE_NUMBER and kind_at(text, word.start) & DIGIT):
        return False
    if previous & _ORDINAL and word.flags & AFTER_ORDINAL:
        return False
    if previous & BEFORE_ABBREVIATION and gap.plain and _is_cited(text, word, gap.end):
        return False
    is_bare = gap.after == gap.stop + 1 and not word.starter
    if is_bare and is_within_citation(text, gap.opening, gap.stop, gap.end):
        return False
    if _is_plural(text, gap.opening, gap.stop - 2, gap.end):
        return False
    if _is_plural(text, gap.opening, gap.stop - len("EE. UU"), gap.end):
        return not word.lower
    if previous & TRAILING:
        return not word.lower or (gap.uncased and word.starter and word.end - word.start > 2)
    if previous & ABBREVIATION:
        quoted = gap.closed and text.codes[gap.after - 1] != _CLOSE
        return not word.lower and (word.starter or quoted)
    careless = gap.plain and previous & _SPELT_OUT != 0 and not word.flags & SPEECH
    return not word.lower or gap.uncased or careless or (word.starter and not gap.closed)


@inner
def _flags_before(text: Characters, gap: _Gap) -> int:
    return look_up(text, word_start(text, gap.opening, gap.stop), gap.stop)


@inner
def _is_cited(text: Characters, word: _NextWord, end: int) -> bool:
    """Whether a word goes on with a legal citation: a number, or one more abbreviation."""
    if kind_at(text, word.start) & DIGIT:
        return True
    if not word.dotted or word.end + 1 == end or not kind_at(text, word.end + 1) & SPACE:
        return False
    return word.end - word.start == 1 or word.flags & BEFORE_ABBREVIATION != 0


@inner
def _is_plural(text: Characters, opening: int, start: int, end: int) -> bool:
    """Whether a Spanish plural abbreviation starts here: two doubled capitals, as in "EE. UU."."""
    if start < opening or start + len("EE. UU.") > end:
        return False
    for pair in (start, start + len("EE. ")):
        doubled = text.codes[pair] == text.codes[pair + 1] and kind_at(text, pair) & UPPER != 0
        if not doubled or text.codes[pair + 2] != _DOT:
            return False
    return start == opening or not kind_at(text, start - 1) & WORD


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
        if longest > 3 or not kind_at(text, stop - 1) & DIGIT:
            return 0
        if start == opening or text.codes[max(start - 2, opening)] == _COLON:
            return CONNECTIVE * (longest < 3)  # the number of an item or a section
        article = word_start(text, opening, start - 1)
        english = article - 2 >= opening and text.lower[text.codes[article - 2]] == ord("i")
        english = english and word_start(text, opening, article - 1) == article - 2  # "I am 25."
        if look_up(text, article, start - 1) & BEFORE_ORDINAL and not english:
            return ABBREVIATION
        return _ORDINAL
    if kind & UPPER and _is_roman(text, start, stop):
        if start == opening:
            return CONNECTIVE
        if look_up(text, word_start(text, opening, start - 1), start - 1) & BEFORE_ORDINAL:
            return ABBREVIATION
    flags = look_up(text, start, stop)
    if not kind & UPPER:
        flags &= ~BEFORE_ABBREVIATION
    if longest == 1 and not dotted:
        if start == opening:
            return CONNECTIVE
        attached = role_at(text, start - 1) & (CLOSER | QUOTE_MARK) != 0  # didn't.
        attached |= text.codes[start - 1] == _AND  # AT&T.
        return 0 if attached or kind & IDEOGRAPH else ABBREVIATION
    if (dotted and longest <= 2) or (flags & NAME_PART and (uncased or kind & UPPER != 0)):
        return flags | ABBREVIATION
    if not dotted and _is_contracted(text, opening, start, stop):
        return flags | ABBREVIATION
    return flags | _SPELT_OUT * (longest > _LONGEST_ABBREVIATION and not dotted)


@inner
def _is_contracted(text: Characters, opening: int, start: int, end: int) -> bool:
    """Whether a word has lost its vowels, as "Bldg." and "ст." have, and is no unit: "5 км"."""
    if end - start > _LONGEST_CONTRACTION or not kind_at(text, end - 1) & LOWER:
        return False
    # In Latin letters "html", "Ng" and "Hmm" are words.
    is_latin = kind_at(text, start) & UPPER != 0 and end - start > 2
    is_latin &= text.codes[end - 1] != text.codes[end - 2]
    for position in range(start, end):
        code = text.lower[text.codes[position]]
        is_latin &= position == start or kind_at(text, position) & LOWER != 0  # "PhD"
        if not (code in _CYRILLIC_CONSONANTS or (is_latin and code in _LATIN_CONSONANTS)):
            return False
    if start > opening and text.codes[start - 1] == _SLASH:  # "мг/кг"
        return False
    before = word_start(text, opening, max(start - 1, opening))
    is_number = kind_at(text, before) & DIGIT != 0 or _is_roman(text, before, start - 1)
    return before >= start - 1 or not is_number


@inner
def _is_roman(text: Characters, start: int, end: int) -> bool:
    """Whether a word is a Roman numeral, as small as those of rulers and sections are."""
    while start < end and text.codes[start] in _ROMAN_DIGITS:
        start += 1
    return start == end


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
