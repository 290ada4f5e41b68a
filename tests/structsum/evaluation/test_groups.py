import random

import numpy as np
import pytest

from pipelines.grouping import Grouping
from structsum.content.document import Document
from structsum.evaluation.groups import MOST_GROUPS, add_groups, group_of, scores_by_group


def at_desk(value):
    return Document("", kept={"desk": value})


@pytest.mark.parametrize(
    "alike", [(3, 3.0, "3"), (None, "", " "), (True, "true"), (["é"], '["é"]')], ids=repr
)
def test_a_value_has_one_group_whether_it_came_from_json_or_csv(alike):
    assert len({group_of(at_desk(value), "desk") for value in alike}) == 1


@pytest.mark.parametrize("value", [7, 7.0, "7", 7.5, 1e20, True, "Sport"], ids=repr)
def test_a_report_and_a_digest_give_a_value_one_name(value):
    assert group_of(at_desk(value), "desk") == Grouping("desk").name_of(at_desk(value))


def test_long_values_are_cut_and_stay_apart():
    names = {group_of(at_desk("x" * 10_000 + end), "desk") for end in "ab"}
    assert [len(name) < 120 for name in names] == [True, True]


@pytest.mark.parametrize("size", [7, 300, 2000])
def test_the_groups_that_are_kept_are_whole_however_the_work_is_shared(size):
    chance = random.Random(size)
    desks = np.array([f"{chance.randrange(2 * MOST_GROUPS):03}" for _ in range(2000)])
    words = np.arange(len(desks))
    groups = {}
    for start in range(0, len(desks), size):
        part = slice(start, start + size)
        documents = [at_desk(desk) for desk in desks[part].tolist()]
        values = {"model": {"words": words[part]}}
        groups = add_groups(groups, scores_by_group(documents, "desk", values))
    assert list(groups) == sorted(set(desks))[:MOST_GROUPS]
    for name, scores in groups.items():
        own, moments = words[desks == name], scores["model"]["words"]
        assert (moments.count, moments.mean) == (len(own), pytest.approx(own.mean()))
