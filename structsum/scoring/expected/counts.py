"""What a corpus says of each n-gram: how often a document's reference repeats it.

Workers count and the coordinator adds, in integers, so that the split does not matter. A first
pass (`holders`) finds the commonest n-grams, and a second counts those alone, fold by fold.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from structsum.features.batch import Batch
from structsum.features.ngrams import Ngrams
from structsum.kernels import ragged
from structsum.kernels.compiled import inner, kernel
from structsum.kernels.integers import count_bits
from structsum.selection.oracle import reference_ngrams
from structsum.text.hashing import scrambled

BUCKETS = 2**22
FOLDS = 5
MOST_KEPT = 150_000
HELD, REPEATED, EXPECTED = range(3)  # documents that hold it; whose reference does; would by chance
_CLASSES = 8 * 8
_UNIT = 1024  # fixed point
_RUN = 32  # buckets, whose bits share a row of the index
_MIX, _SCATTER, _KEYS_A_BUCKET = np.array([0x85EBCA6B, 0x9E3779B1, 2**32 // BUCKETS], np.uint32)


@dataclass(frozen=True)
class NgramCounts:
    """The counts of the commonest n-grams. There is one view a fold in training, and else one.

    Row 0 of a view is for n-grams too rare to keep, and row i + 1 for `buckets[i]`.
    """

    buckets: np.ndarray  # (kept,) in ascending order
    tables: np.ndarray  # (views, kept + 1, 3) at HELD, REPEATED and EXPECTED

    @classmethod
    def of_folds(cls, buckets: np.ndarray, by_fold: np.ndarray) -> "NgramCounts":
        """A training document sees the other folds only, or it would see its own reference."""
        return cls(buckets, ((by_fold.sum(axis=0) - by_fold) / _UNIT).astype(np.float32))

    def only(self, buckets: np.ndarray) -> "NgramCounts":
        """Without the n-grams of any other bucket."""
        is_kept = np.isin(self.buckets, buckets)
        return NgramCounts(self.buckets[is_kept], self.tables[:, np.append(True, is_kept)])

    def plus(self, earlier: "NgramCounts") -> "NgramCounts":
        """With a model's n-grams too, and its counts added to every view."""
        buckets = np.union1d(self.buckets, earlier.buckets)
        own, theirs = (np.append(0, _rows_by_bucket(x.buckets)[buckets]) for x in (self, earlier))
        return NgramCounts(buckets, self.tables[:, own] + earlier.tables[:1, theirs])

    def documents(self) -> np.ndarray:
        """(kept,) about how many documents hold each."""
        return self.tables[:, 1:, HELD].mean(axis=0) * FOLDS / (FOLDS - 1)

    def probabilities(self, batch: Batch, rates: np.ndarray) -> list[np.ndarray]:
        """(n-grams,) for each order: P(a reference repeats it), by counts and class rates alone."""
        orders = zip((batch.unigrams, batch.bigrams), rates, self.look_up(batch), strict=True)
        return [
            rate.take(_classes(batch, ngrams)) / _UNIT * np.exp(over_chance)
            for ngrams, rate, (_, _, over_chance) in orders
        ]

    def for_prediction(self) -> "NgramCounts":
        """The mean of the views, which is 0.8 × the totals, rounded to keep a model small."""
        mean = self.tables.mean(axis=0, keepdims=True, dtype=np.float64).astype(np.float32)
        rounded = (mean.view(np.uint32) + 2**15) & 0xFFFF0000
        return NgramCounts(self.buckets, rounded.view(np.float32))

    def look_up(self, batch: Batch) -> list[np.ndarray]:
        """(3, n-grams) for each order: the logs of the count, the rate, and that over chance."""
        first_rows, statistics = np.zeros(len(batch), np.int64), []
        if len(self.tables) > 1:
            first_rows = folds(batch) * (len(self.buckets) + 1)
        for ngrams, buckets in buckets_by_order(batch):
            found = np.empty((len(buckets), 3), np.float32)
            _look_up(self._index, self._statistics, first_rows, ngrams.offsets, buckets, found)
            statistics.append(found.T)
        return statistics

    @cached_property
    def _index(self) -> np.ndarray:
        """(runs, 2) a bit for each kept bucket of a run, and how many earlier runs have kept.

        A row for every bucket would be simpler, but would not stay in the processor's cache.
        """
        index = np.zeros((BUCKETS // _RUN, 2), np.uint32)
        runs, places = np.divmod(self.buckets.astype(np.uint32), _RUN)
        np.bitwise_or.at(index[:, 0], runs, 1 << places)
        index[1:, 1] = np.bitwise_count(index[:-1, 0]).cumsum()
        return index

    @cached_property
    def _statistics(self) -> np.ndarray:
        held, repeated, expected = self.tables.reshape(-1, 3).T
        rates = (held + 1, (repeated + 0.5) / (held + 10), (repeated + 2) / (expected + 2))
        return np.log(np.stack(rates, axis=1))

    def __reduce__(self) -> tuple:
        return NgramCounts, (self.buckets, self.tables)


def folds(batch: Batch) -> np.ndarray:
    return scrambled(batch.digests) % FOLDS


def commonest(held: np.ndarray) -> np.ndarray:
    """The places of the highest counts of documents: at most MOST_KEPT, and none under three."""
    [places] = (held >= 3).nonzero()
    if len(places) > MOST_KEPT:
        places = places[held[places] > np.partition(held[places], -MOST_KEPT)[-MOST_KEPT]]
    return places.astype(np.int32)


def class_rates(sample: Iterable[Batch]) -> np.ndarray:
    """(2, classes) how often references repeat an n-gram of each order, count and position."""
    repeated, held = np.zeros((2, 2, _CLASSES))
    for batch in sample:
        for order, (ngrams, hits) in enumerate(_hits(batch)):
            classes = _classes(batch, ngrams)
            held[order] += np.bincount(classes, minlength=_CLASSES)
            repeated[order] += np.bincount(classes, hits, _CLASSES)
    return np.round(repeated / (held + _UNIT**-1)).astype(np.int64)


def count_folds(batches: Iterable[Batch], kept: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """(FOLDS, kept + 1, 3) the three counts of the kept buckets."""
    rows = _rows_by_bucket(kept)
    counts = np.zeros((3, FOLDS * (len(kept) + 1)), np.int64)
    for batch in batches:
        views = folds(batch) * (len(kept) + 1)
        for (_, buckets), (ngrams, hits), rate in zip(
            buckets_by_order(batch), _hits(batch), rates, strict=True
        ):
            places = rows.take(buckets) + ragged.spread(views, ngrams.offsets)
            np.add.at(counts[HELD], places, _UNIT)
            np.add.at(counts[REPEATED], places, hits)
            np.add.at(counts[EXPECTED], places, rate.take(_classes(batch, ngrams)))
    by_fold = counts.T.reshape(FOLDS, -1, 3).copy()
    by_fold[:, 0] = 0
    return by_fold


def log_loss(batch: Batch, probabilities: Iterable[np.ndarray]) -> float:
    """How badly each order's probabilities foretell which n-grams the references repeat."""
    loss = 0.0
    for (_, hits), foretold in zip(_hits(batch), probabilities, strict=True):
        repeated, foretold = hits / _UNIT, np.clip(foretold, 1e-4, 0.98)
        loss -= np.sum(repeated * np.log(foretold) + (1 - repeated) * np.log1p(-foretold))
    return loss


def buckets_by_order(batch: Batch) -> list[tuple[Ngrams, np.ndarray]]:
    """The unigrams and the bigrams, each with their buckets."""
    unigrams, bigrams = batch.unigrams, batch.bigrams
    words, pairs = np.empty(len(unigrams.count), np.int64), np.empty(len(bigrams.count), np.int64)
    _find_buckets(batch.vocabulary.stems, unigrams.at, bigrams.first_token, words, pairs)
    return [(unigrams, words), (bigrams, pairs)]


@kernel
def _find_buckets(
    stems: np.ndarray, at: np.ndarray, first_token: np.ndarray, words: np.ndarray, pairs: np.ndarray
) -> None:
    for word in range(len(words)):
        words[word] = _bucket(np.uint32(stems[word] >> 24))
    for pair in range(len(pairs)):
        left, right = stems[at[first_token[pair]]], stems[at[first_token[pair] + 1]]
        pairs[pair] = _bucket(np.uint32(np.uint32(left >> 24) * _MIX + np.uint32(right >> 24)))


@kernel
def _look_up(
    index: np.ndarray,
    statistics: np.ndarray,
    first_rows: np.ndarray,
    offsets: np.ndarray,
    buckets: np.ndarray,
    out: np.ndarray,
) -> None:
    """Copy each bucket's row of the view that starts at its document's `first_rows`.

    The rows replace the `buckets` first: in two short loops, more reads from memory overlap.
    """
    for document, first_row in enumerate(first_rows):
        for ngram in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            run, place = np.uint64(buckets[ngram] // _RUN), buckets[ngram] % _RUN
            kept, before = np.int64(index[run, 0]), np.int64(index[run, 1])
            row = (before + count_bits(kept & (2 << place) - 1)) * (kept >> place & 1)
            buckets[ngram] = first_row + row
    for ngram in range(len(buckets)):
        for column in range(3):
            out[ngram, column] = statistics[np.uint64(buckets[ngram]), column]


@inner
def _bucket(key: np.uint32) -> int:
    return np.uint32(key * _SCATTER) // _KEYS_A_BUCKET


def _hits(batch: Batch) -> Iterable[tuple[Ngrams, np.ndarray]]:
    """Each order's n-grams, and about what share of the references holds each, in fixed point."""
    for ngrams, held in zip((batch.unigrams, batch.bigrams), reference_ngrams(batch), strict=True):
        references = ragged.spread(np.maximum(batch.reference_counts, 1), ngrams.offsets)
        times = np.bincount(held[held >= 0], minlength=len(references))
        yield ngrams, (_UNIT * np.minimum(times / references, 1)).astype(np.int64)


def _classes(batch: Batch, ngrams: Ngrams) -> np.ndarray:
    count = np.minimum(1.5 * np.log2(ngrams.count), 7).astype(np.int64)
    first = np.minimum(1.3 * np.log2(1 + batch.positions), 7).astype(np.int64)
    return 8 * count + first.take(ngrams.first_sentence)


def _rows_by_bucket(buckets: np.ndarray) -> np.ndarray:
    rows = np.zeros(BUCKETS, np.int32)
    rows[buckets] = np.arange(1, len(buckets) + 1)
    return rows
