"""A batch's real references as terms of an objective, and the oracle that maximizes them."""

import numpy as np

from structsum.features.batch import END_OF_REFERENCE, Batch, pair_keys
from structsum.features.ngrams import Ngrams
from structsum.kernels import ragged
from structsum.selection.budget import Budget
from structsum.selection.coverage import arrange
from structsum.selection.objective import REAL_ROUGE, Term, build_objective
from structsum.selection.rules import Rules
from structsum.selection.search import Picks
from structsum.selection.selector import select

ORACLE_RULES = Rules(sweeps=2, per_cost=True)


def oracle_picks(batch: Batch, budget: Budget) -> Picks:
    """The extracts with the best mean of ROUGE-1 F and ROUGE-2 F that the search can find."""
    objective = build_objective(np.zeros(len(batch.positions)), rouge_terms(batch))
    return select(objective, ORACLE_RULES, batch, budget).picks


def rouge_terms(batch: Batch) -> list[Term]:
    """Half of ROUGE-1 F and half of ROUGE-2 F, against each document's references.

    Bigrams across the summary's sentences are left out, and several references count as one of
    their mean length.
    """
    lengths = reference_lengths(batch)
    terms = []
    orders = zip((batch.unigrams, batch.bigrams), reference_ngrams(batch), strict=True)
    for shortfall, (ngrams, held) in enumerate(orders):  # n words make n - 1 bigrams
        offsets, gains = _occurrence_gains(batch, ngrams, held)
        arrangement = arrange(ngrams.at, batch.token_offsets, offsets, ngrams.frequency > 1)
        norms = np.maximum(lengths - 2 * shortfall, 1)
        terms.append(Term(REAL_ROUGE[shortfall], arrangement.coverage(gains), 1.0, norms, 1.0))
    return terms


def reference_lengths(batch: Batch) -> np.ndarray:
    """(documents,) the mean length in tokens of each one's references."""
    return np.diff(batch.references.offsets) / np.maximum(batch.reference_counts, 1) - 1


def reference_ngrams(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """(reference tokens,) twice: the document's unigram and bigram that start there, or -1."""
    offsets, terms, _ = batch.references
    before = ragged.spread(batch.vocabulary.offsets[:-1], offsets)
    pairs = batch.bigrams
    keys = pair_keys(batch.words.terms, batch.token_offsets)[pairs.first_token]
    bigrams = ragged.find(keys, pairs.offsets, pair_keys(terms, offsets), offsets)
    return np.where(terms < 0, -1, terms + before), bigrams


def _occurrence_gains(
    batch: Batch, ngrams: Ngrams, held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Offsets by n-gram, and gains: the k-th is the share of references that hold it k times."""
    which = np.cumsum(batch.references.terms == END_OF_REFERENCE)
    keys = np.sort(held[held >= 0].astype(np.int64) << 32 | which[held >= 0])
    items, ordinals = keys >> 32, np.arange(len(keys)) - np.searchsorted(keys, keys)
    most = np.zeros(len(ngrams.count), np.int64)
    np.maximum.at(most, items, ordinals + 1)
    offsets = ragged.offsets_of(most)
    references = ragged.spread(batch.reference_counts, ngrams.offsets)
    return offsets, np.bincount(offsets[items] + ordinals, 1 / references[items], offsets[-1])
