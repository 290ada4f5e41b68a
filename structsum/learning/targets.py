"""The extracts to learn from: the given ones, or else those derived from written summaries."""

from itertools import pairwise

import numpy as np

from structsum.features.batch import Batch
from structsum.selection.budget import Budget
from structsum.selection.oracle import best_against_references
from structsum.selection.rules import Rules


def target_extracts(batch: Batch, budget: Budget, labels: str) -> np.ndarray:
    """Whether each sentence is in its document's target."""
    if labels == "extract":
        return batch.sentences.in_extract
    field = Rules().candidates(batch, budget.allowance(batch))
    return best_against_references(batch, field).mask(len(field.lengths))


def derived_extracts(batch: Batch, budget: Budget) -> list[list[int]]:
    """Each document's derived extract, as indices of its sentences."""
    chosen = target_extracts(batch, budget, "summaries")
    return [np.flatnonzero(chosen[a:b]).tolist() for a, b in pairwise(batch.sentences.offsets)]
