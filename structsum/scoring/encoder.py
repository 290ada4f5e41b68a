"""Bins, hashing and the expected reference, applied to a batch when it is loaded."""

from dataclasses import dataclass, replace

import numpy as np

from structsum.features.batch import Batch
from structsum.kernels.compiled import kernel
from structsum.scoring.encoded import Encoded, FeatureLists, SharedConcepts
from structsum.scoring.expected.reference import ExpectedReference
from structsum.scoring.space import BINS, NOTHING, WORD_BUCKETS, Space
from structsum.selection.coverage import arrange

_HALVES = (BINS // 2, BINS // 4, BINS // 8, BINS // 16)


@dataclass(frozen=True)
class Encoder:
    """What is fitted before any weight, and turns raw values into indices of features."""

    space: Space
    edges: np.ndarray  # (values, BINS - 1)
    as_sets: bool  # whether a concept counts once for a summary, or once for each sentence
    expected: ExpectedReference | None = None
    fewest_holders: int = 0  # of any n-gram that the model knows; earlier releases promised none

    def encode(self, batch: Batch) -> Encoded:
        features = self.space.features
        bins = np.empty((len(batch.openings), len(features.values)), np.uint8)
        _bin(batch.values.of(features.values), self.edges, bins)
        lists, shared = [self._words(batch)], []
        for scheme in features.concepts:
            for ngrams, kinds in scheme.find(batch):
                counted = (ngrams.frequency > 1) & self.as_sets
                one_gain_each = np.arange(len(kinds) + 1)
                arranged = arrange(ngrams.at, batch.token_offsets, one_gain_each, counted)
                indices = np.append(kinds + self.space.first_kind(scheme), NOTHING)
                indices = indices.astype(self.space.index_type)
                lists.append(FeatureLists(arranged.own_offsets, indices[arranged.own_indices]))
                shared.append(SharedConcepts(arranged.occurrences, indices[arranged.gain_indices]))
        expected = self.expected.terms(batch) if self.expected else ()
        return Encoded(batch.sentences.offsets, bins, tuple(lists), tuple(shared), tuple(expected))

    def for_prediction(self) -> "Encoder":
        """The encoder as a model keeps it, without the counts by fold that training needs."""
        return replace(self, expected=self.expected.for_prediction()) if self.expected else self

    def _words(self, batch: Batch) -> FeatureLists:
        """Each sentence's distinct stems, and its first word once more in a bucket of its own."""
        if not self.space.features.words:
            return FeatureLists(
                np.zeros_like(batch.token_offsets), np.zeros(0, self.space.index_type)
            )
        offsets, terms, _ = batch.whole_bags
        indices = np.empty(len(terms) + len(offsets), self.space.index_type)
        lists = FeatureLists(np.zeros(len(offsets), np.int64), indices)
        size = _list_words(offsets, terms, batch.vocabulary.stems, self.space.first_word, lists)
        return FeatureLists(lists.offsets, indices[:size])


def word_features(stems: np.ndarray) -> np.ndarray:
    """(2 * stems,) the buckets of each as a sentence's first word, and as any."""
    offsets = np.arange(len(stems) + 1)
    lists = FeatureLists(np.zeros_like(offsets), np.empty(2 * len(stems), np.uint16))
    _list_words(offsets, np.arange(len(stems), dtype=np.int32), stems, 0, lists)
    return lists.feature_indices.astype(np.int64)


@kernel
def word_bucket(stem: int) -> int:
    return (stem ^ stem >> 29) & WORD_BUCKETS - 1


@kernel
def _list_words(
    offsets: np.ndarray, terms: np.ndarray, stems: np.ndarray, first_word: int, out: FeatureLists
) -> int:
    size = 0
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        if start < stop:
            out.feature_indices[size] = first_word + word_bucket(stems[terms[start]] >> 16)
            size += 1
        for entry in range(start, stop):
            out.feature_indices[size] = first_word + word_bucket(stems[terms[entry]])
            size += 1
        out.offsets[sentence + 1] = size
    return size


@kernel
def _bin(values: np.ndarray, edges: np.ndarray, out: np.ndarray) -> None:
    for value in range(len(values)):
        cuts = edges[value]
        for sentence in range(values.shape[1]):
            number, below = values[value, sentence], 0
            for step in _HALVES:  # a binary search, since the edges ascend
                below += step * (number > cuts[np.uint64(below + step - 1)])
            out[sentence, value] = below
