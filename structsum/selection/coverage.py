"""What sentences cover, arranged so that a sentence's marginal gain is one short loop.

An item is a concept, an expected n-gram or a reference's n-gram. Its *occurrence gains* are what
its first, second, … occurrence in a summary earns; past the last of them it earns nothing. An item
that only one sentence holds needs no counting, and is that sentence's *own*.
"""

from typing import NamedTuple

import numpy as np

from structsum.core import ragged
from structsum.core.compiled import kernel

_HIGHEST_ORDINAL = 255  # an ordinal is one byte


class Occurrences(NamedTuple):
    """Where sentences hold the shared items. Sentence i has `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray  # (sentences + 1,)
    items: np.ndarray  # (occurrences,) each item is named by where its occurrence gains start
    ordinals: np.ndarray  # (occurrences,) how many times the sentence has held the item already


class Coverage(NamedTuple):
    """What each sentence can add to one term of an objective."""

    occurrences: Occurrences
    occurrence_gains: np.ndarray  # (occurrences,) so that no summary runs past an item's last
    own: np.ndarray  # (sentences,) the sum of the gains of its own items


class Arrangement(NamedTuple):
    """A `Coverage` with indices into the caller's gains in place of gains. -1 earns nothing."""

    occurrences: Occurrences
    gain_indices: np.ndarray  # (occurrences,)
    own_offsets: np.ndarray  # (sentences + 1,) into `own_indices`
    own_indices: np.ndarray

    def coverage(self, gains: np.ndarray) -> Coverage:
        """Fill in the caller's gains, which are read in C order."""
        padded = np.zeros(gains.size + 1, np.float32)
        padded[:-1].reshape(gains.shape)[:] = gains
        own = ragged.sums(padded.take(self.own_indices), self.own_offsets)
        return Coverage(self.occurrences, padded.take(self.gain_indices), own)


class _Items(NamedTuple):
    """Each is of the shape (items,), but for the offsets."""

    gain_offsets: np.ndarray
    shared: np.ndarray
    sentence: np.ndarray  # the last that held it
    ordinal: np.ndarray
    room: np.ndarray  # first its number of occurrences, and then where its gains start


def arrange(
    at: np.ndarray, offsets: np.ndarray, gain_offsets: np.ndarray, shared: np.ndarray
) -> Arrangement:
    """Sort the occurrences of items into the shared ones and each sentence's own.

    Args:
        at: (tokens,) the item that starts at each token, or -1.
        offsets: (sentences + 1,) into the tokens.
        gain_offsets: (items + 1,) where each item's occurrence gains are among the caller's.
        shared: (items,) whether an item is counted across sentences.
    """
    size = len(at)
    found = Occurrences(np.zeros_like(offsets), np.empty(size, np.int32), np.empty(size, np.uint8))
    out = Arrangement(found, np.full(size, -1, np.int32), np.zeros_like(offsets), np.empty_like(at))
    items = _Items(gain_offsets, shared, *np.zeros((3, len(shared)), np.int32))
    _sort_occurrences(at, offsets, items, out)
    _place_gains(items, out)
    used = found.offsets[-1]
    return Arrangement(
        Occurrences(found.offsets, found.items[:used].copy(), found.ordinals[:used].copy()),
        out.gain_indices[:used],
        out.own_offsets,
        out.own_indices[: out.own_offsets[-1]],
    )


@kernel
def _sort_occurrences(at: np.ndarray, offsets: np.ndarray, items: _Items, out: Arrangement) -> None:
    shared, own = 0, 0
    for sentence in range(len(offsets) - 1):
        for position in range(offsets[sentence], offsets[sentence + 1]):
            item = at[position]
            if item < 0:
                continue
            ordinal = items.ordinal[item] * (items.sentence[item] == sentence)
            items.sentence[item], items.ordinal[item] = sentence, ordinal + 1
            index = items.gain_offsets[item] + ordinal
            earns = index < items.gain_offsets[item + 1] and ordinal <= _HIGHEST_ORDINAL
            # Both are written and at most one is kept: a branch here would be a coin toss.
            out.own_indices[own] = index
            out.occurrences.items[shared], out.occurrences.ordinals[shared] = item, ordinal
            counted = earns & items.shared[item]
            own += earns & ~counted
            shared += counted
            items.room[item] += counted
        out.occurrences.offsets[sentence + 1], out.own_offsets[sentence + 1] = shared, own


@kernel
def _place_gains(items: _Items, out: Arrangement) -> None:
    start = 0
    for item in range(len(items.room)):
        room, first = items.room[item], items.gain_offsets[item]
        for ordinal in range(min(room, items.gain_offsets[item + 1] - first)):
            out.gain_indices[start + ordinal] = first + ordinal
        items.room[item] = start
        start += room
    for occurrence in range(start):
        out.occurrences.items[occurrence] = items.room[out.occurrences.items[occurrence]]
