"""Learning from extracts: the given ones, or else those derived from written summaries."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.learning.method import TrainingTask
from structsum.learning.plane import ONE, Plane, Point
from structsum.learning.ranking import RankingConstraints, RankingWeights
from structsum.selection.budget import AUTO, Allowance, Budget
from structsum.selection.gains import Gains, marginal_gains
from structsum.selection.objective import Objective, Term, build_objective
from structsum.selection.oracle import oracle_picks
from structsum.selection.search import Picks, search


def target_extracts(batch: Batch, budget: Budget, labels: str) -> np.ndarray:
    """(sentences,) whether each is in its document's target."""
    if labels == "extract":
        return batch.sentences.in_extract
    return oracle_picks(batch, budget).mask(len(batch.positions))


def training_allowance(batch: Batch, budget: Budget) -> Allowance:
    """The budget as a number of sentences for each document: as many as its best extract has.

    Training never counts words. The most violated summary would then be many scraps, against a
    target of a few real sentences, and a small toll on every sentence would tell the two apart.
    That meets every margin, and teaches nothing about which sentences are good.
    """
    if budget.counts_sentences and budget != AUTO:
        return budget.allowance(batch, full_share=1)
    return Allowance.of_sentences(batch, np.diff(oracle_picks(batch, budget).offsets))


def derived_extracts(batch: Batch, budget: Budget) -> list[list[int]]:
    """Each document's derived extract, as indices of its sentences."""
    chosen = target_extracts(batch, budget, "summaries")
    return [np.flatnonzero(chosen[a:b]).tolist() for a, b in pairwise(batch.sentences.offsets)]


class Violation(NamedTuple):
    """One kind of constraint: `amounts = losses - (F(target) - F(most violated))`."""

    amounts: np.ndarray  # (documents,)
    losses: np.ndarray  # (documents,)
    most_violated: Gains


class ExtractProblem:
    """Li's Optimization Problem 1: the extract must beat every other summary by its loss, 1 - F1.

    Those have as many sentences as the extract, whatever the budget: see `training_allowance`.
    """

    def __init__(self, batch: Batch, task: TrainingTask) -> None:
        self.in_target = target_extracts(batch, task.budget, task.labels)
        self.targets = Picks.of(self.in_target, batch.sentences.offsets)
        rules = task.method.rules.for_training()
        allowance = Allowance.of_sentences(batch, np.diff(self.targets.offsets))
        self.candidates = rules.candidates_within(batch, allowance)
        self.effort = rules.effort
        self.encoded = task.encoder.encode(batch)

    def add_to(self, plane: Plane, point: Point) -> None:
        scores = point.scores_by_feature
        objective = build_objective(self.encoded.scores(scores), self.terms(scores))
        targets = marginal_gains(objective, self.candidates, self.targets)
        self.add_violations(plane, objective, targets, scores)
        plane.documents += len(self.candidates.offsets) - 1

    def ranking_constraints(
        self,
        batch: Batch,
        task: TrainingTask,
        weights: RankingWeights,
        expected: np.ndarray | None = None,
    ) -> RankingConstraints:
        """Wu's constraints for the same targets. There each sentence earns all its concepts."""
        by_sentence = self.encoded
        if self.encoded.concepts:
            by_sentence = replace(task.encoder, as_sets=False, expected=None).encode(batch)
        return RankingConstraints(by_sentence, self.in_target, weights, expected)

    def terms(self, scores_by_feature: np.ndarray) -> list[Term]:
        return self.encoded.terms(scores_by_feature)

    def add_violations(
        self, plane: Plane, objective: Objective, targets: Gains, scores_by_feature: np.ndarray
    ) -> None:
        violation = self.f1_violation(objective, targets)
        self.add(plane, targets, violation, ONE * (violation.amounts > 0))

    def f1_violation(self, objective: Objective, targets: Gains) -> Violation:
        # Between sets of one size, each sentence of the target takes 1/size off the loss.
        sizes = np.maximum(np.diff(self.targets.offsets), 1)
        hits = self.in_target / ragged.spread(sizes, self.candidates.offsets)
        found = self.most_violated(objective._replace(scores=objective.scores - hits))
        both = np.diff(self.targets.offsets) + np.diff(found.picks.offsets)
        losses = (both - 2 * self.hits(found)) / np.maximum(both, 1)
        return self.violation(objective, targets, found, losses)

    def most_violated(self, loss_augmented: Objective) -> Gains:
        picks = search(loss_augmented, self.candidates, self.effort)
        return marginal_gains(loss_augmented, self.candidates, picks)

    def hits(self, summaries: Gains) -> np.ndarray:
        """(documents,) how many of the target's sentences each summary has."""
        return summaries.totals(self.in_target[summaries.picks.sentences]).astype(np.float64)

    def violation(
        self, objective: Objective, targets: Gains, found: Gains, losses: np.ndarray
    ) -> Violation:
        margins = targets.totals(targets.scores(objective)) - found.totals(found.scores(objective))
        return Violation(losses - margins, losses, found)

    def add(self, plane: Plane, targets: Gains, violation: Violation, violated: np.ndarray) -> None:
        self.encoded.add_summaries(plane.direction, targets, violated)
        self.encoded.add_summaries(plane.direction, violation.most_violated, -violated)
        plane.add_losses(violation.losses, violated)
