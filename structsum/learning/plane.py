"""`Point` (the weights sent to workers) and `Plane` (the cutting plane that they return)."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from structsum.features.batch import Batch

ONE = 2**24  # planes are summed in fixed point, so the order of the sum does not matter


class Point(NamedTuple):
    """All that a plane depends on besides the documents, so a restarted worker needs no more."""

    scores_by_feature: np.ndarray  # (features,)
    target_weights: np.ndarray  # (features,) the scores that choose the latent targets


@dataclass
class Plane:
    """For any scores by feature w, the slacks add up to at least `(loss - direction · w) / ONE`."""

    direction: np.ndarray  # (features,) the targets' Ψ less that of the most violated summaries
    loss: int = 0
    documents: int = 0

    @classmethod
    def empty(cls, features: int) -> "Plane":
        return cls(np.zeros(features, np.int64))

    def __add__(self, other: "Plane") -> "Plane":
        return Plane(
            self.direction + other.direction,
            self.loss + other.loss,
            self.documents + other.documents,
        )

    def add_losses(self, losses: np.ndarray, violated: np.ndarray) -> None:
        """Add (documents,) losses. `violated` is ONE times each constraint's weight, or else 0."""
        self.loss += int(np.rint(losses * violated).astype(np.int64).sum())


class Problem(Protocol):
    """A batch of training documents, ready for loss-augmented search."""

    def add_to(self, plane: Plane, point: Point) -> None:
        """Add each document's most violated constraints at this point."""


class ProblemMaker(Protocol):
    """What workers are sent before a fit's first round."""

    def problem(self, batch: Batch) -> Problem:
        """Make a batch ready for loss-augmented search."""
