"""Bins, hashing and the expected reference, applied to a batch when it is loaded."""

from dataclasses import dataclass, replace

import numpy as np

from structsum import ragged
from structsum.compiled import kernel
from structsum.encoding.encoded import Encoded, SharedConcepts, SlotLists
from structsum.encoding.space import BINS, NOTHING, WORD_BUCKETS, Space
from structsum.expectation.expected import ExpectedReference
from structsum.features.batch import Batch
from structsum.features.ngrams import bags_of
from structsum.selection.coverage import arrange


@dataclass(frozen=True)
class Encoder:
    space: Space
    edges: np.ndarray
    as_sets: bool  # whether a concept counts once for a summary, or once for each sentence
    expected: ExpectedReference | None = None

    def encode(self, batch: Batch) -> Encoded:
        features = self.space.features
        bins = np.empty((len(batch.positions), len(features.values)), np.uint8)
        _bin(np.array([batch.values[name] for name in features.values]), self.edges, bins)
        lists, shared = [self._words(batch)], []
        for scheme in features.concepts:
            for ngrams, kinds in scheme.find(batch):
                counted = (ngrams.frequency > 1) & self.as_sets
                rungs = np.arange(len(kinds) + 1)
                arranged = arrange(ngrams.at, batch.token_offsets, rungs, counted)
                slots = np.append(kinds + self.space.first_kind(scheme), NOTHING).astype(np.uint16)
                lists.append(SlotLists(arranged.own_offsets, slots[arranged.own_rungs]))
                shared.append(SharedConcepts(arranged.entries, slots[arranged.rungs]))
        expected = self.expected.terms(batch) if self.expected else ()
        return Encoded(batch.sentences.offsets, bins, tuple(lists), tuple(shared), tuple(expected))

    def for_prediction(self) -> "Encoder":
        return replace(self, expected=self.expected.for_prediction()) if self.expected else self

    def _words(self, batch: Batch) -> SlotLists:
        """Each sentence's distinct stems, and its first word once more in a bucket of its own."""
        if not self.space.features.words:
            return SlotLists(np.zeros_like(batch.token_offsets), np.zeros(0, np.uint16))
        offsets, terms, _ = bags_of(batch.unigrams.at, batch.token_offsets)
        stems, filled = batch.vocabulary.stems.take(terms), batch.sentences.lengths > 0
        firsts = offsets[:-1][filled]
        buckets = np.insert(word_buckets(stems), firsts, word_buckets(stems[firsts] >> 16))
        return SlotLists(offsets + ragged.offsets_of(filled), buckets + self.space.first_word)


def word_buckets(stems: np.ndarray) -> np.ndarray:
    return ((stems ^ stems >> 29) & WORD_BUCKETS - 1).astype(np.uint16)


@kernel
def _bin(values: np.ndarray, edges: np.ndarray, out: np.ndarray) -> None:
    for value in range(len(values)):
        cuts = edges[value]
        for sentence in range(values.shape[1]):
            number, below = values[value, sentence], 0
            for cut in range(BINS - 1):
                below += number > cuts[cut]
            out[sentence, value] = below
