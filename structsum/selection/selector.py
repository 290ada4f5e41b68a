"""From an objective, rules and a budget to summaries. Under `auto` it chooses their lengths too."""

from typing import NamedTuple

import numpy as np

from structsum.core.errors import UsageError
from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.selection.budget import AUTO, Allowance, Budget
from structsum.selection.gains import marginal_gains
from structsum.selection.objective import EXPECTED_ROUGE, REAL_ROUGE, Candidates, Objective
from structsum.selection.rules import Rules
from structsum.selection.search import Effort, Picks, search

NEEDS_EXPECTED_REFERENCE = (
    "a budget of auto sentences takes as many as give the best expected ROUGE, which only the "
    "method structsum, trained on written summaries, can estimate; give a number"
)
_GROWTH = 4  # `auto` tries every size up to twice this, and then steps of a quarter


class Selection(NamedTuple):
    """Summaries, and what they were chosen from."""

    picks: Picks
    candidates: Candidates


def select(objective: Objective, rules: Rules, batch: Batch, budget: Budget) -> Selection:
    """Choose each document's summary."""
    return select_among(objective, rules, rules.candidates(batch, budget), budget)


def select_among(
    objective: Objective,
    rules: Rules,
    candidates: Candidates,
    budget: Budget,
    answers: np.ndarray | None = None,
) -> Selection:
    """Choose a summary from each set of candidates: a document's, or for a digest a group's.

    Args:
        objective: What to maximize.
        rules: The effort of the search, and whether to drop filler.
        candidates: The sentences that may be picked, and their costs.
        budget: What the candidates' allowance was made from.
        answers: (sentences,) which bear on a query. They are no filler, however little of the
            expected reference they hold.
    """
    if budget == AUTO:
        sizes = _best_sizes(objective, candidates, rules.effort)
        candidates = candidates._replace(
            allowance=Allowance(candidates.allowance.costs, sizes, sizes)
        )
    picks = search(objective, candidates, rules.effort)
    if rules.stand_alone and not budget.counts_sentences:
        is_filler = _is_filler(objective, candidates, picks, rules.stand_alone.filler_share)
        kept = ~is_filler if answers is None else ~is_filler | answers[picks.sentences]
        picks = Picks(ragged.offsets_of(kept)[picks.offsets], picks.sentences[kept])
    return Selection(picks, candidates)


def _is_filler(
    objective: Objective, candidates: Candidates, picks: Picks, filler_share: float
) -> np.ndarray:
    """(picks,) which say little, and were taken only because no usual sentence would fit.

    A pick says little if its expected matches a word are under `filler_share` of the other picks'.
    """
    is_rouge, sizes = objective.is_named(*EXPECTED_ROUGE, *REAL_ROUGE), np.diff(picks.offsets)
    unscaled = objective._replace(per_token=0 * objective.per_token, norms=objective.norms**0)
    matches = marginal_gains(unscaled, candidates, picks).by_term[is_rouge].sum(axis=0)

    def of_the_others(by_pick: np.ndarray) -> np.ndarray:
        return ragged.spread(ragged.sums(by_pick, picks.offsets), picks.offsets) - by_pick

    costs, limits, *_ = candidates.allowance
    usual_cost = ragged.sums(costs, candidates.offsets) / np.maximum(np.diff(candidates.offsets), 1)
    own_costs = costs[picks.sentences]
    room = limits.repeat(sizes) - of_the_others(own_costs)
    leaves_any_out = (limits < ragged.sums(costs, candidates.offsets)).repeat(sizes)
    return (
        (room < usual_cost.repeat(sizes))
        & leaves_any_out
        & (matches * of_the_others(own_costs) < filler_share * of_the_others(matches) * own_costs)
        & ~np.isin(picks.sentences, candidates.leans_on[picks.sentences])
    )


def _best_sizes(objective: Objective, candidates: Candidates, effort: Effort) -> np.ndarray:
    """(documents,) the number of sentences at which the objective's ROUGE terms peak.

    Each size gets a search of its own, since the best three sentences seldom hold the best one.
    """
    is_rouge = objective.is_named(*EXPECTED_ROUGE, *REAL_ROUGE)
    if not is_rouge.any():
        raise UsageError(NEEDS_EXPECTED_REFERENCE)
    most = candidates.allowance.limits
    sizes, peaks = np.zeros_like(most), np.full(len(most), -np.inf)
    size, rising = 1, most > 0
    while rising.any():
        limits = np.minimum(size, most) * rising
        trial = candidates._replace(allowance=Allowance(candidates.allowance.costs, limits, limits))
        gains = marginal_gains(objective, trial, search(objective, trial, effort))
        rouge = gains.totals(gains.by_term[is_rouge].sum(axis=0))
        rising &= rouge > peaks
        sizes[rising], peaks[rising] = limits[rising], rouge[rising]
        rising &= size < most
        size += max(1, size // _GROWTH)
    return sizes
