"""Means over documents, with Student's 95% intervals and paired tests.

A paired test of two systems is the estimate of their differences: `estimate(ours - theirs)`.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from structsum.evaluation import student

SIGNIFICANCE = 0.05
# Two models often pick alike, so most differences are zero. On fewer documents than this, a few
# large ones would decide a t-test.
FEWEST_TESTED = 20

Key = TypeVar("Key", bound=Hashable)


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
    squares: float = 0.0  # the sum of the squared distances from the mean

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
        shift, fraction = other.mean - self.mean, other.count / count
        squares = self.squares + other.squares + shift**2 * self.count * fraction
        return Moments(count, self.mean + shift * fraction, squares)

    def estimate(self) -> Estimate:
        if self.count == 0:
            raise ValueError("no values to take the mean of")
        if self.count == 1:
            return Estimate(self.mean, None, None, None)
        freedom = self.count - 1
        error = (self.squares / freedom / self.count) ** 0.5
        if error == 0:
            return Estimate(self.mean, self.mean, self.mean, float(self.mean == 0))
        margin = error * student.critical_value(freedom, SIGNIFICANCE)
        p_value = student.p_value(freedom, self.mean / error)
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


def intervals(scores: Mapping[str, Moments]) -> dict[str, dict[str, float | None]]:
    """By measure, the `mean` and its interval from `low` to `high`, as a report gives them."""
    return {measure: _interval(moments) for measure, moments in scores.items()}


def paired_tests(gains: Mapping[Key, Mapping[str, Moments]]) -> dict[Key, dict[str, Any]]:
    """Test paired differences that are read together, such as one for each group.

    Args:
        gains: For each comparison, by measure, the moments of its documents' differences.

    Returns:
        In the same shape: the `intervals`, a `p_value` with Holm's correction over that measure's
        comparisons, and a `verdict`. That is `better`, `worse`, `unclear`, `same` if no document
        differs, or `too_few`, which is not tested and has no p-value.
    """
    tests: dict[Key, dict[str, Any]] = {key: {} for key in gains}
    for measure in dict.fromkeys(name for by_measure in gains.values() for name in by_measure):
        family = {key: each[measure] for key, each in gains.items() if measure in each}
        raw = {
            key: p_value
            for key, gain in family.items()
            if gain.count >= FEWEST_TESTED and (p_value := gain.estimate().p_value) is not None
        }
        corrected = dict(zip(raw, holm(list(raw.values())), strict=True))
        for key, gain in family.items():
            p_value = corrected.get(key)
            outcome = {"p_value": rounded(p_value), "verdict": _verdict(gain, p_value)}
            tests[key][measure] = _interval(gain) | outcome
    return tests


def rounded(value: float | None) -> float | None:
    """A value without the digits that depend on the order in which workers' sums were added."""
    return value and float(f"{value:.8g}")


def _interval(moments: Moments) -> dict[str, float | None]:
    mean, low, high, _ = map(rounded, moments.estimate())
    return {"mean": mean, "low": low, "high": high}


def _verdict(gain: Moments, p_value: float | None) -> str:
    if p_value is None:
        return "too_few"
    if p_value < SIGNIFICANCE:
        return "better" if gain.mean > 0 else "worse"
    return "same" if gain.mean == gain.squares == 0 else "unclear"
