"""How far the stage of the expected reference has got, and that as a checkpoint's arrays."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from structsum.learning.expected.optimizer import Descent, Layout
from structsum.scoring.expected.reference import ExpectedReference
from structsum.scoring.stored import (
    LARGEST_CONTEXT_WEIGHT,
    checked,
    context_from,
    expected_arrays,
    expected_from,
)
from structsum.storage.archive import Arrays, DamagedArchive

_LARGEST_GRADIENT = 1e12


class Progress(NamedTuple):
    """The counts and the two plain networks, and any context network that is under way."""

    expected: ExpectedReference
    is_continued: bool  # whether it goes on from `init`
    descent: Descent | None = None  # of `expected.context`, which has the same weights

    def arrays(self) -> Arrays:
        arrays = expected_arrays(self.expected)
        arrays["is_continued"] = np.array([self.is_continued], np.int32)
        if descent := self.descent:
            arrays |= {
                "steps": np.array([descent.steps], np.int32),
                "points": np.array([descent.point, descent.next_point]),
                "momenta": descent.momenta,
                "squares": descent.squares,
            }
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, steps: int) -> "Progress":
        """Read what `arrays` gave, in a training whose context network takes this many steps.

        Raises:
            DamagedArchive: An array is missing, or has a wrong shape or value.
        """
        expected = expected_from(arrays)
        [is_continued] = checked(arrays, "is_continued", (1,), np.int32, 1, signed=False)
        if not arrays.keys() & {"steps", "context_stems"}:
            return cls(expected, bool(is_continued))
        [taken] = checked(arrays, "steps", (1,), np.int32, steps, signed=False)
        if "context_stems" not in arrays:
            raise DamagedArchive("its array context_stems is missing")
        network = context_from(arrays)
        layout = Layout(len(network.stems))
        point, next_point = checked(
            arrays, "points", (2, layout.size), largest=LARGEST_CONTEXT_WEIGHT
        )
        momenta = checked(arrays, "momenta", (layout.size,), largest=_LARGEST_GRADIENT)
        rest = (layout.size - layout.in_squares,)
        squares = checked(arrays, "squares", rest, largest=_LARGEST_GRADIENT**2, signed=False)
        weights = layout.flattened(network.weights)
        descent = Descent(int(taken), weights, point, next_point, momenta, squares)
        return cls(replace(expected, context=network), bool(is_continued), descent)
