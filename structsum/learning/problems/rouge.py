"""The default method on written summaries: a ROUGE loss, and a target that the model helps choose.

    Δ(y) = max(0, R(target) - R(y)),  target = argmax F(y) + R(y)

R is a weighted sum of ROUGE-1 F and ROUGE-2 F.
"""

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.plane import ONE, Plane, Point, Problem, Task
from structsum.learning.problems.extract import ExtractProblem
from structsum.selection.independence import OFF
from structsum.selection.objective import Objective, objective
from structsum.selection.oracle import ORACLE_EFFORT
from structsum.selection.reference import rouge_terms
from structsum.selection.search import search
from structsum.selection.tally import Tally, tally

ROUGE_WEIGHTS = (1.4, 1.6)  # of ROUGE-1 and ROUGE-2


def build(batch: Batch, task: Task) -> Problem:
    return RougeProblem(batch, task) if task.has_latent_targets else ExtractProblem(batch, task)


class RougeProblem:
    def __init__(self, batch: Batch, task: Task) -> None:
        rules = task.method.rules._replace(graph=OFF)  # near-copies are too rare to keep words for
        self.effort = rules.effort._replace(sweeps=0)
        self.field = rules.candidates(batch, task.budget.allowance(batch))
        self.encoded = task.encoder.encode(batch)
        self.rouge = rouge_terms(batch)
        self._anchor = np.zeros(0)
        self._targets: Tally | None = None

    def add_to(self, plane: Plane, point: Point) -> None:
        goal = self._objective(point.table, -1)
        rivals = tally(goal, self.field, search(goal, self.field, self.effort))
        targets = self._targets_for(point)
        losses = np.maximum(0, self._rouge(targets) - self._rouge(rivals))
        margins = self._score(goal, targets) - self._score(goal, rivals)
        times = ONE * (losses > margins)
        self.encoded.add_summaries(plane.direction, targets, times)
        self.encoded.add_summaries(plane.direction, rivals, -times)
        plane.add_losses(losses, times)
        plane.documents += len(times)

    def _targets_for(self, point: Point) -> Tally:
        if self._targets is None or not np.array_equal(point.anchor, self._anchor):
            goal = self._objective(point.anchor, +1)
            targets = tally(goal, self.field, search(goal, self.field, ORACLE_EFFORT))
            concepts = sum(len(each.slots) for each in self.encoded.concepts)
            self._targets = targets._replace(climbed=targets.climbed[:concepts].copy())
        self._anchor = point.anchor
        return self._targets

    def _objective(self, table: np.ndarray, rouge_sign: int) -> Objective:
        weighted = zip(self.rouge, ROUGE_WEIGHTS, strict=True)
        rouge = [term._replace(weight=rouge_sign * weight) for term, weight in weighted]
        return objective(self.encoded.scores(table), [*self.encoded.terms(table), *rouge])

    def _rouge(self, summaries: Tally) -> np.ndarray:
        weights = np.array(ROUGE_WEIGHTS)[:, None]
        return summaries.totals((weights * summaries.gains[-2:]).sum(axis=0))

    def _score(self, goal: Objective, summaries: Tally) -> np.ndarray:
        return summaries.totals(summaries.scores(goal, len(goal.weights) - 2))
