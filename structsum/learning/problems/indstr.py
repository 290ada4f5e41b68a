"""Li's Optimization Problem 2: Problem 1 with the diversity, coverage and balance constraints."""

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.plane import ONE, Plane, Problem, Task
from structsum.learning.problems.extract import ExtractProblem, Violation
from structsum.selection import subtopics
from structsum.selection.objective import Objective
from structsum.selection.tally import Tally

_LOSSES = {
    ("coverage", "corrected"): subtopics.COVERAGE,
    ("balance", "corrected"): subtopics.BALANCE,
    ("coverage", "printed"): subtopics.PRINTED_COVERAGE,
    ("balance", "printed"): subtopics.PRINTED_BALANCE,
}


def build(batch: Batch, task: Task) -> Problem:
    return IndstrProblem(batch, task)


class IndstrProblem(ExtractProblem):
    def __init__(self, batch: Batch, task: Task) -> None:
        super().__init__(batch, task)
        self.settings = task.method.settings
        self.subtopics = subtopics.subtopics_of(batch, self.in_target)

    def add_violations(
        self, plane: Plane, goal: Objective, targets: Tally, table: np.ndarray
    ) -> None:
        constraints = self.settings["constraints"]
        searched = {"f1": self.f1_violation(goal, targets)} | {
            name: self.subtopic_violation(goal, targets, name)
            for name in constraints
            if name != "diversity"
        }
        amounts = {name: violation.amounts for name, violation in searched.items()}
        if "diversity" in constraints:
            amounts["diversity"] = self.diversity_violation(targets, table)
        for name, times in self.slacks(amounts).items():
            if name == "diversity":
                self.add_diversity(plane, targets, times)
            else:
                self.add(plane, targets, searched[name], times)

    def slacks(self, amounts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """How much of each kind of violation each document adds to the plane."""
        weights = np.array([[self.settings.get(f"{name}_weight", 1.0)] for name in amounts])
        weighted = weights * np.array(list(amounts.values()))
        counted = weighted > 0
        if self.settings["slack"] == "shared":
            counted &= np.arange(len(amounts))[:, None] == weighted.argmax(axis=0)
        return dict(zip(amounts, np.rint(ONE * weights).astype(np.int64) * counted, strict=True))

    def subtopic_violation(self, goal: Objective, targets: Tally, name: str) -> Violation:
        """Eq. 7 or 8, for any summary but the target itself."""
        loss = _LOSSES[name, self.settings["losses"]]
        rivals = self.best_rivals(goal._replace(subtopics=self.subtopics._replace(loss=loss)))
        differs = self.hits(rivals) < np.diff(self.targets.offsets)
        return self.violation(goal, targets, rivals, rivals.subtopic_losses * differs)

    def diversity_violation(self, targets: Tally, table: np.ndarray) -> np.ndarray:
        """Eq. 6: Σ F({s}) - F(target) - μ. The two differ by the concepts that sentences share."""
        excess = np.full(len(self.field.offsets) - 1, -self.settings["mu"])
        for documents, slots, sentences in self.encoded.covered_concepts(targets):
            np.add.at(excess, documents, table[slots] * (sentences - 1))
        return excess

    def add_diversity(self, plane: Plane, targets: Tally, times: np.ndarray) -> None:
        for documents, slots, sentences in self.encoded.covered_concepts(targets):
            np.add.at(plane.direction, slots, -times[documents] * (sentences - 1))
        plane.add_losses(np.full(len(times), -self.settings["mu"]), times)
