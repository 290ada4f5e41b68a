"""What passes between the solver and the documents: a point goes out, and a plane comes back."""

from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple, Protocol

import numpy as np

from structsum.encoding.encoder import Encoder
from structsum.features.batch import Batch
from structsum.methods import Method
from structsum.selection.budget import Budget

ONE = 2**24  # planes are summed in fixed point, so the order of the sum does not matter


class Point(NamedTuple):
    """All that a plane depends on besides the documents, so a restarted worker needs no more."""

    table: np.ndarray
    anchor: np.ndarray  # the table that chooses the latent targets


@dataclass
class Plane:
    """For any table, the slacks add up to at least `(loss - direction · table) / ONE`."""

    direction: np.ndarray  # by slot: the targets' Ψ less the most violating rivals'
    loss: int = 0
    documents: int = 0

    @classmethod
    def empty(cls, slots: int) -> "Plane":
        return cls(np.zeros(slots, np.int64))

    def __add__(self, other: "Plane") -> "Plane":
        return Plane(
            self.direction + other.direction,
            self.loss + other.loss,
            self.documents + other.documents,
        )

    def add_losses(self, losses: np.ndarray, times: np.ndarray) -> None:
        self.loss += int(np.rint(losses * times).astype(np.int64).sum())


class Problem(Protocol):
    """A batch of training documents, ready to be searched."""

    def add_to(self, plane: Plane, point: Point) -> None:
        """Add each document's most violated constraints at this point."""


@dataclass(frozen=True)
class Task:
    """What is being learned."""

    method: Method
    encoder: Encoder
    budget: Budget
    labels: str

    @property
    def has_latent_targets(self) -> bool:
        return self.method.learns_from_rouge(self.labels)

    def problem(self, batch: Batch) -> Problem:
        module = import_module(f"structsum.learning.problems.{self.method.kind.learner}")
        return module.build(batch, self)
