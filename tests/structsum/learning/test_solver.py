"""With exact search, the solver must reach the optimum of the QP with every constraint in it."""

import warnings
from itertools import combinations

import cvxpy
import numpy as np
import pytest

from structsum import StructsumError
from structsum.learning.plane import ONE, Plane, Point
from structsum.learning.solver import Cut, solve, solve_dual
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


@pytest.mark.parametrize(("c", "prior_size"), [(0.5, 0), (5, 0), (2, 0.3)])
def test_it_reaches_the_optimum_of_the_full_qp(c, prior_size):
    documents = tiny_documents(0, count=5, sentences=(4, 6))
    batch = batch_of(documents)
    # With no concepts the objective is a sum over sentences, for which greedy search is exact.
    task = task_of("indstr-svm:features=wu,constraints=none,ranking_weight=0", batch)
    features = np.split(sentence_features(task, batch), batch.sentences.offsets[1:-1])
    weights, slacks = cvxpy.Variable(features[0].shape[1]), cvxpy.Variable(len(documents))
    constraints = [
        (rows[list(document.extract)].sum(axis=0) - rows[list(rival)].sum(axis=0)) @ weights
        >= 1 - len(set(rival) & set(document.extract)) / 2 - slacks[number]
        for number, (document, rows) in enumerate(zip(documents, features, strict=True))
        for rival in combinations(range(len(rows)), 2)
    ]
    prior = np.random.default_rng(0).normal(0, prior_size, weights.shape)
    full = cvxpy.Problem(
        cvxpy.Minimize(cvxpy.sum_squares(weights - prior) / 2 + c * cvxpy.mean(slacks)), constraints
    )
    full.solve(cvxpy.CLARABEL)

    cut_at, _ = cuts_of(task, batch)
    *_, last = solve(cut_at, c, prior, prior, most_rounds=200, tolerance=5e-4)
    assert last.objective == pytest.approx(full.value, rel=1e-3)
    assert last.best == pytest.approx(weights.value, abs=0.03)


def test_past_cuts_lead_to_the_same_solution_without_being_asked_again():
    batch = batch_of(tiny_documents(1, count=10, sentences=(4, 6)))
    cut_at, start = cuts_of(task_of("svm-map", batch), batch)
    rounds, asked = list(solve(cut_at, 50, start)), []
    past = [each.cut for each in rounds[:4]]
    *_, resumed = solve(
        lambda weights: asked.append(weights) or cut_at(weights), 50, start, past=past
    )
    assert len(asked) == len(rounds) - 4 > 0
    np.testing.assert_array_equal(resumed.best, rounds[-1].best)


def test_a_qp_that_has_no_solution_is_an_error(monkeypatch):
    real = cvxpy.Problem.solve
    monkeypatch.setattr(cvxpy.Problem, "solve", lambda *args, **_: real(*args, max_iter=1))
    with warnings.catch_warnings(action="ignore"), pytest.raises(StructsumError, match="smaller c"):
        solve_dual(np.array([[2.0, -1], [-1, 3]]), np.ones(2), 100)
