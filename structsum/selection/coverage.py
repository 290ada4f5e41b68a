"""What sentences cover, arranged so that a sentence's marginal gain is one short loop.

An item is a concept, an expected n-gram or a reference's n-gram. Its *occurrence gains* are what
its first, second, … occurrence in a summary earns; past the last of them it earns nothing. An item
that only one sentence holds needs no counting, and is that sentence's *own*.
"""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner, kernel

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
        out = Coverage(
            self.occurrences,
            np.empty(len(self.gain_indices), np.float32),
            np.empty(len(self.own_offsets) - 1, np.float32),
        )
        flat = gains.astype(np.float32, copy=False).ravel()
        _fill_gains(flat, self.gain_indices, self.own_offsets, self.own_indices, *out[1:])
        return out


class SentenceSets(NamedTuple):
    """Items that whole sentences hold. Set i has the members from `offsets[i]` to the next."""

    offsets: np.ndarray  # (sets + 1,)
    members: np.ndarray  # sentences, each once in a set
    first_gains: np.ndarray  # (sets,) what the first pick from each earns
    later_gains: np.ndarray  # (sets,) and each pick after it

    @classmethod
    def with_room(cls, sets: int, members: int) -> "SentenceSets":
        gains = np.empty((2, sets), np.float32)
        return cls(np.zeros(sets + 1, np.int64), np.empty(members, np.int32), gains[0], gains[1])

    def first(self, count: int) -> "SentenceSets":
        """The first few sets."""
        gains = self.first_gains[:count], self.later_gains[:count]
        return SentenceSets(self.offsets[: count + 1], self.members[: self.offsets[count]], *gains)

    def coverage(self, own: np.ndarray) -> Coverage:
        """The same as a `Coverage`. `own`, of the shape (sentences,), is what each adds."""
        size = len(self.members)
        offsets = np.zeros(len(own) + 2, np.int64)  # the spare one is for counting in
        found = Occurrences(offsets, np.empty(size, np.int32), np.zeros(size, np.uint8))
        gains = np.empty(size, np.float32)
        _sort_members(self, found, gains)
        return Coverage(Occurrences(offsets[:-1], found.items, found.ordinals), gains, own)


@kernel
def _sort_members(sets: SentenceSets, out: Occurrences, gains: np.ndarray) -> None:
    for sentence in sets.members:
        out.offsets[sentence + 2] += 1
    for place in range(2, len(out.offsets)):
        out.offsets[place] += out.offsets[place - 1]
    for item in range(len(sets.offsets) - 1):
        start = sets.offsets[item]
        for place in range(start, sets.offsets[item + 1]):
            gains[place] = sets.first_gains[item] if place == start else sets.later_gains[item]
            out.items[out.offsets[sets.members[place] + 1]] = start
            out.offsets[sets.members[place] + 1] += 1


def like_sets(
    sets: np.ndarray, members: np.ndarray, gains: tuple[float, float], own: np.ndarray
) -> Coverage:
    """The coverage of sets of sentences that all have the same gains.

    Args:
        sets: (members,) the number of the set that each is in, from 0.
        members: Sentences in ascending order, each once in a set.
        gains: What the first pick from a set earns, and each pick after it.
        own: (sentences,) what each adds by itself.
    """
    size, (first_gain, later_gain) = len(members), map(float, gains)
    offsets, items = np.zeros(len(own) + 1, np.int64), sets.astype(np.int32)
    found, out = Occurrences(offsets, items, np.zeros(size, np.uint8)), np.empty(size, np.float32)
    _place_sets(members, np.bincount(sets), first_gain, later_gain, found, out)
    return Coverage(found, out, own)


@kernel
def _place_sets(
    members: np.ndarray,
    places: np.ndarray,
    first_gain: float,
    later_gain: float,
    out: Occurrences,
    gains: np.ndarray,
) -> None:
    """Each set's size in `places`, and its number in `out.items`, become where its gains start."""
    start = 0
    for number, size in enumerate(places):
        for place in range(start, start + size):
            gains[place] = first_gain if place == start else later_gain
        places[number], start = start, start + size
    for occurrence, sentence in enumerate(members):
        out.items[occurrence] = places[out.items[occurrence]]
        out.offsets[sentence + 1] += 1
    for sentence in range(1, len(out.offsets)):
        out.offsets[sentence] += out.offsets[sentence - 1]


_LAST_SENTENCE, _ORDINAL, _ROOM = range(3)  # the room is first a count, and then where gains start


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
    shared_offsets, own_offsets = np.zeros(len(offsets), np.int64), np.zeros(len(offsets), np.int64)
    items, ordinals = np.empty(size, np.int32), np.empty(size, np.uint8)
    gain_indices, own_indices = np.empty(size, np.int32), np.empty(size, np.int32)
    found = Occurrences(shared_offsets, items, ordinals)
    out = Arrangement(found, gain_indices, own_offsets, own_indices)
    by_item = np.zeros((len(shared), 3), np.int32)
    used, owned = _sort_occurrences(at, offsets, gain_offsets, shared, by_item, out)
    found = Occurrences(shared_offsets, items[:used].copy(), ordinals[:used].copy())
    return Arrangement(found, gain_indices[:used], own_offsets, own_indices[:owned])


@kernel
def _sort_occurrences(
    at: np.ndarray,
    offsets: np.ndarray,
    gain_offsets: np.ndarray,
    is_shared: np.ndarray,
    by_item: np.ndarray,
    out: Arrangement,
) -> tuple[int, int]:
    shared, own = 0, 0
    for sentence in range(len(offsets) - 1):
        for position in range(np.uint64(offsets[sentence]), np.uint64(offsets[sentence + 1])):
            if at[position] < 0:
                continue
            item = np.uint32(at[position])
            state = by_item[item]
            ordinal = state[_ORDINAL] * (state[_LAST_SENTENCE] == sentence)
            state[_LAST_SENTENCE], state[_ORDINAL] = sentence, ordinal + 1
            index = gain_offsets[item] + ordinal
            earns = index < gain_offsets[item + 1] and ordinal <= _HIGHEST_ORDINAL
            # Both are written and at most one is kept: a branch here would be a coin toss.
            out.own_indices[own] = index
            out.occurrences.items[shared], out.occurrences.ordinals[shared] = item, ordinal
            counted = earns & is_shared[item]
            own += earns & ~counted
            shared += counted
            state[_ROOM] += counted
        out.occurrences.offsets[sentence + 1], out.own_offsets[sentence + 1] = shared, own
    _place_gains(gain_offsets, by_item, out)
    return shared, own


@inner
def _place_gains(gain_offsets: np.ndarray, by_item: np.ndarray, out: Arrangement) -> None:
    start = 0
    for item in range(len(by_item)):
        room, first = by_item[item, _ROOM], gain_offsets[item]
        for ordinal in range(room):
            earns = first + ordinal < gain_offsets[item + 1]
            out.gain_indices[start + ordinal] = first + ordinal if earns else -1
        by_item[item, _ROOM] = start
        start += room
    for occurrence in range(start):
        out.occurrences.items[occurrence] = by_item[out.occurrences.items[occurrence], _ROOM]


@kernel
def _fill_gains(
    gains: np.ndarray,
    gain_indices: np.ndarray,
    own_offsets: np.ndarray,
    own_indices: np.ndarray,
    occurrence_gains: np.ndarray,
    own: np.ndarray,
) -> None:
    for place, index in enumerate(gain_indices):
        occurrence_gains[place] = gains[index] * (index >= 0)
    for sentence in range(len(own)):
        total = 0.0
        for place in range(np.uint64(own_offsets[sentence]), np.uint64(own_offsets[sentence + 1])):
            total += gains[np.uint32(own_indices[place])]
        own[sentence] = total
