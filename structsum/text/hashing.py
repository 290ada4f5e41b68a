"""FNV-1a, the stable hash behind stem ids. Models and feature files depend on its values."""

import numpy as np

from structsum.kernels.compiled import inner

EMPTY_HASH = 0x4BF29CE484222325
_PRIME, _MASK = 0x100000001B3, 2**63 - 1


@inner
def extended(digest: int, code: int) -> int:
    """The hash after one more character. It is unsigned inside, where overflow is defined."""
    mixed = np.uint64(digest) ^ np.uint64(code)
    return np.int64(mixed * np.uint64(_PRIME)) & _MASK  # type: ignore[return-value]


def hash_of(word: str) -> int:
    """The hash of a whole word, as `extended` builds it."""
    digest = EMPTY_HASH
    for letter in word:
        digest = (digest ^ ord(letter)) * _PRIME & _MASK
    return digest


def scrambled(values: np.ndarray) -> np.ndarray:
    """Integers with all their bits mixed (SplitMix64), never negative."""
    mixed = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((mixed ^ mixed >> np.uint64(31)) >> np.uint64(1)).view(np.int64)


@inner
def place_among(ascending: np.ndarray, digest: int) -> int:
    """How many of some hashes are lower."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < digest:
            low = middle + 1
        else:
            high = middle
    return low
