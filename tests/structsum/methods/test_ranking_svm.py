from itertools import permutations

import numpy as np
import pytest

from structsum.learning.ranking import most_violated


def violation(order, scores, positive, by_precision):
    wrong = [(i, j) for at, i in enumerate(order) for j in order[:at] if positive[i] > positive[j]]
    pairs, hits = positive.sum() * (~positive).sum(), positive[list(order)]
    precisions = (np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits]
    loss = 1 - precisions.mean() if by_precision else len(wrong) / pairs
    return loss - 2 * sum(scores[i] - scores[j] for i, j in wrong) / pairs


@pytest.mark.parametrize("by_precision", [True, False], ids=["svm-map", "svm-rank"])
@pytest.mark.parametrize("seed", range(12))
def test_the_search_agrees_with_brute_force(seed, by_precision):
    chance = np.random.default_rng(seed)
    scores, positive = chance.normal(0, 0.4, 6), chance.permutation(6) < chance.integers(1, 6)
    shares, [loss] = most_violated(scores, positive, np.array([0, 6]), by_precision)
    worst = max(
        violation(order, scores, positive, by_precision) for order in permutations(range(6))
    )
    assert loss - shares @ scores == pytest.approx(worst)


def test_documents_of_one_class_are_skipped():
    shares, losses = most_violated(np.arange(4.0), np.arange(4) < 2, np.array([0, 2, 4]), True)
    assert not shares.any()
    assert not losses.any()
