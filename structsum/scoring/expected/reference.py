"""The expected reference, and the two set features that estimate a summary's ROUGE from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.kernels import ragged
from structsum.scoring.expected.context.inputs import inputs_of
from structsum.scoring.expected.context.network import ContextNetwork
from structsum.scoring.expected.counts import NgramCounts
from structsum.scoring.expected.inputs import Inputs
from structsum.scoring.expected.network import OCCURRENCES, Network, fit_network
from structsum.selection.coverage import arrange
from structsum.selection.objective import EXPECTED_ROUGE, Term
from structsum.selection.oracle import reference_lengths, reference_ngrams

SAMPLED_TOKENS = 600_000  # about how many examples a network gets of n-grams in no reference


@dataclass(frozen=True)
class ExpectedReference:
    """A model of the reference that nobody has written: how often it holds each n-gram."""

    counts: NgramCounts
    words: Network
    pairs: Network
    length: float  # of a reference, in tokens
    context: ContextNetwork | None = None

    def probabilities(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """(OCCURRENCES, n-grams) for unigrams and bigrams: P(the reference holds it k times)."""
        plain = self.probabilities_without_context(batch)
        if self.context is None:
            return plain
        return self.context.corrected(batch, inputs_of(batch, self.counts.look_up(batch), plain))

    def probabilities_without_context(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The same from the two networks that see each n-gram by itself."""
        inputs = Inputs(batch, self.counts.look_up(batch))
        words = self.words.probabilities(inputs.of_words())
        return words, self.pairs.probabilities(inputs.of_pairs(words[0]))

    def pooled_probabilities(self, pool: Pool) -> tuple[np.ndarray, np.ndarray]:
        """The same for the n-grams of groups: what several sources say is likeliest."""
        words, pairs = self.probabilities(pool.documents)
        return (
            pool.mean_over_sources(words, pool.documents.unigrams, pool.joined.unigrams),
            pool.mean_over_sources(pairs, pool.documents.bigrams, pool.joined.bigrams),
        )

    def terms(self, batch: Batch) -> list[Term]:
        """E₁ and E₂: expected matches over the lengths of the summary and of a reference."""
        return self._terms(batch, self.probabilities(batch))

    def pooled_terms(self, pool: Pool) -> list[Term]:
        """E₁ and E₂ of digests, in which a word that two documents share is one item."""
        return self._terms(pool.joined, self.pooled_probabilities(pool))

    def _terms(self, batch: Batch, by_order: Sequence[np.ndarray]) -> list[Term]:
        norms = ragged.filled(len(batch), max(self.length, 1), np.float64)
        terms = []
        orders = (batch.unigrams, batch.bigrams)
        for name, ngrams, probabilities in zip(EXPECTED_ROUGE, orders, by_order, strict=True):
            gain_offsets = np.arange(0, probabilities.size + 1, OCCURRENCES)
            arrangement = arrange(
                ngrams.at, batch.token_offsets, gain_offsets, ngrams.frequency > 1
            )
            terms.append(Term(name, arrangement.coverage(probabilities.T), 1.0, norms, 1.0))
        return terms

    def for_prediction(self) -> "ExpectedReference":
        return replace(self, counts=self.counts.for_prediction())


def fit_expected_reference(
    sample: Sequence[Batch],
    counts: NgramCounts,
    seed: int,
    init: ExpectedReference | None = None,
    step: float = 1.0,
) -> ExpectedReference:
    """Fit the network of words and then that of pairs, which reads the first one's output.

    With `init`, each starts from that one's, and keeps only the fraction `step` of what it learns.
    """
    random = np.random.default_rng(seed)
    fraction = SAMPLED_TOKENS / sum(len(batch.words.terms) for batch in sample)

    def fit(order: int, rows_of: Callable[[Inputs], np.ndarray], start: Network | None) -> Network:
        rows, reached, weights = [], [], []
        for batch in map(Batch.without_caches, sample):
            held = occurrences_reached(batch, order)
            # Nearly all n-grams are in no reference: a few of those can stand for the rest.
            chances = np.where(held[:, 0], 1, min(1, fraction))
            kept = np.flatnonzero(random.random(len(held)) < chances)
            rows.append(rows_of(Inputs(batch, counts.look_up(batch))).T[kept])
            reached.append(held[kept])
            weights.append(1 / chances[kept])
        fitted = fit_network(
            np.concatenate(rows), np.concatenate(reached), np.concatenate(weights), seed, start
        )
        return start.towards(fitted, step) if start else fitted

    def pair_inputs(inputs: Inputs) -> np.ndarray:
        return inputs.of_pairs(words.probabilities(inputs.of_words())[0])

    words = fit(0, Inputs.of_words, init.words if init else None)
    pairs = fit(1, pair_inputs, init.pairs if init else None)
    length = np.concatenate([reference_lengths(batch) for batch in sample]).mean()
    return ExpectedReference(counts, words, pairs, float(length))


def occurrences_reached(batch: Batch, order: int) -> np.ndarray:
    """(n-grams, OCCURRENCES) whether the references hold it, on average, at least k times."""
    ngrams, held = (batch.unigrams, batch.bigrams)[order], reference_ngrams(batch)[order]
    references = ragged.spread(batch.reference_counts, ngrams.offsets)
    times = np.bincount(held[held >= 0], minlength=len(references)) / references
    return np.minimum(times, ngrams.count)[:, None] >= np.arange(OCCURRENCES) + 0.5
