"""How the default method learns from sentences that people picked: both papers in one QP.

One most violated summary a document (Li) is a noisy thing to learn from, where a ranking (Wu) uses
every sentence. Only Li's constraint sees a summary whole, so it is the one that prices needs.

The solver's features are the model's, and then one more: the change in the price of needs.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from structsum.features.batch import Batch
from structsum.learning.extracts import ExtractProblem
from structsum.learning.method import TrainingTask
from structsum.learning.plane import ONE, Plane
from structsum.learning.ranking import RankingWeights
from structsum.model.content import System
from structsum.scoring.scorers import LinearScorer, Taste
from structsum.scoring.space import EXPECTED, WORD_BUCKETS
from structsum.selection.for_readers import price_norms
from structsum.selection.gains import Gains, values_alone
from structsum.selection.needs.bundled import NEEDS
from structsum.selection.needs.model import HIGHEST_PRICE
from structsum.selection.objective import ELIGIBLE, Objective, Term, TermName, build_objective
from structsum.selection.rules import Rules

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# All were set on validation data.
RANKING = RankingWeights(precision=5, pairs=10)  # beside 1 for Li's constraint
DOCUMENTS_PER_C, LARGEST_FIRST_C = 140, 5.0
WORD_SCALE = 3.0  # a taste lies more in the wording than a written summary's ROUGE does
INIT_SCALE, PRICE_SCALE = 2.0, 0.5  # the larger, the less each is regularized
ROUGE_UNIT = 10.0  # about what the prices of the rules are worth in these scores
NEIGHBOURS = 0.5  # of the correlation between adjacent sentences' being picked


def first_c(documents: int) -> float:
    return min(documents / DOCUMENTS_PER_C, LARGEST_FIRST_C)


def basis(task: TrainingTask) -> "csr_array":
    """(features + 1, weights) with a weight for the price, and one for the whole score of `init`.

    As a prior, a model of another taste would have to be unlearned feature by feature. As one
    feature, it counts as far as the extracts bear it out.
    """
    from scipy import sparse

    space = task.encoder.space
    scales = np.ones(space.size)
    scales[EXPECTED] = 0  # by itself, an expected reference did not pay
    scales[space.first_word :][: WORD_BUCKETS * space.features.words] = WORD_SCALE
    columns = [sparse.diags_array(scales) @ space.basis()]
    if task.init:
        assert isinstance(task.init.scorer, LinearScorer)
        columns.append(sparse.csr_array(INIT_SCALE * task.init.scorer.scores_by_feature[:, None]))
    return sparse.block_diag([sparse.hstack(columns), sparse.csr_array([[PRICE_SCALE]])], "csr")


def learned_system(task: TrainingTask, scores_by_feature: np.ndarray) -> System:
    taste = Taste(ROUGE_UNIT, NEIGHBOURS * task.neighbour_correlation)
    scorer = replace(task.scorer(scores_by_feature[:-1]), penalties=None, taste=taste)
    price = np.clip(_price(scores_by_feature) / ROUGE_UNIT, 0, HIGHEST_PRICE)
    return System(scorer, rules_of_taste(task.method.rules, round(float(price), 5)))


def rules_of_taste(rules: Rules, price: float) -> Rules:
    """The rules at a learned price, and without the guesses at what a reader wants."""
    changed = msgspec.structs.replace
    if rules.blocks:
        rules = changed(
            rules, blocks=changed(rules.blocks, key_section=0.0, new_section=0.0, ending=0.0)
        )
    if rules.stand_alone and rules.needs:
        stand_alone = changed(rules.stand_alone, points_back="")
        rules = changed(rules, stand_alone=stand_alone, needs=changed(rules.needs, price=price))
    return rules


class TasteProblem(ExtractProblem):
    def __init__(self, batch: Batch, task: TrainingTask) -> None:
        super().__init__(batch, task)
        norms = price_norms(np.diff(self.targets.offsets))
        self.needs = Term(TermName.unmet_needs, NEEDS.needs_of(batch).coverage(), 1.0, norms, 0.0)
        self.ranking = self.ranking_constraints(batch, task, RANKING, self._expected())

    def terms(self, scores_by_feature: np.ndarray) -> list[Term]:
        needs = self.needs._replace(weight=_price(scores_by_feature))
        return [*super().terms(scores_by_feature), needs]

    def add_violations(
        self, plane: Plane, objective: Objective, targets: Gains, scores_by_feature: np.ndarray
    ) -> None:
        violation = self.f1_violation(objective, targets)
        violated = ONE * (violation.amounts > 0)
        ours, theirs = (x.totals(x.by_term[-1]) for x in (targets, violation.most_violated))
        plane.direction[-1] += np.rint((ours - theirs) * violated).astype(np.int64).sum()
        # The usual price is no weight, so the margin that it earns comes off the loss.
        losses = violation.losses - ROUGE_UNIT * NEEDS.price * (ours - theirs)
        self.add(plane, targets, violation._replace(losses=losses), violated)
        self.ranking.add_to(plane, scores_by_feature)

    def _expected(self) -> np.ndarray | None:
        if not self.encoded.expected:
            return None
        nothing = np.zeros(len(self.in_target))
        every = self.candidates._replace(eligibility=np.full(len(nothing), ELIGIBLE, np.uint8))
        objectives = (build_objective(nothing, [term]) for term in self.encoded.expected)
        return np.array([values_alone(objective, every) for objective in objectives])


def _price(scores_by_feature: np.ndarray) -> float:
    """What an unmet need costs, in the model's scores."""
    return ROUGE_UNIT * NEEDS.price + scores_by_feature[-1]
