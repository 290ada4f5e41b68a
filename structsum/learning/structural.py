"""The coordinator of the structural learners: it turns the workers' planes into weights."""

import logging
from collections.abc import Callable
from functools import reduce
from operator import add

import numpy as np

from structsum.errors import CollapseError
from structsum.learning.checkpoint import State
from structsum.learning.plane import ONE, Point, Task
from structsum.learning.shard import Corpus, Shard
from structsum.learning.solver import Cut, solve

LATENT_SOLVES = 2

log = logging.getLogger(__name__)


def first_state(task: Task, c: float) -> State:
    return State(task.encoder, c, np.zeros(task.encoder.space.basis().shape[1]))


def solve_all(
    corpus: Corpus, task: Task, state: State, after_round: Callable[[State], None]
) -> np.ndarray:
    """Advance `state` to the end of training on a prepared corpus, and return the table."""
    while len(state.solves) < 1 + LATENT_SOLVES * task.has_latent_targets:
        solve_next(corpus, task, state, after_round)
    return task.encoder.space.basis() @ state.start


def solve_next(
    corpus: Corpus,
    task: Task,
    state: State,
    after_round: Callable[[State], None],
    level: int = logging.INFO,
) -> None:
    """One solve, from the last solution and against the targets that it prefers."""
    basis = task.encoder.space.basis()
    anchor = basis @ state.start

    def cut_at(weights: np.ndarray) -> Cut:
        plane = reduce(add, corpus.ask(Shard.plane, Point(basis @ weights, anchor)))
        scale = ONE * plane.documents
        return Cut(weights, basis.T @ (plane.direction / scale), plane.loss / scale)

    curve = []
    for number, last in enumerate(solve(cut_at, state.c, state.start, tuple(state.cuts)), 1):
        curve.append((last.objective, last.gap))
        if number > len(state.cuts):
            state.cuts.append(last.cut)
            after_round(state)
            log.log(
                level,
                "solve %d, round %d: objective %.5g, gap %.1f%%",
                len(state.solves) + 1,
                number,
                last.objective,
                100 * last.gap,
            )
    if not last.improved and not state.solves:
        raise CollapseError(_collapse_message(task, state.c))
    state.solves.append(curve)
    state.start, state.cuts = last.best if last.improved else state.start, []


def _collapse_message(task: Task, c: float) -> str:
    advice = "check that the references belong to the documents, or give more documents"
    if task.method.kind.learner == "indstr":
        advice = "try the default method, slack=separate, or extracts chosen by people"
    return (
        f"training {task.method} collapsed at c = {c:g}: no weights did better than w = 0,"
        f" which would only repeat LEAD; {advice}"
    )
