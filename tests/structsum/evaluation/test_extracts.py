import numpy as np

from structsum.evaluation.extracts import extract_scores


def test_precision_recall_and_f1_of_sentence_indices():
    scores = extract_scores([[0, 2], [], [1], [3]], [[2, 3, 4, 5], [1], [1], []])
    np.testing.assert_allclose(scores, [[1 / 2, 1 / 4, 1 / 3], [0, 0, 0], [1, 1, 1], [0, 0, 0]])


def test_no_documents_give_no_rows():
    assert extract_scores([], []).shape == (0, 3)
