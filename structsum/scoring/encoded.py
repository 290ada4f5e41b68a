"""A batch as indices of binned features. With their scores, it gives an objective."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsum.kernels import ragged
from structsum.kernels.compiled import kernel
from structsum.scoring.space import BINS, EXPECTED, FIRST_BIN
from structsum.selection.coverage import Coverage, Occurrences
from structsum.selection.gains import Gains
from structsum.selection.objective import Term, TermName


class FeatureLists(NamedTuple):
    """A list of features for each sentence."""

    offsets: np.ndarray  # (sentences + 1,) into `feature_indices`
    feature_indices: np.ndarray

    def scores(self, scores_by_feature: np.ndarray) -> np.ndarray:
        """(sentences,) the sum of each list's scores."""
        scores = np.zeros(len(self.offsets) - 1)
        _score_lists(self, scores_by_feature, scores)
        return scores


class SharedConcepts(NamedTuple):
    """The concepts that more than one sentence covers."""

    occurrences: Occurrences
    feature_indices: np.ndarray  # (occurrences,) whose scores are the occurrence gains


class CoveredConcepts(NamedTuple):
    """The shared concepts that summaries cover. Each array has one entry for each."""

    documents: np.ndarray
    feature_indices: np.ndarray
    times_covered: np.ndarray


@dataclass(frozen=True)
class Encoded:
    """All that a linear model needs of a batch. `scores_by_feature` has the shape (features,)."""

    offsets: np.ndarray  # (documents + 1,) into the sentences
    bins: np.ndarray  # (sentences, values)
    lists: tuple[FeatureLists, ...]  # the words, then the concepts that are one sentence's own
    concepts: tuple[SharedConcepts, ...]
    expected: tuple[Term, ...]

    def scores(self, scores_by_feature: np.ndarray) -> np.ndarray:
        """(sentences,) what each earns whatever else is in the summary."""
        scores = np.empty(len(self.bins))
        _score_bins(self.bins, scores_by_feature, scores)
        for lists in self.lists:
            _score_lists(lists, scores_by_feature, scores)
        return scores

    def terms(self, scores_by_feature: np.ndarray) -> list[Term]:
        """What depends on the rest of the summary: the concepts, then the expected reference."""
        terms = []
        for occurrences, indices in self.concepts:
            nothing, ones = np.zeros(len(self.bins), np.float32), np.ones(len(self.offsets) - 1)
            gains = scores_by_feature.astype(np.float32).take(indices)
            coverage = Coverage(occurrences, gains, nothing)
            terms.append(Term(TermName.new_concepts, coverage, 1.0, ones, 0.0))
        weights = zip(self.expected, scores_by_feature[EXPECTED], strict=False)
        return [*terms, *(term._replace(weight=weight) for term, weight in weights)]

    def add_sentences(self, total: np.ndarray, sentences: np.ndarray, counts: np.ndarray) -> None:
        """Add these sentences' features to `total`, each a whole number of times."""
        _count_bins(self.bins, sentences, counts, total)
        for lists in self.lists:
            _count_lists(lists, sentences, counts, total)

    def add_summaries(self, total: np.ndarray, gains: Gains, counts: np.ndarray) -> None:
        """Add Ψ, the joint features, of each document's summary.

        Args:
            total: (features,) integers to add to.
            gains: Of the summaries, under an objective whose first terms are `terms()`.
            counts: (documents,) how many times to add each.
        """
        self.add_sentences(total, gains.picks.sentences, ragged.spread(counts, gains.picks.offsets))
        for documents, indices, _ in self.covered_concepts(gains):
            np.add.at(total, indices, counts[documents])
        for order in range(len(self.expected)):
            values = gains.totals(gains.by_term[len(self.concepts) + order])
            total[EXPECTED.start + order] += np.rint(values * counts).astype(np.int64).sum()

    def covered_concepts(self, gains: Gains) -> list[CoveredConcepts]:
        covered, base = [], 0
        for occurrences, indices in self.concepts:
            times = gains.times_covered[base : base + len(indices)]
            items = np.flatnonzero(times)
            documents = np.searchsorted(occurrences.offsets[self.offsets], items, side="right") - 1
            covered.append(CoveredConcepts(documents, indices[items], times[items]))
            base += len(indices)
        return covered


@kernel
def _score_bins(bins: np.ndarray, scores_by_feature: np.ndarray, out: np.ndarray) -> None:
    for sentence in range(len(bins)):
        score = 0.0
        for value in range(bins.shape[1]):
            score += scores_by_feature[np.uint32(FIRST_BIN + BINS * value + bins[sentence, value])]
        out[sentence] = score


@kernel
def _score_lists(lists: FeatureLists, scores_by_feature: np.ndarray, out: np.ndarray) -> None:
    for sentence in range(len(out)):
        score = 0.0
        for index in lists.feature_indices[lists.offsets[sentence] : lists.offsets[sentence + 1]]:
            score += scores_by_feature[index]
        out[sentence] += score


@kernel
def _count_bins(
    bins: np.ndarray, sentences: np.ndarray, counts: np.ndarray, out: np.ndarray
) -> None:
    for pick in range(len(sentences)):
        own, count = bins[sentences[pick]], counts[pick]
        for value in range(len(own)):
            out[np.uint32(FIRST_BIN + BINS * value + own[value])] += count


@kernel
def _count_lists(
    lists: FeatureLists, sentences: np.ndarray, counts: np.ndarray, out: np.ndarray
) -> None:
    for pick in range(len(sentences)):
        sentence, count = sentences[pick], counts[pick]
        for index in lists.feature_indices[lists.offsets[sentence] : lists.offsets[sentence + 1]]:
            out[index] += count
