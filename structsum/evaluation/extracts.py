"""How well chosen sentences agree with a reference extract (Li et al., section 6.2.1)."""

from collections.abc import Sequence

import numpy as np


def extract_scores(
    chosen: Sequence[Sequence[int]], extracts: Sequence[Sequence[int]]
) -> np.ndarray:
    """(documents, 3) the precision, recall and F1 of the chosen sentence indices."""
    counts = [
        (len(set(ours).intersection(theirs)), len(ours), len(theirs))
        for ours, theirs in zip(chosen, extracts, strict=True)
    ]
    shared, chosen_sizes, extract_sizes = np.reshape(counts, (-1, 3)).T
    return with_fmeasure(fraction(shared, chosen_sizes), fraction(shared, extract_sizes))


def with_fmeasure(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    """(rows, 3) precision, recall and their harmonic mean."""
    fmeasure = fraction(2 * precision * recall, precision + recall)
    return np.column_stack([precision, recall, fmeasure])


def fraction(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """`part / whole`, where a fraction of nothing is 0."""
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)
