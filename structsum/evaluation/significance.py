"""Means over documents, with Student's 95% intervals and paired tests.

A paired test of two systems is the estimate of their differences: `estimate(ours - theirs)`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

SIGNIFICANCE = 0.05


class Estimate(NamedTuple):
    """A mean, its interval, and the two-sided p-value of "the true mean is zero".

    One document says nothing of the spread, so the last three are then None.
    """

    mean: float
    low: float | None
    high: float | None
    p_value: float | None


@dataclass(frozen=True)
class Moments:
    """All that an estimate needs to know of some values. Parts add up, in constant memory."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0  # of the distances from the mean

    @classmethod
    def of(cls, values: ArrayLike) -> "Moments":
        array = np.asarray(values, np.float64)
        if array.size == 0:
            return cls()
        mean = float(array.mean())
        return cls(array.size, mean, float(np.square(array - mean).sum()))

    def __add__(self, other: "Moments") -> "Moments":
        if other.count == 0:
            return self
        count = self.count + other.count
        shift, share = other.mean - self.mean, other.count / count
        squares = self.squares + other.squares + shift**2 * self.count * share
        return Moments(count, self.mean + shift * share, squares)

    def estimate(self) -> Estimate:
        from scipy.special import stdtr, stdtrit

        if self.count == 0:
            raise ValueError("no values to take the mean of")
        if self.count == 1:
            return Estimate(self.mean, None, None, None)
        freedom = self.count - 1
        error = (self.squares / freedom / self.count) ** 0.5
        if error == 0:
            return Estimate(self.mean, self.mean, self.mean, float(self.mean == 0))
        margin = error * float(stdtrit(freedom, 1 - SIGNIFICANCE / 2))
        p_value = 2 * float(stdtr(freedom, -abs(self.mean) / error))
        return Estimate(self.mean, self.mean - margin, self.mean + margin, p_value)


def estimate(values: ArrayLike) -> Estimate:
    """The estimate from one value a document."""
    return Moments.of(values).estimate()


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction of p-values that are read together, such as those of a table's column."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return corrected.tolist()
