"""Student's t distribution. scipy has it too, but would add 150 MB to structsum-lite.

Its tails are an incomplete beta function, here by the continued fraction 8.17.22 of NIST's DLMF.
"""

import math
from functools import lru_cache
from itertools import count

_PRECISION = 1e-15  # a few steps of a float near 1


def p_value(freedom: int, t: float) -> float:
    """The chance of a statistic further from zero than `t`, on either side."""
    if math.isnan(t):
        return t
    square, half = t * t, freedom / 2
    if square in (0, math.inf):
        return float(square == 0)
    x, rest = freedom / (freedom + square), square / (freedom + square)
    log_beta = math.lgamma(half) + math.lgamma(0.5) - math.lgamma(half + 0.5)
    log_rest = math.log(square) - math.log(freedom + square)
    scale = math.exp(-half * math.log1p(square / freedom) + log_rest / 2 - log_beta)
    if x < (half + 1) / (half + 2.5):  # the side on which the fraction converges quickly
        return scale / half / _fraction(half, 0.5, x)
    return 1 - 2 * scale / _fraction(0.5, half, rest)


@lru_cache(maxsize=1024)
def critical_value(freedom: int, significance: float) -> float:
    """The positive `t` whose `p_value` is `significance`, by bisection."""
    low, high = 0.0, 2 / significance  # Cauchy's tails, the heaviest, are lighter than 2/t
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if p_value(freedom, middle) > significance else (low, middle)
    return middle


def _fraction(a: float, b: float, x: float) -> float:
    """1 + d1 / (1 + d2 / (1 + …)), by Lentz's method."""
    value, above, below = 1.0, 1.0, 0.0
    for step in count(1):
        m = step // 2
        factor = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = factor * x / ((a + step - 1) * (a + step))
        above, below = 1 + term / above, 1 / (1 + term * below)
        value *= above * below
        if abs(above * below - 1) < _PRECISION:
            break
    return value
