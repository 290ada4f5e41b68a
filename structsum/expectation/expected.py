"""The expected reference, and the two set features that estimate a summary's ROUGE from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from structsum import ragged
from structsum.expectation.counts import Counts
from structsum.expectation.inputs import bigram_inputs, unigram_inputs
from structsum.expectation.network import STEPS, Network, fit_network
from structsum.features.batch import Batch
from structsum.features.ngrams import Ngrams
from structsum.selection.coverage import arrange
from structsum.selection.objective import Term
from structsum.selection.reference import reference_lengths, reference_ngrams


@dataclass(frozen=True)
class ExpectedReference:
    counts: Counts
    words: Network
    pairs: Network
    length: np.ndarray  # log(reference tokens) as a line in log(document tokens)

    def probabilities(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """For unigrams and for bigrams: P(the reference holds it k times), by k and n-gram."""
        of_words, of_pairs = self.counts.look_up(batch)
        batch.__dict__["r2"] = of_pairs[2]
        words = self.words.probabilities(unigram_inputs(batch, of_words))
        return words, self.pairs.probabilities(bigram_inputs(batch, of_pairs, of_words, words[0]))

    def terms(self, batch: Batch) -> list[Term]:
        """E₁ and E₂: expected matches over the lengths of the summary and of a reference."""
        norms = (
            np.exp(np.clip(self.length[0] * _log_length(batch) + self.length[1], 0, 10)) * LEN[0]
        )
        terms = []
        orders = (batch.unigrams, batch.bigrams)
        for ngrams, probabilities in zip(orders, self.probabilities(batch), strict=True):
            rungs = np.arange(0, probabilities.size + 1, STEPS)
            arrangement = arrange(ngrams.at, batch.token_offsets, rungs, ngrams.frequency > 1)
            terms.append(Term(arrangement.coverage(probabilities.T), 1.0, norms, 1.0))
        return terms

    def for_prediction(self) -> "ExpectedReference":
        return replace(self, counts=self.counts.for_prediction())


def fit_expected_reference(sample: Sequence[Batch], counts: Counts, seed: int) -> ExpectedReference:
    def fit(order: int, inputs: Callable[[Batch], np.ndarray]) -> Network:
        rows, reached = [], []
        for batch in map(Batch.bare, sample):
            batch.__dict__["r2"] = counts.look_up(batch)[1][2]
            rows.append(inputs(batch).T)
            ngrams = (batch.unigrams, batch.bigrams)[order]
            reached.append(_reached(batch, ngrams, reference_ngrams(batch)[order]))
        return fit_network(
            np.ascontiguousarray(np.concatenate(rows)), np.concatenate(reached), seed
        )

    def of_pairs(batch: Batch) -> np.ndarray:
        of_words, of_pairs = counts.look_up(batch)
        expected = words.probabilities(unigram_inputs(batch, of_words))[0]
        return bigram_inputs(batch, of_pairs, of_words, expected)

    words = fit(0, lambda batch: unigram_inputs(batch, counts.look_up(batch)[0]))
    lengths = np.concatenate([reference_lengths(batch) for batch in sample])
    length = np.array([0, np.log(lengths.mean())], np.float32)
    return ExpectedReference(counts, words, fit(1, of_pairs), length)


LEN = [1.0]


def _log_length(batch: Batch) -> np.ndarray:
    return np.log1p(np.diff(batch.words.offsets))


def _reached(batch: Batch, ngrams: Ngrams, held: np.ndarray) -> np.ndarray:
    references = ragged.spread(batch.reference_counts, ngrams.offsets)
    times = np.bincount(held[held >= 0], minlength=len(references)) / references
    return np.minimum(times, ngrams.count)[:, None] >= np.arange(STEPS) + 0.5
