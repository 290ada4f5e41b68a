"""The coordinator of the structural methods: it turns the workers' planes into weights."""

import logging
from collections.abc import Callable
from functools import cached_property, reduce
from operator import add

import numpy as np

from structsum.core.errors import CollapseError
from structsum.learning.checkpoint import State
from structsum.learning.method import StructuralMethod, TrainingTask
from structsum.learning.plane import ONE, Point
from structsum.learning.sampling import DataSplit
from structsum.learning.shard import Corpus, LocalCorpus, Shard
from structsum.learning.solver import TOLERANCE, Cut, Round, solve
from structsum.model.content import System

log = logging.getLogger(__name__)


class Coordinator:
    """Runs the solves of one task.

    Args:
        task: What is being learned.
        prior: What is of use before any weights are learned, if anything.
    """

    def __init__(self, task: TrainingTask, prior: System | None) -> None:
        assert isinstance(task.method, StructuralMethod)
        self.task, self._method, self._basis = task, task.method, task.method.basis(task)
        self._centre = task.method.centre(task, prior)
        is_free = np.ones(self._basis.shape[0])
        is_free[: len(task.frozen)] = ~task.frozen
        self._is_frozen = abs(self._basis).T @ is_free == 0  # (weights,)
        self.solves = task.method.solves(task.labels)

    def first_state(self, c: float) -> State:
        return State(self.task.encoder, c, np.zeros(self._basis.shape[1]))

    def system(self, state: State) -> System:
        return self._method.system(self.task, self._scores(state.start))

    def solve_all(self, corpus: Corpus, state: State, save: Callable[[State], None]) -> None:
        """Advance `state` to the end of training, on a corpus that is prepared for the task."""

        def after_round(last: Round) -> None:
            save(state)
            place = len(state.solves) + 1, len(state.cuts)
            log.info("pass %d, round %d: %.1f%% left to gain", *place, 100 * last.gap)

        while len(state.solves) < self.solves:
            self.solve_next(corpus, state, after_round)
        for number, rounds in enumerate(state.solves, 1):
            if (gap := rounds[-1][1]) > TOLERANCE:
                log.warning(
                    "pass %d stopped at its limit of %d rounds with %.0f%% left to gain, so the"
                    " model may fall short of its best; a smaller c takes fewer rounds",
                    *(number, len(rounds), 100 * gap),
                )

    def solve_next(
        self, corpus: Corpus, state: State, after_round: Callable[[Round], None]
    ) -> None:
        """One solve, from the last solution and against the targets that it prefers."""
        target_weights = self._scores(state.start) if state.solves else self._basis @ state.start

        def cut_at(weights: np.ndarray) -> Cut:
            point = Point(self._scores(weights), target_weights)
            plane = reduce(add, corpus.ask(Shard.plane, point))
            scale = ONE * plane.documents
            direction = self._basis.T @ (plane.direction / scale)
            return self._without_frozen(Cut(weights, direction, plane.loss / scale))

        state.cuts = list(map(self._without_frozen, state.cuts))  # an earlier release froze none
        start = state.start if state.solves or self._centre is None else self._centre
        curve = []
        rounds = solve(cut_at, state.c, start, self._centre, tuple(state.cuts))
        for number, last in enumerate(rounds, 1):
            curve.append((last.objective, last.gap))
            if number > len(state.cuts):
                state.cuts.append(last.cut)
                after_round(last)
        if not last.improved and not start.any():
            raise CollapseError(self._why_collapsed(state, last))
        state.solves.append(curve)
        state.start, state.cuts = last.best if last.improved else start, []

    def _scores(self, weights: np.ndarray) -> np.ndarray:
        """(features,) the scores of some weights, whose frozen ones do not count."""
        frozen = 0.0 if self._centre is None else self._centre
        return self._basis @ np.where(self._is_frozen, frozen, weights)

    def _without_frozen(self, cut: Cut) -> Cut:
        """The same plane over the other weights alone."""
        frozen = cut.direction * self._is_frozen
        constant = 0.0 if self._centre is None else float(frozen @ self._centre)
        return Cut(cut.weights, cut.direction - frozen, cut.loss - constant)

    def _why_collapsed(self, state: State, last: Round) -> str:
        if state.cuts[0].loss <= 0:
            cause = (
                f"at {self.task.budget} no summary is worse than the reference's, as the budget"
                " takes every sentence or none; train with another budget, or on longer documents"
            )
        elif last.gap > TOLERANCE:
            cause = f"it ran out of rounds at c = {state.c:g}; give the method a smaller c"
        else:
            features = self._method.settings["features"]
            cause = (
                f"the features {features} cannot tell the references' sentences from the worst"
                f" alternatives; {self._method.COLLAPSE_ADVICE}"
            )
        return f"training {self._method} collapsed, and would only repeat LEAD: {cause}"


class Trials:
    """Quick fits for any c: each is one solve, on the sample and in this process."""

    def __init__(self, coordinator: Coordinator, split: DataSplit) -> None:
        self._coordinator, self._split = coordinator, split
        self._states: dict[float, State] = {}

    def state(self, c: float) -> State:
        if c not in self._states:
            state = self._coordinator.first_state(c)
            self._coordinator.solve_next(self._corpus, state, after_round=lambda last: None)
            self._states[c] = state
        return self._states[c]

    def system(self, c: float) -> System:
        return self._coordinator.system(self.state(c))

    @cached_property
    def _corpus(self) -> Corpus:
        corpus = LocalCorpus(self._split.sample)
        corpus.prepare(self._split.training, self._coordinator.task, is_last=True)
        return corpus
