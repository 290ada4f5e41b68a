"""Which sentences open with a cue phrase, or hold one anywhere."""

from functools import lru_cache
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from structsum.core.compiled import inner, kernel
from structsum.features.batch import OPENING_WORDS, Batch
from structsum.text.characters import Characters, encode
from structsum.text.tokens import ALL_CAPITALS, stem_ids, tokenize

PhraseList = Annotated[str, msgspec.Meta(max_length=20_000)]  # phrases, separated by commas

_OPENING_CHARACTERS = 32  # room for the words of any cue, and the rest need not be read
_LONGEST_PHRASE = 4  # words
_SIEVE = 2**12 - 1
_NO_WORD, _COLON = -1, -2


class _Cues(NamedTuple):
    words: np.ndarray  # (cues, most words) padded with _NO_WORD
    may_start: np.ndarray  # by the low bits of a first word: a quick test that few others pass


def opening_words(characters: Characters, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(spans, OPENING_WORDS) hashes of the first words, unstemmed: "Following" is no "Follow".

    A colon counts as a word, and as the last.
    """
    colons = np.append(np.flatnonzero(characters.codes == ord(":")), len(characters.codes))
    colon = colons[np.searchsorted(colons[:-1], starts)]
    ends = np.minimum(ends, starts + _OPENING_CHARACTERS)
    tokens = tokenize(characters, starts, np.minimum(ends, colon), stem=False)
    places, stop = tokens.offsets[:-1, None] + np.arange(OPENING_WORDS), tokens.offsets[1:, None]
    words = np.append(tokens.stems >> 32, _NO_WORD)[np.where(places < stop, places, -1)]
    return np.where((places == stop) & (colon < ends)[:, None], _COLON, words).astype(np.int32)


def opens_with(batch: Batch, listed: PhraseList) -> np.ndarray:
    """(sentences,) whether each opens with the very words of a phrase, in any letter case.

    A phrase has up to three words: "photo:" matches "Photo: Ada Quill", and not "Photo albums are
    back". An acronym, such as the "IT" of "IT spending rose", is no phrase.
    """
    found = np.zeros(len(batch.positions), np.bool_)
    _mark_openings(_openings(listed), batch.openings, batch.words.marks, batch.token_offsets, found)
    return found


def holds_phrase(batch: Batch, listed: PhraseList) -> np.ndarray:
    """(sentences,) whether each holds the stems of a phrase, which has up to four words."""
    found = np.zeros(len(batch.positions), np.bool_)
    stems, terms = batch.vocabulary.stems, batch.unigrams.at
    _mark_phrases(_stems(listed), stems, terms, batch.token_offsets, found)
    return found


@lru_cache(maxsize=64)
def _openings(listed: str) -> _Cues:
    characters = encode([phrase.strip() for phrase in listed.split(",")])
    return _cues(opening_words(characters, characters.offsets[:-1], characters.offsets[1:]))


@lru_cache(maxsize=64)
def _stems(listed: str) -> _Cues:
    padding = [_NO_WORD] * _LONGEST_PHRASE
    phrases = ([*stem_ids(phrase), *padding][:_LONGEST_PHRASE] for phrase in listed.split(","))
    return _cues(np.array(list(phrases)))


def _cues(words: np.ndarray) -> _Cues:
    words = words[words[:, 0] != _NO_WORD].astype(np.int64)
    return _Cues(words, np.isin(np.arange(_SIEVE + 1), words[:, 0] & _SIEVE))


@kernel
def _mark_openings(
    cues: _Cues, openings: np.ndarray, marks: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> None:
    for sentence in range(len(out)):
        start, stop = offsets[sentence], offsets[sentence + 1]
        if not cues.may_start[openings[sentence, 0] & _SIEVE]:
            continue
        is_acronym = stop - start > 1 and marks[start] & ~marks[start + 1] & ALL_CAPITALS != 0
        for cue in cues.words:
            matches = not (is_acronym and cue[1] == _NO_WORD)
            for word in range(len(cue)):
                matches &= cue[word] == _NO_WORD or cue[word] == openings[sentence, word]
            out[sentence] |= matches


@kernel
def _mark_phrases(
    cues: _Cues, stems: np.ndarray, terms: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> None:
    for sentence in range(len(out)):
        stop = offsets[sentence + 1]
        for token in range(offsets[sentence], stop):
            if cues.may_start[stems[terms[token]] & _SIEVE]:
                for cue in cues.words:
                    out[sentence] |= _starts_with(cue, stems, terms[token:stop])


@inner
def _starts_with(cue: np.ndarray, stems: np.ndarray, terms: np.ndarray) -> bool:
    for word in range(len(cue)):
        if cue[word] != _NO_WORD and (word >= len(terms) or stems[terms[word]] != cue[word]):
            return False
    return True
