"""Scorers: what turns a batch into an objective for the search. Each model has one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from structsum.features.batch import Batch
from structsum.features.pool import Pool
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


@dataclass(frozen=True)
class LinearScorer:
    """The scorer of every trained method."""

    encoder: Encoder
    scores_by_feature: np.ndarray  # (features,)
    chain: np.ndarray | None = None  # of a sequence model, over neighbouring sentences
    penalties: Penalties | None = None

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
        terms = [*encoded.terms(self.scores_by_feature), *more]
        return build_objective(scores - self.penalty_scores(batch), terms)

    @property
    def rouge_unit(self) -> float:
        """The weights of the expected reference say what ROUGE is worth to the model."""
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
