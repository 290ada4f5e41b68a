"""What a classifier learns from: one labelled row a sentence."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from structsum.core.errors import CollapseError
from structsum.features.batch import Batch
from structsum.kernels import ragged
from structsum.scoring.encoder import Encoder
from structsum.scoring.space import BINS, FIRST_BIN

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Examples(NamedTuple):
    """Sentences as rows of a sparse matrix."""

    counts: "csr_array"  # (sentences, features)
    labels: np.ndarray  # (sentences,) whether each is in its document's target
    offsets: np.ndarray  # (documents + 1,) into the sentences
    basis: "csr_array"  # (features, weights)

    def inputs(self) -> "csr_array":
        """(sentences, weights) what the structural methods have weights for."""
        return self.counts @ self.basis.astype(np.float32)

    def without(self, features: np.ndarray) -> "Examples":
        """With no count of the features that a mask of the shape (features,) marks."""
        if not features.any():
            return self
        counts = self.counts.copy()
        counts.data[features[counts.indices]] = 0
        counts.eliminate_zeros()
        return self._replace(counts=counts)


class Fitted(NamedTuple):
    """What a classifier has learned."""

    scores_by_feature: np.ndarray  # (features,)
    chain: np.ndarray | None = None  # CHAIN_SHAPE, of a sequence model


def examples_of(labelled: Iterable[tuple[Batch, np.ndarray]], encoder: Encoder) -> Examples:
    """Examples from batches, each with whether its sentences are in their targets."""
    from scipy import sparse

    rows, targets, sizes = [], [], []
    for batch, in_target in labelled:
        rows.append(_feature_counts(batch, encoder))
        targets.append(in_target)
        sizes.append(np.diff(batch.sentences.offsets))
    chosen = np.concatenate(targets)
    if chosen.all() or not chosen.any():
        raise CollapseError(
            "the summaries would hold every sentence or none, so there is nothing to tell apart:"
            " train with another budget, or on longer documents"
        )
    offsets = ragged.offsets_of(np.concatenate(sizes))
    return Examples(sparse.vstack(rows, "csr"), chosen, offsets, _small(encoder.space.basis()))


def _feature_counts(batch: Batch, encoder: Encoder) -> "csr_array":
    from scipy import sparse

    encoded = encoder.encode(batch)
    count, width = encoded.bins.shape
    binned = (
        np.arange(count + 1) * width,
        (FIRST_BIN + BINS * np.arange(width) + encoded.bins).ravel(),
    )
    counts = sparse.csr_array((count, encoder.space.size), dtype=np.float32)
    for offsets, indices in (binned, *encoded.lists):
        counts += sparse.csr_array(
            (np.ones(len(indices), np.float32), indices, offsets), counts.shape
        )
    return _small(counts)


def _small(matrix: "csr_array") -> "csr_array":
    """With 32-bit indices, which are all that liblinear takes."""
    from scipy import sparse

    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    return matrix
