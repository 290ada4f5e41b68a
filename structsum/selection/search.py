"""The one selector: greedy search by marginal gain (Li's Algorithm 2), then single swaps."""

from typing import NamedTuple

import numpy as np

from structsum import ragged
from structsum.compiled import inner, kernel
from structsum.selection.independence import admits
from structsum.selection.objective import (
    ADD,
    COST,
    COUNT,
    NEVER,
    REMOVE,
    WELCOME,
    Candidates,
    Objective,
    Progress,
    change,
    new_progress,
    start_document,
    values_with_each,
)

# These keep the search linear in the length of a document, even when the summary grows with it.
SCANS = 16  # gains are refreshed only once another such part of the budget has been spent
MOST_SWAPPED = 32  # picks
_IMPROVEMENT = 1e-6


class Picks(NamedTuple):
    """Document i's sentences are `sentences[offsets[i]:offsets[i + 1]]`, in order of choice."""

    offsets: np.ndarray
    sentences: np.ndarray

    def mask(self, size: int) -> np.ndarray:
        chosen = np.zeros(size, np.bool_)
        chosen[self.sentences] = True
        return chosen

    @classmethod
    def of(cls, chosen: np.ndarray, sentence_offsets: np.ndarray) -> "Picks":
        sentences = np.flatnonzero(chosen)
        return cls(np.searchsorted(sentences, sentence_offsets), sentences)


class Effort(NamedTuple):
    sweeps: int = 0  # of single swaps
    per_cost: bool = False  # whether a gain counts against what the sentence costs


class _Work(NamedTuple):
    """A document's picks and heap start at its first sentence's place."""

    values: np.ndarray
    heap: np.ndarray
    picks: np.ndarray
    standing: np.ndarray  # as given, whereas the search marks its picks NEVER
    per_cost: bool


def search(goal: Objective, field: Candidates, effort: Effort) -> Picks:
    """A summary of each document that has a high value and never exceeds its limit."""
    size = len(field.lengths)
    picks = np.full(size, -1)
    work = _Work(np.empty(size), np.empty_like(picks), picks, field.standing, effort.per_cost)
    marked = field._replace(standing=field.standing.copy())
    _search(goal, marked, new_progress(goal), work, effort.sweeps)
    picked = picks >= 0
    return Picks(ragged.offsets_of(picked)[field.offsets], picks[picked])


@kernel
def _search(goal: Objective, field: Candidates, state: Progress, work: _Work, sweeps: int) -> None:
    for document in range(len(field.offsets) - 1):
        start_document(state)
        for sweep in range(sweeps + 1):
            if sweep and (
                state.spent[COUNT] > MOST_SWAPPED or not _swap(goal, field, state, work, document)
            ):
                break
            _fill(goal, field, state, work, document)


@inner
def _fill(goal: Objective, field: Candidates, state: Progress, work: _Work, document: int) -> None:
    """Add the best sentences that fit. The unwelcome ones come only when no others are left."""
    start, stop = field.offsets[document], field.offsets[document + 1]
    limit, enough = field.allowance.limits[document], field.allowance.enough[document]
    choosy = True
    while state.spent[COST] < enough:
        values_with_each(goal, field, state, document, work.values)
        if work.per_cost:
            _divide_by_cost(work.values, field.allowance.costs, start, stop)
        size, before = _heap_above(work, start, stop, -np.inf), state.spent[COUNT]
        refresh_at = min(enough, state.spent[COST] + enough // SCANS)
        while size and (state.spent[COUNT] == before or state.spent[COST] < refresh_at):
            sentence, size = _pop(work, start, size), size - 1
            end = start + state.spent[COUNT]
            fits = state.spent[COST] + field.allowance.costs[sentence] <= limit
            if fits and (not choosy or _is_welcome(field, work, sentence, start, end)):
                work.picks[end], field.standing[sentence] = sentence, NEVER
                change(goal, field, state, sentence, ADD)
        if state.spent[COUNT] == before:
            if not choosy or (before and _any_welcome(field, work, start, stop, start + before)):
                return
            choosy = False


@inner
def _swap(goal: Objective, field: Candidates, state: Progress, work: _Work, document: int) -> bool:
    """Replace each pick in turn by the sentence that does best in its place."""
    start, stop = field.offsets[document], field.offsets[document + 1]
    end, swapped = start + state.spent[COUNT], False
    for place in range(start, end):
        best = work.picks[place]
        work.picks[place], field.standing[best] = -1, work.standing[best]
        change(goal, field, state, best, REMOVE)
        values_with_each(goal, field, state, document, work.values)
        size = _heap_above(work, start, stop, work.values[best] + _IMPROVEMENT)
        while size:
            sentence, size = _pop(work, start, size), size - 1
            if _is_welcome(field, work, sentence, start, end):
                best, swapped = sentence, True
                break
        work.picks[place], field.standing[best] = best, NEVER
        change(goal, field, state, best, ADD)
    return swapped


@inner
def _is_welcome(field: Candidates, work: _Work, sentence: int, start: int, end: int) -> bool:
    return field.standing[sentence] == WELCOME and admits(
        field.graph, sentence, work.picks, start, end
    )


@inner
def _any_welcome(field: Candidates, work: _Work, start: int, stop: int, end: int) -> bool:
    sentence = start
    while sentence < stop and not _is_welcome(field, work, sentence, start, end):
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
