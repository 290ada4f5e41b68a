"""The one tokenizer: spans of text to stem ids, for features and for ROUGE alike.

A token is a run of letters and digits, or one Han or kana character. Its id is a hash of its
lower-cased stem, so it is the same in every process and needs no vocabulary.
"""

from typing import NamedTuple

import numpy as np

from structsum.core.compiled import inner, kernel
from structsum.text import characters as kind
from structsum.text import porter
from structsum.text.characters import Characters, encode
from structsum.text.hashing import EMPTY_HASH, extended, hash_of
from structsum.text.stop_words import STOP_WORDS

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
_WORD_OR_IDEOGRAPH = kind.WORD | kind.IDEOGRAPH
_LONGEST_STEMMED = 1000
_MEMO_SIZE = 2**15
_APOSTROPHE = ord("'")  # two of them close a quotation
_JOINERS, _OPENERS, _CLOSERS = (tuple(map(ord, marks)) for marks in ("-'’", "([", ")]"))


class Tokens(NamedTuple):
    """The tokens of many spans. Span i has those from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray
    stems: np.ndarray  # never negative
    marks: np.ndarray
    positions: np.ndarray  # of each token's first character in `Characters.codes`


class _Memo(NamedTuple):
    """The words seen lately in one call, so that most are stemmed once."""

    words: np.ndarray
    stems: np.ndarray
    marks: np.ndarray
    letters: np.ndarray  # room to stem one word in


def tokenize(
    characters: Characters, starts: np.ndarray, ends: np.ndarray, stem: bool = True
) -> Tokens:
    """Tokenize each span. As in rouge-score, only words of over three letters are stemmed."""
    room = int((ends - starts).sum())
    size = min(_MEMO_SIZE, 1 << room.bit_length())
    memo = _Memo(
        np.full(size, -1),
        np.empty(size, np.int64),
        np.empty(size, np.uint8),
        np.empty(_LONGEST_STEMMED if stem else 0, np.int64),
    )
    offsets = np.zeros(len(starts) + 1, np.int64)
    out = Tokens(
        offsets, np.empty(room, np.int64), np.empty(room, np.uint8), np.empty(room, np.int64)
    )
    _scan_spans(characters, starts, ends, _STOP_IDS, memo, out)
    return Tokens(offsets, *(column[: offsets[-1]] for column in out[1:]))


def stem_ids(text: str) -> np.ndarray:
    """The stem ids of a short text, such as a list of cue words."""
    return _tokenize_one(text)[1].stems


def words_of(text: str) -> list[str]:
    """The tokens of a short text, as they are written."""
    characters, tokens = _tokenize_one(text)
    kinds = characters.kinds[characters.codes]
    ideographs = kinds & kind.IDEOGRAPH > 0
    goes_on = (kinds[1:] & _WORD_OR_IDEOGRAPH == kind.WORD) & ~ideographs[:-1]
    ends = np.append(np.flatnonzero(~goes_on) + 1, len(text))
    starts = tokens.positions
    return [text[a:b] for a, b in zip(starts, ends[np.searchsorted(ends, starts + 1)], strict=True)]


def _tokenize_one(text: str) -> tuple[Characters, Tokens]:
    characters = encode([text])
    return characters, tokenize(characters, characters.offsets[:-1], characters.offsets[1:])


@kernel
def _scan_spans(
    text: Characters,
    starts: np.ndarray,
    ends: np.ndarray,
    stops: np.ndarray,
    memo: _Memo,
    out: Tokens,
) -> None:
    count = 0
    for span in range(len(starts)):
        position, end, context = starts[span], ends[span], 0
        while position < end:
            code = text.codes[position]
            if not text.kinds[code] & kind.WORD:
                if not text.kinds[code] & kind.SPACE:
                    context = _after_punctuation(text, position, context)
                position += 1
                continue
            start = position
            word, every, some = EMPTY_HASH, 255, 0
            alone = text.kinds[code] & kind.IDEOGRAPH
            while True:
                word = extended(word, text.lower[code])
                every &= text.kinds[code]
                some |= text.kinds[code]
                position += 1
                if alone or position == end:
                    break
                code = text.codes[np.uint64(position)]
                if text.kinds[code] & _WORD_OR_IDEOGRAPH != kind.WORD:
                    break
            slot = (word ^ word >> 36) & len(memo.words) - 1
            if memo.words[slot] != word:
                memo.words[slot] = word
                memo.stems[slot] = _stem_id(text, start, position, word, memo.letters)
                memo.marks[slot] = STOP_WORD * _contains(stops, word)
            out.stems[count], out.positions[count] = memo.stems[slot], start
            out.marks[count] = (
                context
                | memo.marks[slot]
                | CAPITAL * (text.kinds[text.codes[start]] & kind.UPPER > 0)
                | ALL_CAPITALS * (every & kind.UPPER > 0 and position - start > 1)
                | NUMBER * (some & kind.DIGIT > 0)
            )
            context &= QUOTED | BRACKETED
            count += 1
        out.offsets[span + 1] = count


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
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low < len(ascending) and ascending[low] == value
