"""The real references of a batch, as terms of an objective: the mean of ROUGE-1 and -2 F."""

import numpy as np

from structsum import ragged
from structsum.features.batch import END_OF_REFERENCE, Batch, pair_keys
from structsum.features.ngrams import Ngrams
from structsum.selection.coverage import arrange
from structsum.selection.objective import Term


def reference_lengths(batch: Batch) -> np.ndarray:
    """The mean length in tokens of each document's references."""
    return np.diff(batch.references.offsets) / np.maximum(batch.reference_counts, 1) - 1


def reference_ngrams(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """The document's unigram and bigram that start at each token of its references, or -1."""
    offsets, terms, _ = batch.references
    before = ragged.spread(batch.vocabulary.offsets[:-1], offsets)
    pairs = batch.bigrams
    keys = pair_keys(batch.words.terms)[pairs.first_token]
    bigrams = ragged.find(keys, pairs.offsets, pair_keys(terms), offsets)
    return np.where(terms < 0, -1, terms + before), bigrams


def reference_ladders(
    batch: Batch, ngrams: Ngrams, held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rung offsets and steps: step k is the share of references that hold an n-gram k times."""
    which = np.cumsum(batch.references.terms == END_OF_REFERENCE)
    keys = np.sort(held[held >= 0].astype(np.int64) << 32 | which[held >= 0])
    items, ordinals = keys >> 32, np.arange(len(keys)) - np.searchsorted(keys, keys)
    heights = np.zeros(len(ngrams.count), np.int64)
    np.maximum.at(heights, items, ordinals + 1)
    offsets = ragged.offsets_of(heights)
    references = ragged.spread(batch.reference_counts, ngrams.offsets)
    return offsets, np.bincount(offsets[items] + ordinals, 1 / references[items], offsets[-1])


def rouge_terms(batch: Batch) -> list[Term]:
    """Two terms that add up to R(y).

    Bigrams across the summary's sentences are left out, and several references count as one of
    their mean length.
    """
    lengths = reference_lengths(batch)
    terms = []
    orders = zip((batch.unigrams, batch.bigrams), reference_ngrams(batch), strict=True)
    for shortfall, (ngrams, held) in enumerate(orders):  # n words make n - 1 bigrams
        offsets, steps = reference_ladders(batch, ngrams, held)
        arrangement = arrange(ngrams.at, batch.token_offsets, offsets, ngrams.frequency > 1)
        norms = np.maximum(lengths - 2 * shortfall, 1)
        terms.append(Term(arrangement.coverage(steps), 1.0, norms, 1.0))
    return terms
