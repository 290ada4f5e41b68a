"""What the compiler leaves out must change no result."""

import gc
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core.caching import NullCache

from structsum.kernels.compiled import inner, kernel


class Pair(NamedTuple):
    values: np.ndarray
    weights: np.ndarray


def uncached(function):
    """A cache would name this module, which pytest imports under no name that can be found."""
    compiled = kernel(function)
    compiled._cache = NullCache()
    return compiled


@inner
def times(value, factor):
    return value * factor


@inner
def polynomial(value):
    return times(value, 2) + times(value, 3) + times(value, value)


@uncached
def of_both(value):
    return times(value, 7) + polynomial(value)


@uncached
def dot(pair):
    total = 0.0
    for index in range(len(pair.values)):
        total += pair.values[index] * pair.weights[index]
    return total


def test_an_inner_function_is_compiled_once_for_all_constants_and_callers():
    assert of_both(10) == 70 + 20 + 30 + 100
    assert times.signatures == [(numba.int64, numba.int64)]
    assert gc.isenabled()


def test_read_only_arrays_need_no_second_compilation():
    frozen, free = np.frombuffer(np.arange(3.0).tobytes()), np.full(3, 2.0)
    pairs = [Pair(frozen, free), Pair(free, free), Pair(free, frozen), Pair(frozen, frozen)]
    assert [dot(pair) for pair in pairs * 2] == [6, 12, 6, 5] * 2
    assert len(dot.signatures) == 1
    assert dot(Pair(np.arange(6.0)[::2], frozen)) == 10  # another layout is still another type


def test_other_users_of_numba_keep_its_check_of_read_only_arrays():
    frozen = np.frombuffer(bytes(8))
    dot(Pair(frozen, frozen))

    @numba.njit
    def overwrite(pair):
        pair.values[0] = 1

    with pytest.raises(numba.TypingError, match="readonly"):
        overwrite(Pair(frozen, frozen))


def test_a_kernel_can_be_sent_to_a_worker():
    state = of_both._reduce_states() | {"uuid": "one that this process has not seen"}
    elsewhere = type(of_both)._rebuild(**state)
    assert elsewhere is not of_both
    assert elsewhere(1) == 13
