"""With exact search, the solver must reach the optimum of the QP with every constraint in it."""

from itertools import combinations

import cvxpy
import numpy as np
import pytest

from structsum.learning.plane import ONE, Plane, Point
from structsum.learning.solver import Cut, solve
from tests.support.tiny import batch_of, task_of, tiny_documents


def cuts_of(task, batch):
    problem, basis = task.problem(batch), task.encoder.space.basis()

    def cut_at(weights):
        plane = Plane.empty(basis.shape[0])
        problem.add_to(plane, Point(basis @ weights, np.zeros(basis.shape[0])))
        scale = ONE * plane.documents
        return Cut(weights, basis.T @ plane.direction / scale, plane.loss / scale)

    return cut_at, np.zeros(basis.shape[1])


def sentence_features(task, batch):
    encoded, basis = task.encoder.encode(batch), task.encoder.space.basis()
    return np.array([encoded.scores(column) for column in basis.T.toarray()]).T


@pytest.mark.parametrize("c", [0.5, 5])
def test_it_reaches_the_optimum_of_the_full_qp(c):
    documents = tiny_documents(0, count=5, sentences=(4, 6))
    batch = batch_of(documents)
    # With no concepts the objective is a sum over sentences, for which greedy search is exact.
    task = task_of("indstr-svm:features=wu,constraints=none", batch)
    features = np.split(sentence_features(task, batch), batch.sentences.offsets[1:-1])
    weights, slacks = cvxpy.Variable(features[0].shape[1]), cvxpy.Variable(len(documents))
    constraints = [
        (rows[list(document.extract)].sum(axis=0) - rows[list(rival)].sum(axis=0)) @ weights
        >= 1 - len(set(rival) & set(document.extract)) / 2 - slacks[number]
        for number, (document, rows) in enumerate(zip(documents, features, strict=True))
        for rival in combinations(range(len(rows)), 2)
    ]
    full = cvxpy.Problem(
        cvxpy.Minimize(cvxpy.sum_squares(weights) / 2 + c * cvxpy.mean(slacks)), constraints
    )
    full.solve(cvxpy.CLARABEL)

    cut_at, start = cuts_of(task, batch)
    *_, last = solve(cut_at, c, start, most_rounds=200, tolerance=1e-3)
    assert last.objective == pytest.approx(full.value, rel=1e-3)
    assert last.best == pytest.approx(weights.value, abs=0.03)


def test_past_cuts_lead_to_the_same_solution_without_being_asked_again():
    batch = batch_of(tiny_documents(1, count=10, sentences=(4, 6)))
    cut_at, start = cuts_of(task_of("svm-map", batch), batch)
    rounds, asked = list(solve(cut_at, 50, start)), []
    past = [each.cut for each in rounds[:4]]
    *_, resumed = solve(lambda weights: asked.append(weights) or cut_at(weights), 50, start, past)
    assert len(asked) == len(rounds) - 4 > 0
    np.testing.assert_array_equal(resumed.best, rounds[-1].best)
