import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from structsum.core import ragged

groups_of_numbers = st.lists(st.lists(st.integers(0, 6), max_size=6), max_size=5)


def flat(groups):
    values = np.array([value for group in groups for value in group], np.int64)
    return values, ragged.offsets_of([len(group) for group in groups])


@settings(derandomize=True, deadline=None)
@given(groups_of_numbers)
def test_sums_ranks_and_numbers_agree_with_loops(groups):
    values, offsets = flat(groups)
    assert ragged.sums(values, offsets).tolist() == [sum(group) for group in groups]
    higher = [sum(other > value for other in group) for group in groups for value in group]
    assert ragged.ranks(values, offsets).tolist() == higher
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
