"""The scores of the LSA and HITS baselines, which `wu-all` also takes as features."""

from itertools import pairwise

import numpy as np

from structsum.core.optional import require
from structsum.features.batch import Batch
from structsum.features.family import Family, SourceText
from structsum.features.graph import authorities
from structsum.features.similarity import sentence_graph, unit_vectors
from structsum.kernels import ragged

TOPICS = 32
_LARGEST_DENSE = 400  # sentences


def _compute(batch: Batch, source: SourceText) -> np.ndarray:
    bags, offsets = batch.bags, batch.sentences.offsets
    rows = ragged.owners(bags.offsets)
    lsa = np.zeros(offsets[-1], np.float32)
    for document, (start, stop) in enumerate(pairwise(offsets)):
        entries = slice(bags.offsets[start], bags.offsets[stop])
        if entries.start < entries.stop:
            terms = bags.terms[entries] - batch.vocabulary.offsets[document]
            topics = _topics(rows[entries] - start, terms, bags.counts[entries], stop - start)
            lsa[start:stop] = _best_of_each(topics)
    return np.array([lsa, authorities(sentence_graph(batch, unit_vectors(batch)), offsets)])


def _topics(rows: np.ndarray, terms: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    """The leading singular vectors of the sentence × term counts, one a row, the largest first."""
    shape = (size, terms.max() + 1)
    if size <= _LARGEST_DENSE:
        dense = np.zeros(shape)
        dense[rows, terms] = counts
        strengths, vectors = np.linalg.eigh(dense @ dense.T)
    else:
        require(f"LSA of over {_LARGEST_DENSE} sentences", "scipy")
        from scipy.sparse import csr_array
        from scipy.sparse.linalg import aslinearoperator, eigsh

        matrix = aslinearoperator(csr_array((counts.astype(float), (rows, terms)), shape))
        strengths, vectors = eigsh(matrix @ matrix.T, TOPICS, rng=0)
    return vectors.T[strengths > 1e-6][::-1][:TOPICS]


def _best_of_each(topics: np.ndarray) -> np.ndarray:
    """Gong and Liu's rule: topic k gives its best sentence not yet taken the score 1/k.

    The other sentences follow, by their weight in the first topic.
    """
    weights = np.abs(topics).round(6)  # so that rounding noise breaks no tie
    scores = weights[0] / (TOPICS + 1)
    for rank, topic in enumerate(weights, 1):
        best = topic.argmax()
        scores[best], weights[:, best] = 1 / rank, -1
    return scores


SPECTRAL = Family("spectral_v1", ("lsa", "hits"), _compute)
