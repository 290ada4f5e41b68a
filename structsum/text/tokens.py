"""The one tokenizer: spans of text to stem ids, for features and for ROUGE alike.

A token is a run of letters and digits, a run of raised digits, or one Han or kana character. Its id
is a hash of its lower-cased stem in normal form, so it is the same in every process and needs no
vocabulary.
"""

import threading
from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import inner, kernel
from structsum.text import characters as kind
from structsum.text import porter
from structsum.text.characters import Characters, encode
from structsum.text.hashing import EMPTY_HASH, extended, hash_of, place_among
from structsum.text.normalizing import normalize
from structsum.text.stop_words import ACRONYMS, ARTICLES, NAMES, PREDICATES, STOP_WORDS, SUBJECTS

# What a token's marks say. They are stored in feature files, so their values never change.
CAPITAL = 1
ALL_CAPITALS = 2
NUMBER = 4
STOP_WORD = 8
AFTER_PUNCTUATION = 16
JOINED = 32  # follows a hyphen or an apostrophe
QUOTED = 64
BRACKETED = 128

_STOP_IDS = np.sort([hash_of(word) for word in STOP_WORDS])
_ACRONYMS, _NAMES, _ARTICLES, _SUBJECTS, _PREDICATES = (
    tuple(map(hash_of, words)) for words in (ACRONYMS, NAMES, ARTICLES, SUBJECTS, PREDICATES)
)
_POSSESSIVE, _NEGATION = hash_of("s"), hash_of("t")  # "May's", "Don't"
_SHOUTED = 3  # words in capitals in a row
_RUN = kind.WORD | kind.IDEOGRAPH | kind.EXPONENT  # the same throughout a token
_LONGEST_STEMMED = 1000
_MEMO_SIZE = 2**15
_APOSTROPHE = ord("'")  # two of them close a quotation
_JOINERS, _OPENERS, _CLOSERS = (tuple(map(ord, marks)) for marks in ("-'’", "([", ")]"))


class Tokens(NamedTuple):
    """The tokens of many spans. Span i has those from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray  # (spans + 1,)
    stems: np.ndarray  # (tokens,) their ids, never negative
    marks: np.ndarray  # (tokens,) the flags above


class _Memo(NamedTuple):
    """The words seen lately, so that most are stemmed once."""

    slots: np.ndarray  # (_MEMO_SIZE, 2) a word's hash; its stem's id, inverted for a stop word
    letters: np.ndarray  # (letters,) a buffer to stem one word in


class _Memos(threading.local):
    """Kernels run without the interpreter's lock, so each thread has its own."""

    def __init__(self) -> None:
        self.stemmed, self.unstemmed = (
            _Memo(np.full((_MEMO_SIZE, 2), -1), np.empty(longest, np.int64))
            for longest in (_LONGEST_STEMMED, 0)
        )


_memos = _Memos()


def tokenize(
    characters: Characters, starts: np.ndarray, ends: np.ndarray, stem: bool = True
) -> Tokens:
    """Tokenize each span.

    Args:
        characters: The texts, in any Unicode form.
        starts: (spans,) where each span starts in `characters`.
        ends: (spans,) where each ends.
        stem: Whether to stem. As in rouge-score, only words of over three letters are stemmed.
    """
    normal = normalize(characters)
    starts, ends = normal.from_original(starts), normal.from_original(ends)
    most = ragged.offsets_of(ends - starts)[-1]
    offsets = np.zeros(len(starts) + 1, np.int64)
    out = Tokens(offsets, np.empty(most, np.int64), np.empty(most, np.uint8))
    memo = _memos.stemmed if stem else _memos.unstemmed
    count = _scan_spans(normal.characters, starts, ends, _STOP_IDS, memo, out)
    return Tokens(offsets, out.stems[:count], out.marks[:count])


def stem_ids(text: str) -> np.ndarray:
    """(tokens,) the stem ids of a short text, such as a list of cue words."""
    characters = encode([text])
    return tokenize(characters, characters.offsets[:-1], characters.offsets[1:]).stems


def words_of(text: str) -> list[str]:
    """The tokens of a short text, as they are written."""
    normal = normalize(encode([text]))
    in_word, joined = runs_of(normal.characters)
    starts = normal.original_starts(np.flatnonzero(in_word & ~np.append(False, joined)))
    ends = normal.original_ends(np.flatnonzero(in_word & ~np.append(joined, False)) + 1)
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def runs_of(text: Characters) -> tuple[np.ndarray, np.ndarray]:
    """(characters,) which are in a token, and (characters - 1,) which are in that of the next."""
    kinds = text.kinds[text.codes] & _RUN
    is_run = kinds & (kind.WORD | kind.IDEOGRAPH) == kind.WORD
    return kinds & kind.WORD > 0, is_run[1:] & (kinds[:-1] == kinds[1:])


@inner
def read_word(text: Characters, position: int, end: int) -> tuple[int, int, int, int]:
    """The token that starts here: its end, its hash, and the kinds of all and of any letter."""
    code = text.codes[np.uint64(position)]
    word, every, some = EMPTY_HASH, 255, 0
    run = text.kinds[code] & _RUN
    alone = run & kind.IDEOGRAPH
    while True:
        word = extended(word, text.lower[code])
        every &= text.kinds[code]
        some |= text.kinds[code]
        position += 1
        if alone or position == end:
            break
        code = text.codes[np.uint64(position)]
        if text.kinds[code] & _RUN != run:
            break
    return position, word, every, some


@kernel
def _scan_spans(
    text: Characters,
    starts: np.ndarray,
    ends: np.ndarray,
    stops: np.ndarray,
    memo: _Memo,
    out: Tokens,
) -> int:
    count = 0
    for span in range(len(starts)):
        position, end, context = starts[span], ends[span], 0
        while position < end:
            first = text.kinds[text.codes[np.uint64(position)]]
            if not first & kind.WORD:
                if not first & kind.SPACE:
                    context = _after_punctuation(text, position, context)
                position += 1
                continue
            start = position
            position, word, every, some = read_word(text, start, end)
            slot = memo.slots[np.uint64((word ^ word >> 36) & _MEMO_SIZE - 1)]
            if slot[0] != word:
                stem = _stem_id(text, start, position, word, memo.letters)
                slot[0], slot[1] = word, ~stem if _contains(stops, word) else stem
            out.stems[count] = max(slot[1], ~slot[1])
            out.marks[count] = (
                context
                | STOP_WORD * (slot[1] < 0)
                | CAPITAL * (first & kind.UPPER > 0)
                | ALL_CAPITALS * ((every & kind.UPPER > 0) & (position - start > 1))
                | NUMBER * (some & kind.DIGIT > 0)
            )
            context &= QUOTED | BRACKETED
            count += 1
        out.offsets[span + 1] = count
        _unmark_names(out, out.offsets[span], count)
    return count


@inner
def _unmark_names(tokens: Tokens, first: int, stop: int) -> None:
    """Take STOP_WORD off those of a span's tokens that are names: "the US", "in May"."""
    is_judged = in_capitals = in_title_case = False
    for token in range(first, stop):
        if tokens.marks[token] & (STOP_WORD | CAPITAL) != STOP_WORD | CAPITAL:
            continue
        if not (tokens.marks[token] & ALL_CAPITALS or tokens.stems[token] in _NAMES):
            continue
        if not is_judged:
            is_judged = True
            in_capitals, in_title_case = _letter_case(tokens.marks[first:stop])
        if tokens.marks[token] & ALL_CAPITALS:
            is_name = not in_capitals and _is_acronym(tokens, first, token, stop)
        else:
            is_name = _is_name(tokens, first, token, stop, in_title_case)
        if is_name:
            tokens.marks[token] ^= STOP_WORD


@inner
def _letter_case(marks: np.ndarray) -> tuple[bool, bool]:
    """Whether a sentence is in capitals throughout, and whether it is in Title Case."""
    capitalized = small = small_content = ordinary = 0
    for mark in marks:
        if mark & CAPITAL:
            capitalized += 1
            ordinary += not mark & (ALL_CAPITALS | STOP_WORD | NUMBER)  # "I" and "A" say nothing
        elif not mark & (NUMBER | JOINED):
            small += 1
            small_content += not mark & STOP_WORD
    return small + ordinary == 0, small_content == 0 and capitalized > max(small, 2)


@inner
def _is_acronym(tokens: Tokens, first: int, token: int, stop: int) -> bool:
    """Whether a stop word in capitals is an acronym, and not stressed or shouted."""
    marks = tokens.marks
    left = right = token
    while left > max(first, token - _SHOUTED) and _shouted_pair(marks[left - 1], marks[left]):
        left -= 1
    while right + 1 < min(stop, token + _SHOUTED) and _shouted_pair(marks[right], marks[right + 1]):
        right += 1
    if right - left + 1 >= _SHOUTED:
        return False
    if tokens.stems[token] in _ACRONYMS:
        return True
    if token == first:
        return False
    bracketed = marks[token] & ~marks[token - 1] & BRACKETED != 0
    alone = token + 1 == stop or not marks[token + 1] & BRACKETED
    noun = tokens.stems[token - 1] in _ARTICLES and not marks[token - 1] & ALL_CAPITALS
    return (bracketed and alone) or noun  # "(ALL)", "the CAN bus"


@inner
def _shouted_pair(left: int, right: int) -> bool:
    return left & right & ALL_CAPITALS != 0 and not right & (AFTER_PUNCTUATION | JOINED)


@inner
def _is_name(tokens: Tokens, first: int, token: int, stop: int, in_title_case: bool) -> bool:
    """Whether "May", "Will" or "Don" is a name, and does not have its capital by its place."""
    marks, is_last = tokens.marks, token + 1 == stop
    next_stem, next_marks = (-1, 0) if is_last else (tokens.stems[token + 1], marks[token + 1])
    if next_marks & JOINED and next_stem in (_POSSESSIVE, _NEGATION):
        return next_stem == _POSSESSIVE
    if token == first or marks[token] & ~marks[token - 1] & (QUOTED | BRACKETED):
        is_day = next_marks & NUMBER != 0 and tokens.stems[token] == _NAMES[0]  # "May 5"
        return is_day or next_stem in _PREDICATES  # "May was wet"
    if marks[token] & (AFTER_PUNCTUATION | JOINED) and next_stem in _SUBJECTS:
        return next_marks & AFTER_PUNCTUATION != 0
    return not in_title_case or next_marks & NUMBER != 0


@inner
def _after_punctuation(text: Characters, position: int, context: int) -> int:
    """The marks that the next token gets from the punctuation so far."""
    code = text.codes[position]
    doubled = context & (AFTER_PUNCTUATION | JOINED) and text.codes[position - 1] == code
    if code in _JOINERS and not doubled:
        return context | JOINED
    if code == _APOSTROPHE or (text.kinds[code] & kind.QUOTE and not doubled):
        context ^= QUOTED
    elif code in _OPENERS:
        context |= BRACKETED
    elif code in _CLOSERS:
        context &= ~BRACKETED
    return context & ~JOINED | AFTER_PUNCTUATION


@inner
def _stem_id(text: Characters, start: int, end: int, word: int, letters: np.ndarray) -> int:
    if not 3 < end - start <= len(letters):
        return word
    for position in range(start, end):
        letters[position - start] = text.lower[text.codes[position]]
        if letters[position - start] > 127:
            return word
    stem = EMPTY_HASH
    for position in range(porter.stem(letters, end - start)):
        stem = extended(stem, letters[position])
    return stem


@inner
def _contains(ascending: np.ndarray, value: int) -> bool:
    place = place_among(ascending, value)
    return place < len(ascending) and ascending[place] == value
