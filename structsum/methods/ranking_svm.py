"""Wu and Zong's rankers, `svm-map` and `svm-rank`."""

from typing import ClassVar

from structsum.features.batch import Batch
from structsum.learning.extracts import target_extracts
from structsum.learning.method import C, StructuralMethod, TrainingTask, features
from structsum.learning.plane import Plane, Point, Problem
from structsum.learning.ranking import RankingConstraints, RankingWeights


class SvmMap(StructuralMethod):
    name = "svm-map"
    SETTINGS = {"c": C, "features": features("wu")}
    FIRST_C = 100.0
    WEIGHTS: ClassVar[RankingWeights] = RankingWeights(precision=1)

    def problem(self, batch: Batch, task: TrainingTask) -> Problem:
        positive = target_extracts(batch, task.budget, task.labels)
        return RankingProblem(
            RankingConstraints(task.encoder.encode(batch), positive, self.WEIGHTS)
        )


class SvmRank(SvmMap):
    name = "svm-rank"
    WEIGHTS = RankingWeights(pairs=1)


class RankingProblem:
    def __init__(self, constraints: RankingConstraints) -> None:
        self.constraints = constraints

    def add_to(self, plane: Plane, point: Point) -> None:
        self.constraints.add_to(plane, point.scores_by_feature)
        plane.documents += len(self.constraints.encoded.offsets) - 1
