"""Stretches of text, and their sizes as budgets count them."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.text.characters import IDEOGRAPH, SPACE, Characters, encode
from structsum.text.hashing import EMPTY_HASH, extended
from structsum.text.normalizing import normalize

# In a script with no spaces, only a dictionary could tell the words. This is about Thai's mean.
CHARACTERS_A_WORD = 4


class Spans(NamedTuple):
    """Text i has the spans from `offsets[i]` to `offsets[i + 1]`, placed in `Characters.codes`."""

    offsets: np.ndarray  # (texts + 1,)
    starts: np.ndarray  # (spans,)
    ends: np.ndarray  # (spans,)


class Sizes(NamedTuple):
    """Each span's size and identity once its white space is folded."""

    words: np.ndarray  # (spans,) separated by white space, but for scripts that have none
    characters: np.ndarray  # (spans,)
    fingerprints: np.ndarray  # (spans,) equal for repeats, in any letter case or Unicode form


def joined_spans(characters: Characters, texts: Sequence[Sequence[str]]) -> Spans:
    """The spans of given sentences, where each text is its sentences joined by newlines."""
    counts = np.array([len(sentences) for sentences in texts], np.int64)
    offsets = ragged.offsets_of(counts)
    lengths = np.fromiter(map(len, chain.from_iterable(texts)), np.int64, offsets[-1])
    before = ragged.offsets_of(lengths + 1)
    starts = before[:-1] + np.repeat(characters.offsets[:-1] - before[offsets[:-1]], counts)
    return Spans(offsets, starts, starts + lengths)


def count_words(texts: Sequence[str]) -> np.ndarray:
    """(texts,) each one's length in words, as a budget counts them."""
    characters = encode(texts)
    return _sizes(characters, characters.offsets[:-1], characters.offsets[1:]).words


def measure(characters: Characters, starts: np.ndarray, ends: np.ndarray) -> Sizes:
    """The sizes of the spans as the user wrote them, and the fingerprints of their normal form."""
    sizes = _sizes(characters, starts, ends)
    normal = normalize(characters)
    if normal.characters is characters:
        return sizes
    starts, ends = normal.from_original(starts), normal.from_original(ends)
    return sizes._replace(fingerprints=_sizes(normal.characters, starts, ends).fingerprints)


def _sizes(characters: Characters, starts: np.ndarray, ends: np.ndarray) -> Sizes:
    count = len(starts)
    sizes = Sizes(np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int64))
    _measure(characters, starts, ends, sizes)
    return sizes


@kernel
def _measure(text: Characters, starts: np.ndarray, ends: np.ndarray, out: Sizes) -> None:
    for span in range(len(starts)):
        words, visible, gaps, fingerprint = 0, 0, 0, EMPTY_HASH
        previous, unspaced, runs = SPACE, 0, 0
        for position in range(np.uint64(starts[span]), np.uint64(ends[span])):
            code = text.codes[position]
            kind = int(text.kinds[code])
            # Sums and masks, since a branch would be guessed wrong at every space.
            is_visible = kind & SPACE == 0
            words += is_visible & ((previous | kind) & (SPACE | IDEOGRAPH) > 0)
            visible += is_visible
            gaps += is_visible & (previous & SPACE > 0)  # with one before the first word
            change = fingerprint ^ extended(fingerprint, text.lower[code])
            fingerprint ^= change & -int(is_visible)
            if code >= 0xE00 and (code < 0x10A0 or 0x1780 <= code < 0x1800):
                unspaced += 1  # Thai, Lao, Tibetan, Burmese or Khmer
                runs += previous & SPACE > 0
            previous = kind
        words += max(unspaced // CHARACTERS_A_WORD - runs, 0)
        out.words[span], out.characters[span] = words, visible + max(gaps - 1, 0)
        out.fingerprints[span] = fingerprint
