"""Groups of documents, each pooled into one document for a digest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from structsum.core.derived import derived
from structsum.features.batch import Batch, References, Vocabulary
from structsum.features.ngrams import Ngrams
from structsum.features.queries import with_queries
from structsum.kernels import ragged
from structsum.text.languages import ENGLISH

SHINGLE = 5  # words; independent reports seldom share so many in a row, outside quotations
COPIED_FRACTION = 0.5  # of its shingles, above which a document is a copy


@dataclass(frozen=True)
class Pool:
    """Two views of the same sentences and tokens: by document, and by group."""

    documents: Batch
    groups: np.ndarray  # (groups + 1,) into the documents
    queries: Sequence[str | None] = ()  # one for each group, if any has one
    language: str = ENGLISH

    @derived
    def joined(self) -> Batch:
        """Each group as one document. A sentence keeps the values that it has in its own."""
        batch, groups = self.documents, self.groups
        offsets, stems, *flags = batch.vocabulary
        pooled, firsts = ragged.number_distinct(stems, offsets[groups])
        flags = [np.bincount(pooled, flag, len(firsts)) > 0 for flag in flags]
        vocabulary = Vocabulary(np.searchsorted(firsts, offsets[groups]), stems[firsts], *flags)
        tokens = batch.words.offsets[groups]
        before = ragged.spread(vocabulary.offsets[:-1].astype(np.int32), tokens)
        joined = replace(
            batch,
            sentences=batch.sentences._replace(offsets=batch.sentences.offsets[groups]),
            words=batch.words._replace(offsets=tokens, terms=pooled[batch.unigrams.at] - before),
            vocabulary=vocabulary,
            blocks=batch.blocks._replace(offsets=batch.blocks.offsets[groups]),
            references=References.none(len(groups) - 1),
        )
        return with_queries(joined, self.queries, self.language)

    @derived
    def is_source(self) -> np.ndarray:
        """(documents,) whether each has words, and is no copy of earlier ones in its group."""
        offsets, terms = self.documents.words.offsets, self.joined.words.terms
        shingles = np.zeros(len(terms), np.int64)
        words_left = ragged.spread(offsets[1:], offsets) - np.arange(len(terms))
        for word in range(SHINGLE):  # a hash, so it may wrap around
            shingles = shingles * 1_000_003 + (np.roll(terms, -word) + 1) * (words_left > word)
        numbers, firsts = ragged.number_distinct(shingles & 2**63 - 1, self.joined.words.offsets)
        copied = ragged.sums(firsts[numbers] < ragged.spread(offsets[:-1], offsets), offsets)
        return copied < COPIED_FRACTION * np.diff(offsets)

    def mean_over_sources(self, values: np.ndarray, own: Ngrams, pooled: Ngrams) -> np.ndarray:
        """The mean of each n-gram's values over its group's sources, with 0 where it is absent.

        Args:
            values: (rows, n-grams of the documents).
            own: The unigrams or bigrams of `documents`.
            pooled: The same of `joined`.

        Returns:
            (rows, n-grams of the groups).
        """
        sources = ragged.spread(ragged.sums(self.is_source, self.groups), self.groups)
        weights = ragged.spread(self.is_source / np.maximum(sources, 1), own.offsets)
        places, size = pooled.at[own.first_token], len(pooled.count)
        return np.array([np.bincount(places, row * weights, size) for row in values], np.float32)
