"""Which sentences open with a cue phrase, or hold one anywhere."""

from functools import lru_cache
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from structsum.features.batch import OPENING_WORDS, Batch
from structsum.kernels.compiled import inner, kernel
from structsum.text.characters import WORD, Characters, encode
from structsum.text.normalizing import normalize
from structsum.text.tokens import ALL_CAPITALS, read_word, stem_ids

PhraseList = Annotated[str, msgspec.Meta(max_length=20_000)]  # phrases, separated by commas

_OPENING_CHARACTERS = 32  # room for the words of any cue, and the rest need not be read
_LONGEST_PHRASE = 4  # words
_SIEVE = 2**10 - 1
_NO_WORD, _COLON = -1, -2
_COLON_CODE = ord(":")


class _Cues(NamedTuple):
    """Phrases, in order of the low bits of their first words."""

    words: np.ndarray  # (cues, most words) padded with _NO_WORD
    rows: np.ndarray  # (cues,) each one's list, as a row of the result
    offsets: np.ndarray  # (_SIEVE + 2,) into the cues, by those bits


def opening_words(characters: Characters, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(spans, OPENING_WORDS) hashes of the first words, unstemmed: "Following" is no "Follow".

    A colon counts as a word, and as the last.
    """
    normal = normalize(characters)
    words = np.empty((len(starts), OPENING_WORDS), np.int32)
    _read_openings(
        normal.characters, normal.from_original(starts), normal.from_original(ends), words
    )
    return words


def cues_in(
    batch: Batch, openings: tuple[PhraseList, ...] = (), phrases: tuple[PhraseList, ...] = ()
) -> np.ndarray:
    """(lists, sentences) whether each sentence has a cue of each list: `openings`, then `phrases`.

    Args:
        batch: The documents.
        openings: A sentence must open with the very words of one, in any letter case. Each has up
            to three: "photo:" matches "Photo: Ada Quill", and not "Photo albums are back". An
            acronym, such as the "IT" of "IT spending rose", is no phrase.
        phrases: A sentence must hold the stems of one, which has up to four words.
    """
    found = np.zeros((len(openings) + len(phrases), len(batch.openings)), np.bool_)
    tokens = batch.token_offsets, batch.words.marks, batch.unigrams.at, batch.vocabulary.stems
    _mark_cues(*_cues_of(openings, phrases), batch.openings, *tokens, found)
    return found


@lru_cache(maxsize=64)
def _cues_of(openings: tuple[str, ...], phrases: tuple[str, ...]) -> tuple[_Cues, _Cues]:
    return (
        _indexed(list(map(_opening_words_of, openings)), OPENING_WORDS, first_row=0),
        _indexed(list(map(_stems_of, phrases)), _LONGEST_PHRASE, first_row=len(openings)),
    )


def _opening_words_of(listed: str) -> np.ndarray:
    characters = encode([phrase.strip() for phrase in listed.split(",")])
    return opening_words(characters, characters.offsets[:-1], characters.offsets[1:])


def _stems_of(listed: str) -> np.ndarray:
    padding = [_NO_WORD] * _LONGEST_PHRASE
    return np.array([[*stem_ids(each), *padding][:_LONGEST_PHRASE] for each in listed.split(",")])


def _indexed(lists: list[np.ndarray], width: int, first_row: int) -> _Cues:
    words = np.concatenate([np.zeros((0, width), np.int64), *lists])
    rows = first_row + np.arange(len(lists)).repeat([len(each) for each in lists])
    order = np.argsort(words[:, 0] & _SIEVE)
    order = order[words[order, 0] != _NO_WORD]
    offsets = np.searchsorted(words[order, 0] & _SIEVE, np.arange(_SIEVE + 2))
    return _Cues(words[order], rows[order], offsets.astype(np.int32))


@kernel
def _read_openings(text: Characters, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    for span in range(len(starts)):
        position, end = starts[span], min(ends[span], starts[span] + _OPENING_CHARACTERS)
        for word in range(OPENING_WORDS):
            out[span, word] = _NO_WORD
            while position < end and out[span, word] == _NO_WORD:
                if text.codes[position] == _COLON_CODE:
                    out[span, word], position = _COLON, end
                elif text.kinds[text.codes[position]] & WORD:
                    position, digest, _, _ = read_word(text, position, end)
                    out[span, word] = digest >> 32
                else:
                    position += 1


@kernel
def _mark_cues(
    opening_cues: _Cues,
    phrase_cues: _Cues,
    openings: np.ndarray,
    offsets: np.ndarray,
    marks: np.ndarray,
    terms: np.ndarray,
    stems: np.ndarray,
    out: np.ndarray,
) -> None:
    for sentence in range(len(openings)):
        start, stop = offsets[sentence], offsets[sentence + 1]
        is_acronym = stop - start > 1 and marks[start] & ~marks[start + 1] & ALL_CAPITALS != 0
        bits = openings[sentence, 0] & _SIEVE
        for cue in range(opening_cues.offsets[bits], opening_cues.offsets[bits + 1]):
            words = opening_cues.words[cue]
            matches = not (is_acronym and words[1] == _NO_WORD)
            for word in range(OPENING_WORDS):
                matches &= words[word] == _NO_WORD or words[word] == openings[sentence, word]
            out[opening_cues.rows[cue], sentence] |= matches
        if not len(phrase_cues.rows):
            continue
        for token in range(start, stop):
            bits = stems[np.uint64(terms[np.uint64(token)])] & _SIEVE
            for cue in range(phrase_cues.offsets[bits], phrase_cues.offsets[bits + 1]):
                matches = _starts_with(phrase_cues.words[cue], stems, terms[token:stop])
                out[phrase_cues.rows[cue], sentence] |= matches


@inner
def _starts_with(cue: np.ndarray, stems: np.ndarray, terms: np.ndarray) -> bool:
    for word in range(len(cue)):
        if cue[word] != _NO_WORD and (word >= len(terms) or stems[terms[word]] != cue[word]):
            return False
    return True
