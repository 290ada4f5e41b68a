"""The layout of a model's features.

Every feature of a summary is a count: of the bin that a value falls in, of a word's bucket, of a
concept's kind. So a score is a sum of look-ups in `scores_by_feature`, and a cutting plane is a sum
of integers. The solver's *weights* are those of what lies behind the bins, such as "above the third
decile", and `basis` turns them into scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from structsum.core.derived import derived
from structsum.features.batch import Batch
from structsum.features.concepts import Scheme
from structsum.features.sets import FeatureSet

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BINS = 16
WORD_BUCKETS = 2**15
NOTHING = 0  # a feature whose score is always 0
EXPECTED = slice(1, 3)  # the weights of E₁ and E₂
FIRST_BIN = 3
UNUSED_EDGE = np.finfo(np.float32).max

# The scale of each kind of weight: the larger, the less it is regularized. Set on validation data.
EXPECTED_VALUE, BIN_VALUE, WORD_VALUE, CONCEPT_VALUE = 30.0, 0.2, 0.2, 0.2
_DECILES = np.arange(1, 10) / 10
_FIXED_EDGES = {
    "position": (0, 1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30, 45, 70, 120),
    "full_sentences_before": (0, 1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30, 45, 70, 120),
    "sentences_after": (0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 45, 70, 120),
    "indicator_phrase": (0,),
    "open_quotation": (0,),
    "preamble_sentences": (0, 1, 3),
    "ending": (0, 1, 2),
}


@dataclass(frozen=True)
class Space:
    """Where each feature of a set has its index."""

    features: FeatureSet

    @derived
    def first_word(self) -> int:
        return FIRST_BIN + BINS * len(self.features.values)

    def first_kind(self, scheme: Scheme | None = None) -> int:
        """Where a scheme's concepts start, or with no scheme, where the features end."""
        concepts = self.features.concepts
        before = concepts[: concepts.index(scheme)] if scheme else concepts
        words = WORD_BUCKETS * self.features.words
        return self.first_word + words + sum(each.kinds for each in before)

    @derived
    def size(self) -> int:
        return self.first_kind()

    @derived
    def index_type(self) -> type[np.unsignedinteger]:
        """The narrowest type that holds every index. Indices are most of a worker's memory."""
        return np.uint16 if self.size <= 2**16 else np.uint32

    def basis(self) -> "csr_array":
        """(features, weights) so that `scores_by_feature = basis @ weights`."""
        from scipy import sparse

        blocks = [
            sparse.csr_array((1, 0)),
            EXPECTED_VALUE * sparse.eye_array(2),
            *[BIN_VALUE * np.tri(BINS, BINS - 1, -1)] * len(self.features.values),
            WORD_VALUE * sparse.eye_array(WORD_BUCKETS * self.features.words),
            *(CONCEPT_VALUE * scheme.features() for scheme in self.features.concepts),
        ]
        return sparse.block_diag(list(map(sparse.csr_array, blocks)), "csr")

    def weights_behind(self, scores_by_feature: np.ndarray) -> np.ndarray:
        """(weights,) the smallest that `basis` turns into these scores."""
        from scipy.sparse.linalg import lsqr

        return lsqr(self.basis(), scores_by_feature, atol=1e-12, btol=1e-12)[0]


def fit_edges(features: FeatureSet, sample: Sequence[Batch]) -> np.ndarray:
    """(values, BINS - 1) where each value is cut into bins."""
    edges = np.full((len(features.values), BINS - 1), UNUSED_EDGE)
    for row, name in zip(edges, features.values, strict=True):
        values = np.concatenate([batch.values[name] for batch in sample])
        cuts = _FIXED_EDGES.get(name) or np.unique(np.quantile(values, _DECILES, method="lower"))
        row[: len(cuts)] = cuts
    return edges
