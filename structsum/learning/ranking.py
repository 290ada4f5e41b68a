"""Wu and Zong's constraints: the true ranking must beat every other by that one's loss.

With P sentences in the extract and N outside it, Ψ = Σ y_ij (x_i - x_j) / PN. The loss is
1 - average precision (SVM-MAP), or the fraction of pairs in the wrong order (Ranking SVM).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.learning.plane import ONE, Plane
from structsum.scoring.encoded import Encoded
from structsum.scoring.space import EXPECTED


class RankingWeights(NamedTuple):
    """What the slack of each of the two constraints counts for."""

    precision: float = 0.0
    pairs: float = 0.0


@dataclass(frozen=True)
class RankingConstraints:
    """Those of a batch, with exact search for the most violated rankings."""

    encoded: Encoded  # with no shared concepts, since a sentence is ranked by itself
    positive: np.ndarray  # (sentences,)
    weights: RankingWeights
    expected: np.ndarray | None = None  # (2, sentences) E₁ and E₂ of each as a first pick

    def add_to(self, plane: Plane, scores_by_feature: np.ndarray) -> None:
        scores, offsets = self.encoded.scores(scores_by_feature), self.encoded.offsets
        if self.expected is not None:
            scores += (scores_by_feature[EXPECTED, None] * self.expected).sum(axis=0)
        counts = np.zeros(len(scores), np.int64)
        for by_precision, weight in zip((True, False), self.weights, strict=True):
            if weight:
                contributions, losses = most_violated(scores, self.positive, offsets, by_precision)
                counts += np.rint(ONE * weight * contributions).astype(np.int64)
                plane.add_losses(losses, np.full(len(losses), round(ONE * weight)))
        self.encoded.add_sentences(plane.direction, np.arange(len(scores)), counts)
        if self.expected is not None:
            plane.direction[EXPECTED] += np.rint(self.expected * counts).astype(np.int64).sum(1)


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
