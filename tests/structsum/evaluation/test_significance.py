import numpy as np
import pytest
from scipy import stats

from structsum.evaluation.significance import Moments, estimate, holm, paired_tests


def test_the_paired_test_and_its_interval_are_scipys():
    ours, theirs = np.random.default_rng(0).random((2, 30))
    expected = stats.ttest_rel(ours, theirs)
    result = estimate(ours - theirs)
    assert result.p_value == pytest.approx(expected.pvalue)
    assert (result.low, result.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_parts_add_up_to_the_whole_even_far_from_zero():
    values = 1e8 + np.random.default_rng(1).random(100)
    merged = sum(map(Moments.of, np.split(values, [0, 1, 40, 40])), Moments())
    assert merged.count == 100
    assert merged.mean == pytest.approx(values.mean(), abs=1e-6)
    assert merged.squares == pytest.approx(100 * values.var())


def test_one_value_has_no_interval_and_none_has_no_mean():
    assert estimate([0.5]) == (0.5, None, None, None)
    with pytest.raises(ValueError, match="no values"):
        estimate([])


def test_identical_systems_do_not_differ():
    assert estimate([0, 0, 0]) == (0, 0, 0, 1)


def test_holm_scales_by_rank_and_keeps_the_order():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([0.7, 0.8]) == [1, 1]
    assert holm([]) == []


def test_each_verdict():
    noise = np.tile([-0.1, 0.1], 20)
    gains = {"better": noise + 0.1, "worse": noise - 0.1, "unclear": noise, "same": 0 * noise}
    gains["too_few"] = noise[:10] + 1
    tests = paired_tests({name: {"rouge1": Moments.of(each)} for name, each in gains.items()})
    assert [test["rouge1"]["verdict"] for test in tests.values()] == list(gains)


def test_among_many_groups_that_do_not_differ_a_verdict_is_rare():
    chance = np.random.default_rng(0)
    misled = 0
    for _ in range(100):
        gains = {group: {"rouge1": Moments.of(chance.normal(size=30))} for group in range(30)}
        misled += any(t["rouge1"]["verdict"] != "unclear" for t in paired_tests(gains).values())
    assert misled <= 10  # about 5 are due, and 79 without the correction
