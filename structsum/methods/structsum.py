"""`structsum`, the default method: a structural SVM over rich features and the expected reference.

On written summaries its loss is ROUGE, against a target that the model helps to choose:

    Δ(y) = max(0, R(target) - R(y)),  target = argmax F(y) + R(y)

R is a weighted sum of ROUGE-1 F and ROUGE-2 F. `structsum_extracts.py` has its problem on extracts.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.features.sets import families_of
from structsum.learning.expected.stage import ExpectedReferenceStage
from structsum.learning.extracts import training_allowance
from structsum.learning.method import C, StructuralMethod, TrainingTask, features, one_of
from structsum.learning.plane import ONE, Plane, Point, Problem
from structsum.methods import structsum_extracts as extracts
from structsum.methods.structsum_cues import BLOCKS, STAND_ALONE
from structsum.model.content import System
from structsum.scoring.penalties import Penalties
from structsum.scoring.scorers import LinearScorer
from structsum.scoring.space import EXPECTED
from structsum.selection.budget import Budget
from structsum.selection.gains import Gains, marginal_gains
from structsum.selection.needs.bundled import NEEDS
from structsum.selection.objective import REAL_ROUGE, Objective, build_objective
from structsum.selection.oracle import ORACLE_RULES, rouge_terms
from structsum.selection.rules import Rules
from structsum.selection.search import Effort, search

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# All were set on validation data.
ROUGE_WEIGHTS = (1.4, 1.6)  # of ROUGE-1 and ROUGE-2
PRIOR_WEIGHTS = (2.1, 2.4)  # of E₁ and E₂: about what small corpora learn
DOCUMENTS_PER_C = 200  # with the ROUGE loss, the best c grows with the corpus
LARGEST_FIRST_C = 60.0  # a larger one takes more rounds, and scores no better
REPEATED_FIGURE = 0.015  # the ROUGE that a figure costs when a summary gives it again
SOLVES = 3  # one against the oracle's targets, then two against the model's

PENALTIES = Penalties(
    refers_back=0.0015,
    refers_back_openings=(
        "he, she, they, it, his, her, their, its, that, those, these, this is, this was, this will,"
        " this means, and, but, so, yet, however, also, then, instead, both, neither, such"
    ),
    open_quotation=0.003,
    thin=0.003,
    thin_words=4,
    not_a_statement=0.003,
    boilerplate=0.03,
    boilerplate_openings=(
        "see also, read more, read the, read about, watch the, watch how, watch a, watch as,"
        " watch more, scroll down, click here, follow us, sign up, subscribe to, editor's,"
        " the opinions, photo by, photo credit, related stories, advertisement:"
    ),
    boilerplate_phrases="solely those, rights reserved",
)


class Structsum(StructuralMethod):
    name = "structsum"
    SETTINGS = {
        "c": C,
        "features": features("rich"),
        "stand_alone": one_of("on", "off", default="on")._replace(affects_weights=False),
        "context": one_of("on", "off", default=None),  # None is off, unless `init` has it on
    }

    counts_concepts_once = True

    @property
    def first_stage(self) -> ExpectedReferenceStage:
        return ExpectedReferenceStage(reads_context=self.settings["context"] == "on")

    @property
    def families(self) -> tuple[str, ...]:
        """The rules and the expected reference read the rich values, whatever has weights."""
        return families_of([self.settings["features"], "rich"])

    @property
    def rules(self) -> Rules:
        rules = Rules(
            sweeps=1,
            per_cost=True,
            graph="near-copies",
            threshold=0.8,
            no_repeats=True,
            shortest_sentence=4,
            shortest_unfinished=8,
            blocks=BLOCKS,
        )
        if self.settings["stand_alone"] == "off":
            return rules
        return msgspec.structs.replace(
            rules, stand_alone=STAND_ALONE, needs=NEEDS, repeated_figure=REPEATED_FIGURE
        )

    @property
    def penalties(self) -> Penalties | None:
        """Under `stand_alone`, the needs and the cues take their place."""
        return PENALTIES if self.settings["stand_alone"] == "off" else None

    def priors(self, task: TrainingTask) -> list[System]:
        """`init` as it is, and on written summaries the expected reference alone."""
        priors = [self._as_it_is(task.init, task)] if task.init else []
        if task.labels == "summaries":
            scores_by_feature = np.zeros(task.encoder.space.size)
            scores_by_feature[EXPECTED] = PRIOR_WEIGHTS
            priors.append(System(task.scorer(scores_by_feature), self.rules))
        return priors

    def _as_it_is(self, init: System, task: TrainingTask) -> System:
        assert isinstance(init.scorer, LinearScorer)
        scorer = task.scorer(init.scorer.scores_by_feature)
        if not init.scorer.taste:
            return System(scorer, self.rules)
        rules = extracts.rules_of_taste(self.rules, (init.rules.needs or NEEDS).price)
        return System(replace(scorer, penalties=None, taste=init.scorer.taste), rules)

    def first_c(self, documents: int, labels: str) -> float:
        if labels == "extract":
            return extracts.first_c(documents)
        return min(documents / DOCUMENTS_PER_C, LARGEST_FIRST_C)

    def solves(self, labels: str) -> int:
        return 1 if labels == "extract" else SOLVES

    def problem(self, batch: Batch, task: TrainingTask) -> Problem:
        return (extracts.TasteProblem if task.labels == "extract" else RougeProblem)(batch, task)

    def basis(self, task: TrainingTask) -> "csr_array":
        return extracts.basis(task) if task.labels == "extract" else super().basis(task)

    def centre(self, task: TrainingTask, prior: System | None) -> np.ndarray | None:
        return None if task.labels == "extract" else super().centre(task, prior)

    def system(self, task: TrainingTask, scores_by_feature: np.ndarray) -> System:
        if task.labels == "extract":
            return extracts.learned_system(task, scores_by_feature)
        return super().system(task, scores_by_feature)

    def oldest_checkpoint(self, labels: str, budget: Budget) -> int:
        return 3 if labels == "extract" else super().oldest_checkpoint(labels, budget)


class RougeProblem:
    """Its objectives have the model's terms, and ROUGE against the real references."""

    def __init__(self, batch: Batch, task: TrainingTask) -> None:
        # Near-copies are too rare to keep every document's words in memory for.
        rules = msgspec.structs.replace(task.method.rules.for_training(), graph="off")
        self.effort = rules.effort._replace(sweeps=0)
        self.candidates = rules.candidates_within(batch, training_allowance(batch, task.budget))
        self.encoded = task.encoder.encode(batch)
        self.rouge = rouge_terms(batch)
        self._target_weights = np.zeros(0)
        self._targets: Gains | None = None

    def add_to(self, plane: Plane, point: Point) -> None:
        objective = self._objective(point.scores_by_feature, rouge_sign=-1)
        most_violated = self._best(objective, self.effort)
        targets = self._targets_for(point)
        losses = np.maximum(
            0, self._rouge(objective, targets) - self._rouge(objective, most_violated)
        )
        margins = self._score(objective, targets) - self._score(objective, most_violated)
        violated = ONE * (losses > margins)
        self.encoded.add_summaries(plane.direction, targets, violated)
        self.encoded.add_summaries(plane.direction, most_violated, -violated)
        plane.add_losses(losses, violated)
        plane.documents += len(violated)

    def _targets_for(self, point: Point) -> Gains:
        if self._targets is None or not np.array_equal(point.target_weights, self._target_weights):
            objective = self._objective(point.target_weights, rouge_sign=+1)
            targets = self._best(objective, ORACLE_RULES.effort)
            # Only the concepts' counts are read again, and the others are large.
            concepts = sum(len(each.feature_indices) for each in self.encoded.concepts)
            self._targets = targets._replace(times_covered=targets.times_covered[:concepts].copy())
        self._target_weights = point.target_weights
        return self._targets

    def _best(self, objective: Objective, effort: Effort) -> Gains:
        picks = search(objective, self.candidates, effort)
        return marginal_gains(objective, self.candidates, picks)

    def _objective(self, scores_by_feature: np.ndarray, rouge_sign: int) -> Objective:
        weighted = zip(self.rouge, ROUGE_WEIGHTS, strict=True)
        rouge = [term._replace(weight=rouge_sign * weight) for term, weight in weighted]
        terms = [*self.encoded.terms(scores_by_feature), *rouge]
        return build_objective(self.encoded.scores(scores_by_feature), terms)

    def _rouge(self, objective: Objective, summaries: Gains) -> np.ndarray:
        """(documents,) R."""
        weights = np.array(ROUGE_WEIGHTS)[:, None]
        return summaries.totals(
            (weights * summaries.by_term[objective.is_named(*REAL_ROUGE)]).sum(axis=0)
        )

    def _score(self, objective: Objective, summaries: Gains) -> np.ndarray:
        """(documents,) F."""
        return summaries.totals(summaries.scores(objective, without=REAL_ROUGE))
