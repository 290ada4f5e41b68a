"""The coordinator of the structural learners: it turns the workers' planes into weights."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import add

import numpy as np

from structsum.core.errors import CollapseError
from structsum.features.batch import Batch
from structsum.learning.checkpoint import Checkpoint, State
from structsum.learning.method import StructuralMethod, TrainingTask
from structsum.learning.plane import ONE, Point
from structsum.learning.shard import Corpus, LocalCorpus, Shard, Subset
from structsum.learning.solver import Cut, Round, solve
from structsum.scoring.scorers import LinearScorer

log = logging.getLogger(__name__)


def first_state(task: TrainingTask, c: float) -> State:
    return State(task.encoder, c, np.zeros(task.encoder.space.basis().shape[1]))


def solve_all(
    corpus: Corpus, task: TrainingTask, state: State, checkpoint: Checkpoint | None
) -> np.ndarray:
    """Advance `state` to the end of training on a prepared corpus. Returns its scores."""

    def after_round(last: Round) -> None:
        if checkpoint:
            checkpoint.save(state)
        place = len(state.solves) + 1, len(state.cuts)
        log.info("pass %d, round %d: %.1f%% left to gain", *place, 100 * last.gap)

    assert isinstance(task.method, StructuralMethod)
    while len(state.solves) < task.method.solves(task.labels):
        _solve_next(corpus, task, state, after_round)
    return task.encoder.space.basis() @ state.start


class Trials:
    """Quick fits for any c: each is one solve, on the sample and in this process."""

    def __init__(self, sample: Sequence[Batch], subset: Subset, task: TrainingTask) -> None:
        self._sample, self._part, self._task = sample, subset, task
        self._states: dict[float, State] = {}

    def state(self, c: float) -> State:
        if c not in self._states:
            state = first_state(self._task, c)
            _solve_next(self._corpus, self._task, state, after_round=lambda last: None)
            self._states[c] = state
        return self._states[c]

    def scorer(self, c: float) -> LinearScorer:
        encoder = self._task.encoder.for_prediction()
        return LinearScorer(
            encoder, encoder.space.basis() @ self.state(c).start, None, self._task.method.penalties
        )

    @cached_property
    def _corpus(self) -> Corpus:
        corpus = LocalCorpus(self._sample)
        corpus.prepare(self._part, self._task)
        return corpus


def _solve_next(
    corpus: Corpus, task: TrainingTask, state: State, after_round: Callable[[Round], None]
) -> None:
    """One solve, from the last solution and against the targets that it prefers."""
    basis = task.encoder.space.basis()
    target_weights = basis @ state.start

    def cut_at(weights: np.ndarray) -> Cut:
        plane = reduce(add, corpus.ask(Shard.plane, Point(basis @ weights, target_weights)))
        scale = ONE * plane.documents
        return Cut(weights, basis.T @ (plane.direction / scale), plane.loss / scale)

    curve = []
    for number, last in enumerate(solve(cut_at, state.c, state.start, tuple(state.cuts)), 1):
        curve.append((last.objective, last.gap))
        if number > len(state.cuts):
            state.cuts.append(last.cut)
            after_round(last)
    if not last.improved and not state.solves:
        raise CollapseError(_collapse_message(task, state.c))
    state.solves.append(curve)
    state.start, state.cuts = last.best if last.improved else state.start, []


def _collapse_message(task: TrainingTask, c: float) -> str:
    assert isinstance(task.method, StructuralMethod)
    return (
        f"training {task.method} collapsed at c = {c:g}: it learned nothing from the references,"
        f" and would only repeat LEAD; {task.method.COLLAPSE_ADVICE}"
    )
