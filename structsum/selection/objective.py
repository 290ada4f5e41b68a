"""The function of a set of sentences that the search maximizes.

    F(y) = Σ scores[s] + Σ over terms: weight × covered(y) / (per_token × length(y) + norm)

Concepts are a term with no `per_token`. ROUGE-n F against a reference, real or expected, is a
term whose norm is the reference's length. A summary that has not spent its budget yet counts as
long as it will be when it has, or else the search would start with the longest sentences.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from structsum import ragged
from structsum.compiled import inner
from structsum.selection.budget import Allowance
from structsum.selection.coverage import Coverage
from structsum.selection.independence import Independence
from structsum.selection.subtopics import NO_LOSS, NO_SUBTOPICS, Subtopics, add_cover, loss_with

WELCOME, LAST_RESORT, NEVER = range(3)


class Term(NamedTuple):
    coverage: Coverage
    weight: float
    norms: np.ndarray  # by document
    per_token: float


class Candidates(NamedTuple):
    """The sentences to choose from, and what limits the choice."""

    offsets: np.ndarray  # by document
    lengths: np.ndarray  # in tokens
    standing: np.ndarray  # WELCOME, LAST_RESORT or NEVER
    allowance: Allowance
    graph: Independence


class Objective(NamedTuple):
    """Sentence scores, and terms stacked into the arrays that the kernels read."""

    scores: np.ndarray
    weights: np.ndarray  # by term
    per_token: np.ndarray
    norms: np.ndarray  # by term and document
    own: np.ndarray  # by term and sentence
    offsets: np.ndarray  # by term and sentence, into the three below
    ladders: np.ndarray
    ordinals: np.ndarray
    steps: np.ndarray
    subtopics: Subtopics


class Progress(NamedTuple):
    """What the summary under way has covered and spent."""

    climbed: np.ndarray  # at the start of each ladder: how often its item is in the summary
    covered: np.ndarray  # by term
    subtopics: np.ndarray
    spent: np.ndarray  # at COST, LENGTH and COUNT


COST, LENGTH, COUNT = range(3)
ADD, REMOVE = np.array([1, -1])  # for each plain int, numba would compile `change` anew


def objective(
    scores: np.ndarray, terms: Sequence[Term] = (), subtopics: Subtopics = NO_SUBTOPICS
) -> Objective:
    entries = [term.coverage.entries for term in terms]
    bases = ragged.offsets_of([len(each.ladders) for each in entries])

    def rows(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
        return np.array(arrays, dtype, ndmin=2)

    def joined(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
        return np.concatenate([np.zeros(0, dtype), *arrays], dtype=dtype)

    return Objective(
        scores.astype(np.float64, copy=False),
        np.array([term.weight for term in terms], np.float64),
        np.array([term.per_token for term in terms], np.float64),
        rows([term.norms for term in terms], np.float64),
        rows([term.coverage.own for term in terms], np.float32),
        rows([each.offsets + base for each, base in zip(entries, bases, strict=False)], np.int64),
        joined([each.ladders for each in entries], np.int32),
        joined([each.ordinals for each in entries], np.uint8),
        joined([term.coverage.steps for term in terms], np.float32),
        subtopics,
    )


def new_progress(goal: Objective) -> Progress:
    subtopics = np.diff(goal.subtopics.offsets).max(initial=0)
    return Progress(
        np.zeros(len(goal.steps), np.int32),
        np.zeros(len(goal.weights)),
        np.zeros(subtopics),
        np.zeros(3, np.int64),
    )


@inner
def start_document(progress: Progress) -> None:
    """Ladders are a document's own, so `climbed` needs no clearing."""
    for term in range(len(progress.covered)):
        progress.covered[term] = 0
    for topic in range(len(progress.subtopics)):
        progress.subtopics[topic] = 0
    progress.spent[COST] = progress.spent[LENGTH] = progress.spent[COUNT] = 0


@inner
def change(
    goal: Objective, field: Candidates, progress: Progress, sentence: int, sign: int
) -> None:
    """Add a sentence to the summary, or with REMOVE take it out."""
    for term in range(len(goal.weights)):
        base = goal.offsets[term, 0]
        earned = np.float64(goal.own[term, sentence])
        for entry in range(goal.offsets[term, sentence], goal.offsets[term, sentence + 1]):
            ladder = base + goal.ladders[entry]
            earned += goal.steps[ladder + progress.climbed[ladder] - (sign < 0)]
            progress.climbed[ladder] += sign
        progress.covered[term] += sign * earned
    add_cover(goal.subtopics, sentence, sign, progress.subtopics)
    progress.spent[COST] += sign * field.allowance.costs[sentence]
    progress.spent[LENGTH] += sign * field.lengths[sentence]
    progress.spent[COUNT] += sign


@inner
def projected_length(length: int, cost: int, enough: int) -> float:
    return length * max(1.0, enough / max(cost, 1))


@inner
def values_with_each(
    goal: Objective, field: Candidates, progress: Progress, document: int, out: np.ndarray
) -> None:
    """For each sentence outside the summary, F(summary + sentence) less the summary's scores."""
    costs = field.allowance.costs
    limit, enough = field.allowance.limits[document], field.allowance.enough[document]
    for sentence in range(field.offsets[document], field.offsets[document + 1]):
        cost = progress.spent[COST] + costs[sentence]
        if field.standing[sentence] == NEVER or cost > limit:
            out[sentence] = -np.inf
            continue
        length = projected_length(progress.spent[LENGTH] + field.lengths[sentence], cost, enough)
        value = goal.scores[sentence]
        for term in range(len(goal.weights)):
            # Unsigned indices spare numba its check for negative ones, in the hottest loop.
            base, earned = np.uint64(goal.offsets[term, 0]), goal.own[term, sentence]
            first, stop = goal.offsets[term, sentence], goal.offsets[term, sentence + 1]
            for entry in range(np.uint64(first), np.uint64(stop)):
                ladder = base + np.uint64(goal.ladders[entry])
                step = np.uint64(progress.climbed[ladder]) + goal.ordinals[entry]
                earned += goal.steps[ladder + step]
            size = goal.per_token[term] * length + goal.norms[term, document]
            value += goal.weights[term] * (progress.covered[term] + earned) / size
        if goal.subtopics.loss != NO_LOSS:
            value += loss_with(goal.subtopics, sentence, progress.subtopics)
        out[sentence] = value
