"""The function of a set of sentences that the search maximizes.

    F(y) = Σ scores[s] + Σ over terms: weight × covered(y) / (per_token × length(y) + norm)

Concepts are a term with no `per_token`. ROUGE-n F against a reference, real or expected, is a
term whose norm is the reference's length. A summary that has not spent its budget yet counts as
long as it will be when it has, or else the search would start with the longest sentences.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import inner, kernel
from structsum.selection.budget import Allowance
from structsum.selection.coverage import Coverage, Occurrences
from structsum.selection.independence import Independence
from structsum.selection.subtopics import NO_LOSS, NO_SUBTOPICS, Subtopics, add_cover, loss_with

ELIGIBLE, LAST_RESORT, NEVER, PICKED = range(4)  # only the search marks a sentence PICKED


class TermName(IntEnum):
    """Explanations call a term by this name."""

    new_concepts = auto()
    expected_words = auto()
    expected_word_pairs = auto()
    reference_words = auto()  # these two are ROUGE against real references, for training
    reference_word_pairs = auto()
    unmet_needs = auto()
    repeated_figure = auto()
    differing_figure = auto()
    key_section = auto()
    new_section = auto()
    thread_ending = auto()


EXPECTED_ROUGE = (TermName.expected_words, TermName.expected_word_pairs)
REAL_ROUGE = (TermName.reference_words, TermName.reference_word_pairs)


class Term(NamedTuple):
    """One summand of F that depends on the whole summary."""

    name: TermName
    coverage: Coverage
    weight: float
    norms: np.ndarray  # (documents,)
    per_token: float


class Candidates(NamedTuple):
    """The sentences to choose from, and what limits the choice."""

    offsets: np.ndarray  # (documents + 1,) into the sentences
    lengths: np.ndarray  # (sentences,) in tokens
    eligibility: np.ndarray  # (sentences,) ELIGIBLE, LAST_RESORT or NEVER
    leans_on: np.ndarray  # (sentences,) the sentence that must be picked before each, or -1
    allowance: Allowance
    graph: Independence


class Objective(NamedTuple):
    """Sentence scores, and terms stacked into the arrays that the kernels read."""

    scores: np.ndarray  # (sentences,)
    names: np.ndarray  # (terms,) each a TermName
    weights: np.ndarray  # (terms,)
    per_token: np.ndarray  # (terms,)
    norms: np.ndarray  # (terms, documents)
    own: np.ndarray  # (terms, sentences)
    offsets: np.ndarray  # (terms, sentences + 1) into the three below
    items: np.ndarray  # (occurrences,) as in `Occurrences`, counted from the term's first
    ordinals: np.ndarray  # (occurrences,)
    occurrence_gains: np.ndarray  # (occurrences,)
    subtopics: Subtopics

    def is_named(self, *names: TermName) -> np.ndarray:
        """(terms,) which terms have one of these names."""
        return np.array([name in names for name in self.names.tolist()], np.bool_)


class Progress(NamedTuple):
    """What the summary under way has covered and spent."""

    times_covered: np.ndarray  # (occurrences,) at an item's place: how often the summary holds it
    covered: np.ndarray  # (terms,)
    subtopics: np.ndarray  # (most subtopics of a document,)
    spent: np.ndarray  # (3,) at COST, LENGTH and COUNT
    picks_in_turn: np.ndarray  # (sentences,) at the first of each speaker's turn


COST, LENGTH, COUNT = range(3)
ADD, REMOVE = np.array([1, -1])  # for each plain int, numba would compile `change` anew

_NOTHING_COVERED = Coverage(  # it gives the arrays of an objective with no terms their types
    Occurrences(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.uint8)),
    np.zeros(0, np.float32),
    np.zeros(0, np.float32),
)


def build_objective(
    scores: np.ndarray, terms: Sequence[Term] = (), subtopics: Subtopics = NO_SUBTOPICS
) -> Objective:
    """Stack sentence scores, of the shape (sentences,), and terms into an objective."""
    coverages = [term.coverage for term in terms] or [_NOTHING_COVERED]
    occurrences, gains, own = zip(*coverages, strict=True)
    offsets, items, ordinals = zip(*occurrences, strict=True)
    stacked = np.array(offsets, np.int64)
    _continue_rows(stacked)
    return Objective(
        scores.astype(np.float64, copy=False),
        np.array([term.name for term in terms], np.uint8),
        np.array([term.weight for term in terms], np.float64),
        np.array([term.per_token for term in terms], np.float64),
        np.array([term.norms for term in terms], np.float64, ndmin=2),
        np.array(own, np.float32),
        stacked,
        np.concatenate(items),
        np.concatenate(ordinals),
        np.concatenate(gains),
        subtopics,
    )


@kernel
def _continue_rows(offsets: np.ndarray) -> None:
    """Let each row of offsets go on from the end of the one above."""
    for row in range(1, len(offsets)):
        for place in range(offsets.shape[1]):
            offsets[row, place] += offsets[row - 1, -1]


def new_progress(objective: Objective) -> Progress:
    return Progress(
        np.zeros(len(objective.occurrence_gains), np.int32),
        np.zeros(len(objective.weights)),
        np.zeros(ragged.largest_size(objective.subtopics.offsets)),
        np.zeros(3, np.int64),
        np.zeros(len(objective.scores), np.int32),
    )


@inner
def start_document(progress: Progress) -> None:
    """Items are a document's own, so `times_covered` and `picks_in_turn` need no clearing."""
    for term in range(len(progress.covered)):
        progress.covered[term] = 0
    for topic in range(len(progress.subtopics)):
        progress.subtopics[topic] = 0
    progress.spent[COST] = progress.spent[LENGTH] = progress.spent[COUNT] = 0


@inner
def cost_of(allowance: Allowance, progress: Progress, sentence: int) -> int:
    """What it costs to add a sentence. Its speaker's name may have been paid for already."""
    firsts, name_costs = allowance.turns
    if len(firsts) and progress.picks_in_turn[firsts[sentence]]:
        return allowance.costs[sentence] - name_costs[sentence]
    return allowance.costs[sentence]


@inner
def change(
    objective: Objective, candidates: Candidates, progress: Progress, sentence: int, sign: int
) -> None:
    """Add a sentence to the summary, or with REMOVE take it out."""
    for term in range(len(objective.weights)):
        base = objective.offsets[term, 0]
        earned = np.float64(objective.own[term, sentence])
        for occurrence in range(
            objective.offsets[term, sentence], objective.offsets[term, sentence + 1]
        ):
            item = base + objective.items[occurrence]
            earned += objective.occurrence_gains[item + progress.times_covered[item] - (sign < 0)]
            progress.times_covered[item] += sign
        progress.covered[term] += sign * earned
    add_cover(objective.subtopics, sentence, sign, progress.subtopics)
    firsts = candidates.allowance.turns.firsts
    if len(firsts):  # a pick that leaves gives back what it would cost to add again
        progress.picks_in_turn[firsts[sentence]] -= sign < 0
    progress.spent[COST] += sign * cost_of(candidates.allowance, progress, sentence)
    if len(firsts):
        progress.picks_in_turn[firsts[sentence]] += sign > 0
    progress.spent[LENGTH] += sign * candidates.lengths[sentence]
    progress.spent[COUNT] += sign


@inner
def projected_length(length: int, cost: int, enough: int) -> float:
    """The tokens that a summary will have once it is full, at its present rate."""
    return length * max(1.0, enough / max(cost, 1))


@inner
def values_with_each(
    objective: Objective, candidates: Candidates, progress: Progress, document: int, out: np.ndarray
) -> None:
    """For each sentence outside the summary, F(summary + sentence) less the summary's scores."""
    limit, enough = candidates.allowance.limits[document], candidates.allowance.enough[document]
    for sentence in range(candidates.offsets[document], candidates.offsets[document + 1]):
        cost = progress.spent[COST] + cost_of(candidates.allowance, progress, sentence)
        if candidates.eligibility[sentence] >= NEVER or cost > limit:
            out[sentence] = -np.inf
            continue
        length = projected_length(
            progress.spent[LENGTH] + candidates.lengths[sentence], cost, enough
        )
        value = objective.scores[sentence]
        for term in range(len(objective.weights)):
            # Unsigned indices spare numba its check for negative ones, in the hottest loop.
            base, earned = np.uint64(objective.offsets[term, 0]), objective.own[term, sentence]
            first, stop = objective.offsets[term, sentence], objective.offsets[term, sentence + 1]
            for occurrence in range(np.uint64(first), np.uint64(stop)):
                item = base + np.uint64(objective.items[occurrence])
                held = np.uint64(progress.times_covered[item]) + objective.ordinals[occurrence]
                earned += objective.occurrence_gains[item + held]
            size = objective.per_token[term] * length + objective.norms[term, document]
            value += objective.weights[term] * (progress.covered[term] + earned) / size
        if objective.subtopics.loss != NO_LOSS:
            value += loss_with(objective.subtopics, sentence, progress.subtopics)
        out[sentence] = value
