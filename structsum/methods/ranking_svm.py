"""Wu and Zong's rankers, `svm-map` and `svm-rank`, with exact search for the most violated ranking.

With P sentences in the extract and N outside it, Ψ = Σ y_ij (x_i - x_j) / PN. The loss is
1 - average precision, or for `svm-rank` the fraction of pairs in the wrong order.
"""

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.learning.extracts import target_extracts
from structsum.learning.method import C, StructuralMethod, TrainingTask, features
from structsum.learning.plane import ONE, Plane, Point, Problem


class SvmMap(StructuralMethod):
    name = "svm-map"
    SETTINGS = {"c": C, "features": features("wu")}
    FIRST_C = 100.0

    def problem(self, batch: Batch, task: TrainingTask) -> Problem:
        return RankingProblem(batch, task, by_precision=True)


class SvmRank(SvmMap):
    name = "svm-rank"

    def problem(self, batch: Batch, task: TrainingTask) -> Problem:
        return RankingProblem(batch, task, by_precision=False)


class RankingProblem:
    def __init__(self, batch: Batch, task: TrainingTask, by_precision: bool) -> None:
        self.encoded = task.encoder.encode(batch)
        self.positive = target_extracts(batch, task.budget, task.labels)
        self.by_precision = by_precision

    def add_to(self, plane: Plane, point: Point) -> None:
        scores, offsets = self.encoded.scores(point.scores_by_feature), self.encoded.offsets
        contributions, losses = most_violated(scores, self.positive, offsets, self.by_precision)
        counts = np.rint(ONE * contributions).astype(np.int64)
        self.encoded.add_sentences(plane.direction, np.arange(len(scores)), counts)
        plane.add_losses(losses, np.full(len(losses), ONE))
        plane.documents += len(losses)


def most_violated(
    scores: np.ndarray, positive: np.ndarray, offsets: np.ndarray, by_precision: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's contribution to Ψ(true ranking) - Ψ(worst ranking), and each document's loss.

    `scores` and `positive` have the shape (sentences,), and `offsets` divides them by document.
    """
    order = np.lexsort((-scores, ~positive, ragged.owners(offsets)))
    positives = ragged.sums(positive, offsets).astype(np.int64)
    in_order, losses = np.zeros(len(scores)), np.zeros(len(positives))
    _interleave(scores[order], offsets, positives, by_precision, in_order, losses)
    contributions = np.empty_like(in_order)
    contributions[order] = in_order
    return contributions, losses


@kernel
def _interleave(
    scores: np.ndarray,
    offsets: np.ndarray,
    positives: np.ndarray,
    by_precision: bool,
    contributions: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Yue et al.'s search. A document's positives come first, and each class is sorted by score."""
    for document in range(len(positives)):
        start, p = offsets[document], positives[document]
        n = offsets[document + 1] - start - p
        for j in range(1, n + 1):
            negative = start + p + j - 1
            gain, loss, best_gain, best_loss, place = 0.0, 0.0, 0.0, 0.0, p + 1
            for i in range(p, 0, -1):  # lift negative j over one more positive
                step = (j / (j + i) - (j - 1) / (j + i - 1)) / p if by_precision else 1 / (p * n)
                loss += step
                gain += step - 2 * (scores[start + i - 1] - scores[negative]) / (p * n)
                if gain > best_gain:
                    best_gain, best_loss, place = gain, loss, i
            losses[document] += best_loss
            for i in range(place, p + 1):
                contributions[start + i - 1] += 2 / (p * n)
                contributions[negative] -= 2 / (p * n)
