"""Groups of unequal size in one flat array: group i is `values[offsets[i]:offsets[i + 1]]`.

Nothing here lets one group's result depend on another's, down to the last bit. That is why a
document gets the same summary in any batch. Some of these kernels do what numpy could: on one
document's few values, numpy's set-up for a reduction takes far longer than the work.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from structsum.kernels.compiled import inner, kernel

# A named tuple of offsets, and of arrays that have a row for each member.
Level = TypeVar("Level", bound=tuple[np.ndarray, ...])


def offsets_of(sizes: ArrayLike) -> np.ndarray:
    sizes = np.asarray(sizes, np.int64)
    offsets = np.empty(len(sizes) + 1, np.int64)
    _accumulate(sizes, offsets)
    return offsets


def sizes_of(offsets: np.ndarray) -> np.ndarray:
    """Each group's size. `np.diff` takes five times as long on a few."""
    return offsets[1:] - offsets[:-1]


def spread(by_group: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each group's value, once for each of its members."""
    return by_group.repeat(sizes_of(offsets))


def shifted(values: np.ndarray, by_group: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each member's value plus its group's, in 32 bits."""
    out = np.empty(len(values), np.int32)
    _shift(values, by_group, offsets, out)
    return out


def owners(offsets: np.ndarray) -> np.ndarray:
    """Each member's group."""
    return spread(np.arange(len(offsets) - 1, dtype=np.int32), offsets)


def places(offsets: np.ndarray) -> np.ndarray:
    """Each member's place in its group, from 0."""
    return np.arange(offsets[-1]) - spread(offsets[:-1], offsets)


def members(offsets: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of these groups laid end to end, and where their members are now."""
    taken = offsets_of(offsets[groups + 1] - offsets[groups])
    return taken, spread(offsets[groups], taken) + places(taken)


def take(level: Level, groups: np.ndarray) -> Level:
    """These groups of a level, in this order."""
    offsets, rows = members(level[0], groups)
    make: Any = type(level)
    return make(offsets, *(column[rows] for column in level[1:]))


def join(levels: Sequence[Level]) -> Level:
    """The groups of some levels, end to end."""
    offsets = offsets_of(np.concatenate([sizes_of(level[0]) for level in levels]))
    columns = zip(*(level[1:] for level in levels), strict=True)
    make: Any = type(levels[0])
    return make(offsets, *map(np.concatenate, columns))


def either(first: Level, second: Level, is_second: np.ndarray) -> Level:
    """Each group from one level or the other. `is_second` has the shape (groups,)."""
    if is_second.all():
        return second
    return take(join([first, second]), np.arange(len(is_second)) + is_second * len(is_second))


def sums(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    totals = np.empty(len(offsets) - 1, np.promote_types(values.dtype, np.float32))
    _sum(values.astype(totals.dtype, copy=False), offsets, totals)
    return totals


@inner
def rank(values: np.ndarray, order: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to how many of one group's values are higher than each. `order` is a buffer."""
    for member in range(len(values)):
        order[member] = member
    gap = len(values)
    while gap > 1:  # Shell's sort, which needs no other
        gap = max(1, gap * 4 // 13)
        for end in range(gap, len(values)):
            member, place = order[end], end
            while place >= gap and values[order[place - gap]] < values[member]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = member
    higher = 0
    for place in range(len(values)):
        if values[order[place]] != values[order[higher]]:
            higher = place
        out[order[place]] = higher


def number_distinct(keys: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number each group's distinct keys as they first appear, going on from the group before.

    Returns each key's number (-1 for a negative key) and where each number first appears.
    """
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    count = _number(keys, offsets, _table(offsets), numbers, firsts)
    return numbers, firsts[:count]


def find(
    keys: np.ndarray, offsets: np.ndarray, wanted: np.ndarray, wanted_offsets: np.ndarray
) -> np.ndarray:
    """Where each wanted key is among the distinct keys of its own group, or -1."""
    found = np.empty(len(wanted), np.int32)
    _find(keys, offsets, wanted, wanted_offsets, _table(offsets), found)
    return found


def _table(offsets: np.ndarray) -> np.ndarray:
    """A hash table of positions plus one. It is never cleared: an earlier group's are ignored."""
    return np.zeros(4 << int(largest_size(offsets)).bit_length(), np.int32)


def filled(size: int, value: float, dtype: type) -> np.ndarray:
    """`np.full`, without the checks that are most of its time on a small array."""
    array: np.ndarray = np.empty(size, dtype)
    array.fill(value)
    return array


@kernel
def largest_size(offsets: np.ndarray) -> int:
    largest = 0
    for group in range(len(offsets) - 1):
        largest = max(largest, offsets[group + 1] - offsets[group])
    return largest


@kernel
def _accumulate(sizes: np.ndarray, out: np.ndarray) -> None:
    out[0] = 0
    for group in range(len(sizes)):
        out[group + 1] = out[group] + sizes[group]


@kernel
def _shift(values: np.ndarray, by_group: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for group in range(len(offsets) - 1):
        for member in range(np.uint64(offsets[group]), np.uint64(offsets[group + 1])):
            out[member] = values[member] + by_group[group]


@kernel
def _sum(values: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for group in range(len(out)):
        total = 0.0
        for member in range(np.uint64(offsets[group]), np.uint64(offsets[group + 1])):
            total += values[member]
        out[group] = total


@inner
def _cell(keys: np.ndarray, start: int, table: np.ndarray, key: int) -> int:
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)
    cell = np.int64(mixed) & len(table) - 1
    while table[cell] > start and keys[table[cell] - 1] != key:
        cell = cell + 1 & len(table) - 1
    return cell  # type: ignore[return-value]


@kernel
def _number(
    keys: np.ndarray, offsets: np.ndarray, table: np.ndarray, out: np.ndarray, firsts: np.ndarray
) -> int:
    count = 0
    for group in range(len(offsets) - 1):
        for position in range(offsets[group], offsets[group + 1]):
            if keys[position] < 0:
                out[position] = -1
                continue
            cell = _cell(keys, offsets[group], table, keys[position])
            if table[cell] > offsets[group]:
                out[position] = out[table[cell] - 1]
            else:
                table[cell], out[position], firsts[count] = position + 1, count, position
                count += 1
    return count


@kernel
def _find(
    keys: np.ndarray,
    offsets: np.ndarray,
    wanted: np.ndarray,
    wanted_offsets: np.ndarray,
    table: np.ndarray,
    out: np.ndarray,
) -> None:
    for group in range(len(offsets) - 1):
        start = offsets[group]
        if wanted_offsets[group] == wanted_offsets[group + 1]:
            continue
        for position in range(start, offsets[group + 1]):
            table[_cell(keys, start, table, keys[position])] = position + 1
        for query in range(wanted_offsets[group], wanted_offsets[group + 1]):
            position = table[_cell(keys, start, table, wanted[query])] - 1
            out[query] = position if position >= start else -1
