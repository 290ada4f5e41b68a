import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structsum.kernels import ragged

groups_of_numbers = st.lists(st.lists(st.integers(0, 6), max_size=6), max_size=5)


def flat(groups):
    values = np.array([value for group in groups for value in group], np.int64)
    return values, ragged.offsets_of([len(group) for group in groups])


@settings(derandomize=True, deadline=None)
@given(groups_of_numbers)
def test_sums_shifts_and_numbers_agree_with_loops(groups):
    values, offsets = flat(groups)
    assert ragged.sums(values, offsets).tolist() == [sum(group) for group in groups]
    shifts = np.arange(len(groups)) * 10
    moved = [value + shift for group, shift in zip(groups, shifts, strict=True) for value in group]
    assert ragged.shifted(values, shifts, offsets).tolist() == moved
    assert ragged.largest_size(offsets) == max(map(len, groups), default=0)
    keys = [(index, value) for index, group in enumerate(groups) for value in group]
    distinct = list(dict.fromkeys(keys))
    numbers, firsts = ragged.number_distinct(values, offsets)
    assert numbers.tolist() == [distinct.index(key) for key in keys]
    assert firsts.tolist() == [keys.index(key) for key in distinct]


@settings(derandomize=True, deadline=None)
@given(groups_of_numbers)
def test_find_looks_in_its_own_group_only(groups):
    groups = [sorted(set(group)) for group in groups]
    keys = [(index, value) for index, group in enumerate(groups) for value in group]
    found = ragged.find(*flat(groups), *flat([range(7)] * len(groups)))
    wanted = [(index, value) for index in range(len(groups)) for value in range(7)]
    assert found.tolist() == [keys.index(key) if key in keys else -1 for key in wanted]


@pytest.mark.parametrize("size", [0, 1, 2, 7, 300])
def test_a_rank_counts_the_higher_values(size):
    values = np.random.default_rng(size).integers(0, 40, size)
    ranks = np.empty_like(values)
    ragged.rank.py_func(values, np.empty_like(values), ranks)
    assert ranks.tolist() == [(values > value).sum() for value in values]
