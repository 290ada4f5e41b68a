"""The one selector: greedy search by marginal gain (Li's Algorithm 2), then single swaps."""

from typing import NamedTuple

import numpy as np

from structsum.kernels.compiled import inner, kernel
from structsum.selection.independence import SAME_FACT, admits
from structsum.selection.objective import (
    ADD,
    COST,
    COUNT,
    ELIGIBLE,
    PICKED,
    REMOVE,
    Candidates,
    Objective,
    Progress,
    change,
    cost_of,
    new_progress,
    start_document,
    values_with_each,
)

# These keep the search linear in the length of a document, even when the summary grows with it.
SCANS = 16  # gains are refreshed only once another such part of the budget has been spent
MOST_SWAPPED = 32  # picks
_IMPROVEMENT = 1e-6


class Picks(NamedTuple):
    """The chosen sentences of a batch: each document's, in order of choice."""

    offsets: np.ndarray  # (documents + 1,) into the picks
    sentences: np.ndarray  # (picks,) indices among the batch's sentences

    def mask(self, size: int) -> np.ndarray:
        """(sentences,) whether each was chosen."""
        chosen = np.zeros(size, np.bool_)
        chosen[self.sentences] = True
        return chosen

    @classmethod
    def of(cls, chosen: np.ndarray, sentence_offsets: np.ndarray) -> "Picks":
        sentences = np.flatnonzero(chosen)
        return cls(np.searchsorted(sentences, sentence_offsets), sentences)


class Effort(NamedTuple):
    """How hard to search."""

    sweeps: int = 0  # of single swaps
    per_cost: bool = False  # whether a gain counts against what the sentence costs


class _Work(NamedTuple):
    """Arrays of the shape (sentences,). A document's picks and heap start at its first's place."""

    values: np.ndarray
    heap: np.ndarray
    picks: np.ndarray
    eligibility: np.ndarray  # as given, whereas the search marks its picks PICKED
    per_cost: bool


def search(objective: Objective, candidates: Candidates, effort: Effort) -> Picks:
    """A summary of each document that has a high value and never exceeds its limit."""
    size = len(candidates.lengths)
    heap, picks = np.empty(size, np.int64), np.empty(size, np.int64)
    work = _Work(np.empty(size), heap, picks, candidates.eligibility, effort.per_cost)
    marked = candidates._replace(eligibility=candidates.eligibility.copy())
    offsets = np.zeros(len(candidates.offsets), np.int64)
    count = _search(objective, marked, new_progress(objective), work, effort.sweeps, offsets)
    return Picks(offsets, picks[:count].copy())


@kernel
def _search(
    objective: Objective,
    candidates: Candidates,
    state: Progress,
    work: _Work,
    sweeps: int,
    offsets: np.ndarray,
) -> int:
    """Leave the picks end to end in `work.picks`, fill their `offsets`, and return how many."""
    for document in range(len(candidates.offsets) - 1):
        start_document(state)
        for sweep in range(sweeps + 1):
            if sweep and (
                state.spent[COUNT] > MOST_SWAPPED
                or not _swap(objective, candidates, state, work, document)
            ):
                break
            _fill(objective, candidates, state, work, document)
        for pick in range(state.spent[COUNT]):
            work.picks[offsets[document] + pick] = work.picks[candidates.offsets[document] + pick]
        offsets[document + 1] = offsets[document] + state.spent[COUNT]
    return offsets[-1]


@inner
def _fill(
    objective: Objective, candidates: Candidates, state: Progress, work: _Work, document: int
) -> None:
    """Add the best sentences that fit. A last resort comes only when no other is left."""
    start, stop = candidates.offsets[document], candidates.offsets[document + 1]
    limit, enough = candidates.allowance.limits[document], candidates.allowance.enough[document]
    only_eligible = True
    while state.spent[COST] < enough:
        values_with_each(objective, candidates, state, document, work.values)
        if work.per_cost:
            _divide_by_cost(work.values, candidates.allowance.costs, start, stop)
        _credit_supports(candidates, work.values, start, stop, limit - state.spent[COST])
        size, before = _heap_above(work, start, stop, -np.inf), state.spent[COUNT]
        refresh_at = min(enough, state.spent[COST] + enough // SCANS)
        while size and (state.spent[COUNT] == before or state.spent[COST] < refresh_at):
            sentence, size = _pop(work, start, size), size - 1
            end = start + state.spent[COUNT]
            fits = state.spent[COST] + cost_of(candidates.allowance, state, sentence) <= limit
            may_join = fits and _is_supported(candidates, sentence)
            if may_join and only_eligible:
                may_join = _is_eligible(candidates, work, sentence, start, end)
            elif may_join and candidates.graph.rule == SAME_FACT:
                may_join = admits(candidates.graph, sentence, work.picks, start, end)
            if may_join:
                work.picks[end], candidates.eligibility[sentence] = sentence, PICKED
                change(objective, candidates, state, sentence, ADD)
        if state.spent[COUNT] == before:
            if not only_eligible or (
                before and _any_eligible(candidates, work, start, stop, start + before)
            ):
                return
            only_eligible = False


@inner
def _swap(
    objective: Objective, candidates: Candidates, state: Progress, work: _Work, document: int
) -> bool:
    """Replace each pick in turn by the sentence that does best in its place."""
    start, stop = candidates.offsets[document], candidates.offsets[document + 1]
    end, swapped = start + state.spent[COUNT], False
    for place in range(start, end):
        best = work.picks[place]
        if _supports_another(candidates, best, work.picks[start:end]):
            continue
        work.picks[place], candidates.eligibility[best] = -1, work.eligibility[best]
        change(objective, candidates, state, best, REMOVE)
        values_with_each(objective, candidates, state, document, work.values)
        size = _heap_above(work, start, stop, work.values[best] + _IMPROVEMENT)
        while size:
            sentence, size = _pop(work, start, size), size - 1
            if _is_eligible(candidates, work, sentence, start, end):
                best, swapped = sentence, True
                break
        work.picks[place], candidates.eligibility[best] = best, PICKED
        change(objective, candidates, state, best, ADD)
    return swapped


@inner
def _is_eligible(candidates: Candidates, work: _Work, sentence: int, start: int, end: int) -> bool:
    return (
        candidates.eligibility[sentence] == ELIGIBLE
        and _is_supported(candidates, sentence)
        and admits(candidates.graph, sentence, work.picks, start, end)
    )


@inner
def _is_supported(candidates: Candidates, sentence: int) -> bool:
    """Whether the summary has the sentence that this one leans on, if there is any."""
    support = candidates.leans_on[sentence]
    return support < 0 or candidates.eligibility[support] == PICKED


@inner
def _credit_supports(
    candidates: Candidates, values: np.ndarray, start: int, stop: int, room: int
) -> None:
    """Value a sentence as the mean of itself and one that leans on it, if that is more and fits."""
    costs = candidates.allowance.costs
    for sentence in range(start, stop):
        support = candidates.leans_on[sentence]
        if support >= 0 and costs[support] + costs[sentence] <= room:
            values[support] = max(values[support], (values[support] + values[sentence]) / 2)


@inner
def _supports_another(candidates: Candidates, sentence: int, picks: np.ndarray) -> bool:
    supports = False
    for pick in picks:
        supports |= candidates.leans_on[pick] == sentence
    return supports


@inner
def _any_eligible(candidates: Candidates, work: _Work, start: int, stop: int, end: int) -> bool:
    sentence = start
    while sentence < stop and not _is_eligible(candidates, work, sentence, start, end):
        sentence += 1
    return sentence < stop


@inner
def _divide_by_cost(values: np.ndarray, costs: np.ndarray, start: int, stop: int) -> None:
    """Gains count from the average sentence's, since a model's scores have no natural zero."""
    fitting, total = 0, 0.0
    for value in values[start:stop]:
        if value > -np.inf:
            fitting, total = fitting + 1, total + value
    for sentence in range(start, stop):
        values[sentence] = (values[sentence] - total / max(fitting, 1)) / max(costs[sentence], 1)


@inner
def _heap_above(work: _Work, start: int, stop: int, floor: float) -> int:
    size = 0
    for sentence in range(start, stop):
        work.heap[start + size] = sentence
        size += work.values[sentence] > floor
    for node in range(size // 2 - 1, -1, -1):
        _sink(work, start, size, node)
    return size


@inner
def _pop(work: _Work, start: int, size: int) -> int:
    best, work.heap[start] = work.heap[start], work.heap[start + size - 1]
    _sink(work, start, size - 1, 0)
    return best


@inner
def _sink(work: _Work, start: int, size: int, node: int) -> None:
    heap, values = work.heap, work.values
    while 2 * node + 1 < size:
        child = 2 * node + 1
        child += child + 1 < size and _beats(values, heap[start + child + 1], heap[start + child])
        if not _beats(values, heap[start + child], heap[start + node]):
            return
        heap[start + node], heap[start + child] = heap[start + child], heap[start + node]
        node = child


@inner
def _beats(values: np.ndarray, one: int, other: int) -> bool:
    """Ties go to the earlier sentence."""
    return values[one] > values[other] or (values[one] == values[other] and one < other)
