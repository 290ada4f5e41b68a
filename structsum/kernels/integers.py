"""Two functions of whole numbers that kernels need: how many bits are set, and the logarithm."""

from functools import cache

import numpy as np

from structsum.kernels.compiled import inner

_PAIRS, _FOURS, _BYTES, _ONES = (np.uint64((2**64 - 1) // n) for n in (3, 5, 17, 255))
_1, _2, _4, _56 = np.array([1, 2, 4, 56], np.uint64)


@inner
def count_bits(number: int) -> int:
    """How many of its 64 bits are set. LLVM knows this formula, and makes it one instruction."""
    sums = np.uint64(number)
    sums -= sums >> _1 & _PAIRS
    sums = (sums & _FOURS) + (sums >> _2 & _FOURS)
    return np.int64((sums + (sums >> _4) & _BYTES) * _ONES >> _56)  # type: ignore[return-value]


def logs_up_to(largest: int) -> np.ndarray:
    """A table for `log_of`. It holds numpy's logarithms, whose last bits stored models rely on."""
    return _logs(1 << largest.bit_length())


@cache
def _logs(size: int) -> np.ndarray:
    return np.log(np.arange(size, dtype=np.float32).clip(1))


@inner
def log_of(logs: np.ndarray, count: int) -> float:
    """The logarithm of a count, and 0 of none. A damaged count cannot read past the table."""
    return logs[min(np.uint64(count), np.uint64(len(logs) - 1))]
