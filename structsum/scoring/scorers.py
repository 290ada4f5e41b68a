"""Scorers: what turns a batch into an objective for the search. Each model has one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Protocol

import msgspec
import numpy as np

from structsum.core.derived import derived
from structsum.features.batch import Batch
from structsum.features.pool import Pool
from structsum.kernels import ragged
from structsum.scoring.chain import posterior_log_odds
from structsum.scoring.encoded import Encoded
from structsum.scoring.encoder import Encoder
from structsum.scoring.penalties import Penalties
from structsum.scoring.space import EXPECTED
from structsum.selection.objective import Objective, Term, build_objective


class Scorer(Protocol):
    """Its objectives have its own terms, and then any `more`."""

    @property
    def rouge_unit(self) -> float:
        """What a ROUGE of 1 is worth in its scores, or 0 if it cannot tell."""
        ...

    def objective(self, batch: Batch, more: Sequence[Term] = ()) -> Objective: ...

    def pooled_objective(self, pool: Pool, more: Sequence[Term] = ()) -> Objective: ...


class Taste(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a scorer has more if it learned from picked sentences.

    Attributes:
        rouge_unit: As for any scorer. Here no expected reference tells it.
        neighbours: How much of the scores on either side a sentence takes on. People pick runs
            of sentences, so a good neighbour is evidence.
    """

    rouge_unit: Annotated[float, msgspec.Meta(ge=0, le=1000)]
    neighbours: Annotated[float, msgspec.Meta(ge=-1, le=1)]

    def smoothed(self, scores: np.ndarray, batch: Batch) -> np.ndarray:
        """(sentences,) with how far its neighbours are above their document's mean."""
        offsets = batch.sentences.offsets
        means = ragged.sums(scores, offsets) / np.maximum(np.diff(offsets), 1)
        lent = self.neighbours * (scores - ragged.spread(means, offsets))
        follows, smoothed = batch.positions[1:] > 0, scores.copy()
        smoothed[1:] += follows * lent[:-1]
        smoothed[:-1] += follows * lent[1:]
        return smoothed


@dataclass(frozen=True)
class LinearScorer:
    """The scorer of every trained method."""

    encoder: Encoder
    scores_by_feature: np.ndarray  # (features,)
    chain: np.ndarray | None = None  # of a sequence model, over neighbouring sentences
    penalties: Penalties | None = None
    taste: Taste | None = None

    def objective(self, batch: Batch, more: Sequence[Term] = ()) -> Objective:
        return self._objective(batch, self.encoder.encode(batch), more)

    def pooled_objective(self, pool: Pool, more: Sequence[Term] = ()) -> Objective:
        """Each sentence scores as in its own document, but against its group's reference."""
        expected = self.encoder.expected
        encoded = replace(self.encoder, expected=None).encode(pool.documents)
        terms = tuple(expected.pooled_terms(pool)) if expected else ()
        offsets = pool.joined.sentences.offsets
        pooled = replace(encoded, offsets=offsets, expected=terms)
        return self._objective(pool.documents, pooled, more)

    def _objective(self, batch: Batch, encoded: Encoded, more: Sequence[Term]) -> Objective:
        scores = encoded.scores(self.scores_by_feature)
        if self.chain is not None:
            scores = posterior_log_odds(scores, batch.sentences.offsets, self.chain)
        if self.taste:
            scores = self.taste.smoothed(scores, batch)
        terms = [*encoded.terms(self.scores_by_feature), *more]
        return build_objective(scores - self.penalty_scores(batch), terms)

    @derived
    def rouge_unit(self) -> float:
        """The weights of the expected reference say what ROUGE is worth to the model."""
        if self.taste:
            return self.taste.rouge_unit
        return max(0.0, sum(self.scores_by_feature[EXPECTED])) if self.encoder.expected else 0.0

    def penalty_scores(self, batch: Batch) -> np.ndarray:
        """(sentences,) the penalties in the model's own units."""
        if self.encoder.expected is None or self.penalties is None:
            return np.zeros(len(batch.shapes))
        return self.penalties.of(batch) * self.rouge_unit


@dataclass(frozen=True)
class FixedScorer:
    """The scorer of a method that needs no training."""

    scores: Callable[[Batch], np.ndarray]  # gives the shape (sentences,)
    rouge_unit: float = 0.0

    def objective(self, batch: Batch, more: Sequence[Term] = ()) -> Objective:
        return build_objective(self.scores(batch), more)

    def pooled_objective(self, pool: Pool, more: Sequence[Term] = ()) -> Objective:
        return self.objective(pool.documents, more)


def _earliest_first(batch: Batch) -> np.ndarray:
    return 1 / (1 + batch.positions)


LEAD = FixedScorer(_earliest_first)  # what every score is set beside
