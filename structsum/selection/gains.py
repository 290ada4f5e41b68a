"""Marginal gain of each chosen sentence, by term of the objective."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.selection.objective import (
    ADD,
    COST,
    LENGTH,
    Candidates,
    Objective,
    Progress,
    TermName,
    change,
    new_progress,
    projected_length,
    start_document,
    values_with_each,
)
from structsum.selection.search import Picks
from structsum.selection.subtopics import NO_LOSS, loss_with


class Gains(NamedTuple):
    """What given summaries earn: the basis of scores, explanations and cutting planes."""

    picks: Picks
    by_term: np.ndarray  # (terms, picks) unweighted, given the picks before
    subtopic_losses: np.ndarray  # (documents,)
    times_covered: np.ndarray  # as in `Progress`

    def scores(self, objective: Objective, without: Sequence[TermName] = ()) -> np.ndarray:
        """(picks,) what each adds to the objective, but for the terms of some names."""
        scores = objective.scores[self.picks.sentences]
        _add_terms(objective.weights, objective.is_named(*without), self.by_term, scores)
        return scores

    def totals(self, by_pick: np.ndarray) -> np.ndarray:
        """(documents,) the sum of a value over each summary."""
        return ragged.sums(by_pick, self.picks.offsets)


def marginal_gains(objective: Objective, candidates: Candidates, picks: Picks) -> Gains:
    """Replay summaries pick by pick, and note what each pick adds."""
    progress = new_progress(objective)
    gains = np.zeros((len(objective.weights), len(picks.sentences)))
    result = Gains(picks, gains, np.zeros(len(candidates.offsets) - 1), progress.times_covered)
    _replay(objective, candidates, progress, np.zeros(len(objective.weights)), result)
    return result


def values_alone(objective: Objective, candidates: Candidates) -> np.ndarray:
    """(sentences,) each one's gain as the first of a summary, or -inf if it is ruled out."""
    values = np.empty(len(candidates.lengths))
    _values_alone(objective, candidates, new_progress(objective), values)
    return values


@kernel
def _add_terms(
    weights: np.ndarray, is_left_out: np.ndarray, by_term: np.ndarray, scores: np.ndarray
) -> None:
    for term, weight in enumerate(weights):
        if not is_left_out[term]:
            for pick in range(len(scores)):
                scores[pick] += weight * by_term[term, pick]


@kernel
def _replay(
    objective: Objective, candidates: Candidates, state: Progress, before: np.ndarray, out: Gains
) -> None:
    for document in range(len(candidates.offsets) - 1):
        start_document(state)
        first, enough = out.picks.offsets[document], candidates.allowance.enough[document]
        for pick in range(first, out.picks.offsets[document + 1]):
            sentence = out.picks.sentences[pick]
            if objective.subtopics.loss != NO_LOSS:
                out.subtopic_losses[document] = loss_with(
                    objective.subtopics, sentence, state.subtopics
                )
            change(objective, candidates, state, sentence, ADD)
            length = projected_length(state.spent[LENGTH], state.spent[COST], enough)
            for term in range(len(objective.weights)):
                size = objective.per_token[term] * length + objective.norms[term, document]
                value = state.covered[term] / size
                out.by_term[term, pick] = value - before[term] * (pick > first)
                before[term] = value


@kernel
def _values_alone(
    objective: Objective, candidates: Candidates, state: Progress, out: np.ndarray
) -> None:
    for document in range(len(candidates.offsets) - 1):
        values_with_each(objective, candidates, state, document, out)
