"""What a given summary earns: the basis of cutting planes, scores and explanations."""

from typing import NamedTuple

import numpy as np

from structsum import ragged
from structsum.compiled import kernel
from structsum.selection.objective import (
    ADD,
    COST,
    LENGTH,
    Candidates,
    Objective,
    Progress,
    change,
    new_progress,
    projected_length,
    start_document,
    values_with_each,
)
from structsum.selection.search import Picks
from structsum.selection.subtopics import NO_LOSS, loss_with


class Tally(NamedTuple):
    picks: Picks
    gains: np.ndarray  # by term and pick, unweighted, given the picks before
    subtopic_losses: np.ndarray  # by document
    climbed: np.ndarray  # at the start of each ladder: how often its item is in the summary

    def scores(self, goal: Objective, terms: int | None = None) -> np.ndarray:
        """What each pick adds to the objective, or to its scores and first few terms."""
        scores = goal.scores[self.picks.sentences]
        for weight, gains in zip(goal.weights[:terms], self.gains, strict=False):
            scores += weight * gains
        return scores

    def totals(self, by_pick: np.ndarray) -> np.ndarray:
        return ragged.sums(by_pick, self.picks.offsets)


def tally(goal: Objective, field: Candidates, picks: Picks) -> Tally:
    progress = new_progress(goal)
    gains = np.zeros((len(goal.weights), len(picks.sentences)))
    result = Tally(picks, gains, np.zeros(len(field.offsets) - 1), progress.climbed)
    _replay(goal, field, progress, np.zeros(len(goal.weights)), result)
    return result


def values_alone(goal: Objective, field: Candidates) -> np.ndarray:
    """Each sentence's gain as the first of a summary, or -inf where it may not be chosen."""
    values = np.empty(len(field.lengths))
    _values_alone(goal, field, new_progress(goal), values)
    return values


@kernel
def _replay(
    goal: Objective, field: Candidates, state: Progress, before: np.ndarray, out: Tally
) -> None:
    for document in range(len(field.offsets) - 1):
        start_document(state)
        first, enough = out.picks.offsets[document], field.allowance.enough[document]
        for pick in range(first, out.picks.offsets[document + 1]):
            sentence = out.picks.sentences[pick]
            if goal.subtopics.loss != NO_LOSS:
                out.subtopic_losses[document] = loss_with(goal.subtopics, sentence, state.subtopics)
            change(goal, field, state, sentence, ADD)
            length = projected_length(state.spent[LENGTH], state.spent[COST], enough)
            for term in range(len(goal.weights)):
                size = goal.per_token[term] * length + goal.norms[term, document]
                value = state.covered[term] / size
                out.gains[term, pick] = value - before[term] * (pick > first)
                before[term] = value


@kernel
def _values_alone(goal: Objective, field: Candidates, state: Progress, out: np.ndarray) -> None:
    for document in range(len(field.offsets) - 1):
        values_with_each(goal, field, state, document, out)
