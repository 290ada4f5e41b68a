import math

import numpy as np
import pytest
from scipy import stats

from structsum.evaluation.student import critical_value, p_value

FREEDOMS = [1, 2, 3, 4, 19, 100, 11_489, 10**6, 10**8]


@pytest.mark.parametrize("freedom", FREEDOMS)
def test_it_agrees_with_scipy(freedom):
    tolerance = max(1e-10, freedom * 1e-13)  # the logarithm of a large gamma has fewer decimals
    for t in [*np.geomspace(1e-6, 1e6, 200), *np.linspace(-3, 3, 61)]:
        expected = 2 * stats.t.sf(abs(t), freedom)
        assert p_value(freedom, t) == pytest.approx(expected, rel=tolerance, abs=1e-300)
    for significance in (0.05, 0.001):
        expected = stats.t.isf(significance / 2, freedom)
        assert critical_value(freedom, significance) == pytest.approx(expected, rel=tolerance)


def test_the_ends_of_its_range():
    assert [p_value(5, t) for t in (0, 1e-200, 1e200, -math.inf)] == [1, 1, 0, 0]
    assert math.isnan(p_value(5, math.nan))
