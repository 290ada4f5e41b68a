"""Li's Optimization Problem 1: the extract must beat every rival by its loss, 1 - F1."""

from typing import NamedTuple

import numpy as np

from structsum import ragged
from structsum.features.batch import Batch
from structsum.learning.plane import ONE, Plane, Point, Task
from structsum.learning.targets import target_extracts
from structsum.selection.budget import Allowance
from structsum.selection.objective import Objective, objective
from structsum.selection.search import Picks, search
from structsum.selection.tally import Tally, tally


class Violation(NamedTuple):
    """One kind of constraint, by document: `amounts = losses - (F(target) - F(rival))`."""

    amounts: np.ndarray
    losses: np.ndarray
    rivals: Tally


class ExtractProblem:
    """A rival may cost as much as the extract does, so that the two are comparable."""

    def __init__(self, batch: Batch, task: Task) -> None:
        offsets, costs = batch.sentences.offsets, task.budget.costs(batch)
        self.in_target = target_extracts(batch, task.budget, task.labels)
        self.targets = Picks.of(self.in_target, offsets)
        limits = ragged.sums(costs * self.in_target, offsets).astype(np.int64)
        self.field = task.method.rules.candidates(batch, Allowance(costs, limits, limits))
        self.effort = task.method.rules.effort
        self.encoded = task.encoder.encode(batch)

    def add_to(self, plane: Plane, point: Point) -> None:
        goal = objective(self.encoded.scores(point.table), self.encoded.terms(point.table))
        targets = tally(goal, self.field, self.targets)
        self.add_violations(plane, goal, targets, point.table)
        plane.documents += len(self.field.offsets) - 1

    def add_violations(
        self, plane: Plane, goal: Objective, targets: Tally, table: np.ndarray
    ) -> None:
        violation = self.f1_violation(goal, targets)
        self.add(plane, targets, violation, ONE * (violation.amounts > 0))

    def f1_violation(self, goal: Objective, targets: Tally) -> Violation:
        # Between sets of one size, each sentence of the target takes 1/size off the loss.
        sizes = np.maximum(np.diff(self.targets.offsets), 1)
        hits = self.in_target / ragged.spread(sizes, self.field.offsets)
        rivals = self.best_rivals(goal._replace(scores=goal.scores - hits))
        both = np.diff(self.targets.offsets) + np.diff(rivals.picks.offsets)
        losses = (both - 2 * self.hits(rivals)) / np.maximum(both, 1)
        return self.violation(goal, targets, rivals, losses)

    def best_rivals(self, augmented: Objective) -> Tally:
        return tally(augmented, self.field, search(augmented, self.field, self.effort))

    def hits(self, rivals: Tally) -> np.ndarray:
        return rivals.totals(self.in_target[rivals.picks.sentences]).astype(np.float64)

    def violation(
        self, goal: Objective, targets: Tally, rivals: Tally, losses: np.ndarray
    ) -> Violation:
        margins = targets.totals(targets.scores(goal)) - rivals.totals(rivals.scores(goal))
        return Violation(losses - margins, losses, rivals)

    def add(self, plane: Plane, targets: Tally, violation: Violation, times: np.ndarray) -> None:
        self.encoded.add_summaries(plane.direction, targets, times)
        self.encoded.add_summaries(plane.direction, violation.rivals, -times)
        plane.add_losses(violation.losses, times)
