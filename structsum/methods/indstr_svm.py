"""`indstr-svm`: Li et al.'s structural SVM, corrected; and `indstr-svm-paper`, as it is printed.

It is their Optimization Problem 2: Problem 1 with constraints for diversity, coverage and balance.
Under noisy extracts its optimum is w = 0, so the corrected form adds Wu's ranking constraint. It
also sees a sentence's position, without which it trails LEAD on news.
"""

import numpy as np

from structsum.features.batch import Batch
from structsum.learning.extracts import ExtractProblem, Violation
from structsum.learning.method import (
    C,
    Setting,
    StructuralMethod,
    TrainingTask,
    features,
    number,
    one_of,
)
from structsum.learning.plane import ONE, Plane, Problem
from structsum.learning.ranking import RankingWeights
from structsum.selection import subtopics
from structsum.selection.budget import Budget
from structsum.selection.gains import Gains
from structsum.selection.objective import Objective
from structsum.selection.rules import Rules

CONSTRAINTS = ("diversity", "coverage", "balance")
_LOSSES = {
    ("coverage", "corrected"): subtopics.COVERAGE,
    ("balance", "corrected"): subtopics.BALANCE,
    ("coverage", "printed"): subtopics.PRINTED_COVERAGE,
    ("balance", "printed"): subtopics.PRINTED_BALANCE,
}


def _parse_constraints(key: str, text: str) -> str:
    """Any of the constraints, joined by + and put in their usual order."""
    check = one_of(*CONSTRAINTS, "none", default="none").parse
    named = {check(key, part.strip()) for part in text.split("+")}
    return "+".join(name for name in CONSTRAINTS if name in named) or "none"


class IndstrSvm(StructuralMethod):
    name = "indstr-svm"
    SETTINGS = {
        "c": C,
        "features": features("li-position"),
        "constraints": Setting("+".join(CONSTRAINTS), _parse_constraints),
        "losses": one_of("corrected", "printed", default="corrected"),
        "slack": one_of("separate", "shared", default="shared"),
        "graph": one_of("path", "clique", "off", default="off"),
        "mu": number(0.5),
        "eta": number(0.4),
        **{f"{name}_weight": number(1.0) for name in CONSTRAINTS},
        "ranking_weight": number(None),  # None is RANKING_WEIGHT
    }
    FIRST_C = 2.0
    RANKING_WEIGHT = 10.0  # set on validation data
    COLLAPSE_ADVICE = "try the default method, or indstr-svm with its default settings"

    counts_concepts_once = True

    @property
    def rules(self) -> Rules:
        return Rules(per_cost=True, graph=self.settings["graph"], threshold=self.settings["eta"])

    @property
    def ranking_weight(self) -> float:
        given = self.settings["ranking_weight"]
        return self.RANKING_WEIGHT if given is None else given

    def problem(self, batch: Batch, task: TrainingTask) -> Problem:
        return IndstrProblem(batch, task, self.ranking_weight)

    def oldest_checkpoint(self, labels: str, budget: Budget) -> int:
        return 3 if self.ranking_weight else super().oldest_checkpoint(labels, budget)


class IndstrSvmAsPrinted(IndstrSvm):
    name = "indstr-svm-paper"
    SETTINGS = IndstrSvm.SETTINGS | {
        key: IndstrSvm.SETTINGS[key]._replace(default=printed)
        for key, printed in (("features", "li-all"), ("losses", "printed"), ("graph", "path"))
    }
    RANKING_WEIGHT = 0.0


class IndstrProblem(ExtractProblem):
    def __init__(self, batch: Batch, task: TrainingTask, ranking_weight: float) -> None:
        super().__init__(batch, task)
        self.settings = task.method.settings
        self.subtopics = subtopics.subtopics_of(batch, self.in_target)
        self.ranking = None
        if ranking_weight:
            weights = RankingWeights(precision=ranking_weight)
            self.ranking = self.ranking_constraints(batch, task, weights)

    def add_violations(
        self, plane: Plane, objective: Objective, targets: Gains, scores_by_feature: np.ndarray
    ) -> None:
        constraints = [name for name in CONSTRAINTS if name in self.settings["constraints"]]
        searched = {"f1": self.f1_violation(objective, targets)} | {
            name: self.subtopic_violation(objective, targets, name)
            for name in constraints
            if name != "diversity"
        }
        amounts = {name: violation.amounts for name, violation in searched.items()}
        if "diversity" in constraints:
            amounts["diversity"] = self.diversity_violation(targets, scores_by_feature)
        for name, violated in self.slacks(amounts).items():
            if name == "diversity":
                self.add_diversity(plane, targets, violated)
            else:
                self.add(plane, targets, searched[name], violated)
        if self.ranking:
            self.ranking.add_to(plane, scores_by_feature)

    def slacks(self, amounts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """By kind of violation, (documents,) how much each adds to the plane, in units of ONE."""
        weights = np.array([[self.settings.get(f"{name}_weight", 1.0)] for name in amounts])
        weighted = weights * np.array(list(amounts.values()))
        counted = weighted > 0
        if self.settings["slack"] == "shared":
            counted &= np.arange(len(amounts))[:, None] == weighted.argmax(axis=0)
        return dict(zip(amounts, np.rint(ONE * weights).astype(np.int64) * counted, strict=True))

    def subtopic_violation(self, objective: Objective, targets: Gains, name: str) -> Violation:
        """Eq. 7 or 8, for any summary but the target itself."""
        loss = _LOSSES[name, self.settings["losses"]]
        found = self.most_violated(objective._replace(subtopics=self.subtopics._replace(loss=loss)))
        differs = self.hits(found) < np.diff(self.targets.offsets)
        return self.violation(objective, targets, found, found.subtopic_losses * differs)

    def diversity_violation(self, targets: Gains, scores_by_feature: np.ndarray) -> np.ndarray:
        """Eq. 6: Σ F({s}) - F(target) - μ. The two differ by the concepts that sentences share."""
        excess = np.full(len(self.candidates.offsets) - 1, -self.settings["mu"])
        for documents, indices, sentences in self.encoded.covered_concepts(targets):
            np.add.at(excess, documents, scores_by_feature[indices] * (sentences - 1))
        return excess

    def add_diversity(self, plane: Plane, targets: Gains, violated: np.ndarray) -> None:
        for documents, indices, sentences in self.encoded.covered_concepts(targets):
            np.add.at(plane.direction, indices, -violated[documents] * (sentences - 1))
        plane.add_losses(np.full(len(violated), -self.settings["mu"]), violated)
