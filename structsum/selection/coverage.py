"""What sentences cover, arranged so that a sentence's marginal gain is one short loop.

An item (a concept, an expected n-gram, a reference's n-gram) has a ladder: its first occurrence
in a summary earns the first step, its second the next, and beyond the top it earns nothing.
An item that only one sentence holds needs no counting, and is that sentence's own.
"""

from typing import NamedTuple

import numpy as np

from structsum import ragged
from structsum.compiled import kernel

_HIGHEST_ORDINAL = 255


class Entries(NamedTuple):
    """Sentence i has the occurrences from `offsets[i]` to `offsets[i + 1]`."""

    offsets: np.ndarray
    ladders: np.ndarray  # where the item's steps start
    ordinals: np.ndarray  # how many times the sentence has held the item already


class Coverage(NamedTuple):
    entries: Entries
    steps: np.ndarray  # one for each entry, so that no summary climbs past a ladder's end
    own: np.ndarray  # by sentence


class Arrangement(NamedTuple):
    """Where each step goes. A rung is an index into the caller's steps, or -1 above the top."""

    entries: Entries
    rungs: np.ndarray
    own_offsets: np.ndarray
    own_rungs: np.ndarray

    def coverage(self, steps: np.ndarray) -> Coverage:
        padded = np.zeros(steps.size + 1, np.float32)
        padded[:-1].reshape(steps.shape)[:] = steps
        own = ragged.sums(padded.take(self.own_rungs), self.own_offsets)
        return Coverage(self.entries, padded.take(self.rungs), own)


class _Items(NamedTuple):
    rung_offsets: np.ndarray
    shared: np.ndarray
    sentence: np.ndarray  # the last that held it
    ordinal: np.ndarray
    room: np.ndarray  # its entries, and then where its ladder starts


def arrange(
    at: np.ndarray, offsets: np.ndarray, rung_offsets: np.ndarray, shared: np.ndarray
) -> Arrangement:
    """Arrange the occurrences `at` (items, or -1), of which sentence i has those at `offsets[i]`.

    Item j has the steps from `rung_offsets[j]`, and is counted across sentences if `shared[j]`.
    """
    size = len(at)
    entries = Entries(np.zeros_like(offsets), np.empty(size, np.int32), np.empty(size, np.uint8))
    out = Arrangement(
        entries, np.full(size, -1, np.int32), np.zeros_like(offsets), np.empty_like(at)
    )
    items = _Items(rung_offsets, shared, *np.zeros((3, len(shared)), np.int32))
    _sort_occurrences(at, offsets, items, out)
    _place_ladders(items, out)
    used = entries.offsets[-1]
    return Arrangement(
        Entries(entries.offsets, entries.ladders[:used].copy(), entries.ordinals[:used].copy()),
        out.rungs[:used],
        out.own_offsets,
        out.own_rungs[: out.own_offsets[-1]],
    )


@kernel
def _sort_occurrences(at: np.ndarray, offsets: np.ndarray, items: _Items, out: Arrangement) -> None:
    entries, own = 0, 0
    for sentence in range(len(offsets) - 1):
        for position in range(offsets[sentence], offsets[sentence + 1]):
            item = at[position]
            if item < 0:
                continue
            ordinal = items.ordinal[item] * (items.sentence[item] == sentence)
            items.sentence[item], items.ordinal[item] = sentence, ordinal + 1
            rung = items.rung_offsets[item] + ordinal
            earns = rung < items.rung_offsets[item + 1] and ordinal <= _HIGHEST_ORDINAL
            # Both are written and at most one is kept: a branch here would be a coin toss.
            out.own_rungs[own] = rung
            out.entries.ladders[entries], out.entries.ordinals[entries] = item, ordinal
            counted = earns & items.shared[item]
            own += earns & ~counted
            entries += counted
            items.room[item] += counted
        out.entries.offsets[sentence + 1], out.own_offsets[sentence + 1] = entries, own


@kernel
def _place_ladders(items: _Items, out: Arrangement) -> None:
    start = 0
    for item in range(len(items.room)):
        room, first = items.room[item], items.rung_offsets[item]
        for step in range(min(room, items.rung_offsets[item + 1] - first)):
            out.rungs[start + step] = first + step
        items.room[item] = start
        start += room
    for entry in range(start):
        out.entries.ladders[entry] = items.room[out.entries.ladders[entry]]
