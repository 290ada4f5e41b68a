"""What the five trained baselines learn from: one labelled row a sentence."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from structsum import ragged
from structsum.encoding.encoder import Encoder
from structsum.encoding.space import BINS, FIRST_BIN
from structsum.errors import StructsumError
from structsum.features.batch import Batch
from structsum.learning.targets import target_extracts
from structsum.selection.budget import Budget


class Examples(NamedTuple):
    slots: sparse.csr_array  # how often each sentence has each slot
    labels: np.ndarray
    offsets: np.ndarray  # by document
    basis: sparse.csr_array

    def features(self) -> sparse.csr_array:
        """The same features as the structural learners have."""
        return self.slots @ self.basis.astype(np.float32)


class Fitted(NamedTuple):
    table: np.ndarray
    chain: np.ndarray | None = None


def examples_of(
    batches: Iterable[Batch], encoder: Encoder, budget: Budget, labels: str
) -> Examples:
    rows, targets, sizes = [], [], []
    for batch in batches:
        rows.append(_slot_counts(batch, encoder))
        targets.append(target_extracts(batch, budget, labels))
        sizes.append(np.diff(batch.sentences.offsets))
    chosen = np.concatenate(targets)
    if chosen.all() or not chosen.any():
        raise StructsumError(
            "the summaries would hold every sentence or none, so there is nothing to tell apart:"
            " train with another budget, or on longer documents"
        )
    offsets = ragged.offsets_of(np.concatenate(sizes))
    return Examples(sparse.vstack(rows, "csr"), chosen, offsets, _small(encoder.space.basis()))


def _slot_counts(batch: Batch, encoder: Encoder) -> sparse.csr_array:
    encoded = encoder.encode(batch)
    count, width = encoded.bins.shape
    binned = (
        np.arange(count + 1) * width,
        (FIRST_BIN + BINS * np.arange(width) + encoded.bins).ravel(),
    )
    counts = sparse.csr_array((count, encoder.space.size), dtype=np.float32)
    for offsets, slots in (binned, *encoded.lists):
        counts += sparse.csr_array((np.ones(len(slots), np.float32), slots, offsets), counts.shape)
    return _small(counts)


def _small(matrix: sparse.csr_array) -> sparse.csr_array:
    """With 32-bit indices, which are all that liblinear takes."""
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    return matrix
