"""Scorers: what turns a batch into an objective for the search. Each model has one."""

from collections.abc import Callable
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
from structsum.selection.objective import Objective, build_objective


class Scorer(Protocol):
    def objective(self, batch: Batch) -> Objective: ...

    def pooled_objective(self, pool: Pool) -> Objective: ...


@dataclass(frozen=True)
class LinearScorer:
    """The scorer of every trained method."""

    encoder: Encoder
    scores_by_feature: np.ndarray  # (features,)
    chain: np.ndarray | None = None  # of a sequence model, over neighbouring sentences
    penalties: Penalties | None = None

    def objective(self, batch: Batch) -> Objective:
        return self._objective(batch, self.encoder.encode(batch))

    def pooled_objective(self, pool: Pool) -> Objective:
        """Each sentence scores as in its own document, but against its group's reference."""
        expected = self.encoder.expected
        encoded = replace(self.encoder, expected=None).encode(pool.documents)
        terms = tuple(expected.pooled_terms(pool)) if expected else ()
        offsets = pool.joined.sentences.offsets
        return self._objective(pool.documents, replace(encoded, offsets=offsets, expected=terms))

    def _objective(self, batch: Batch, encoded: Encoded) -> Objective:
        scores = encoded.scores(self.scores_by_feature)
        if self.chain is not None:
            scores = posterior_log_odds(scores, batch.sentences.offsets, self.chain)
        terms = encoded.terms(self.scores_by_feature)
        return build_objective(scores - self.penalty_scores(batch), terms)

    def penalty_scores(self, batch: Batch) -> np.ndarray:
        """(sentences,) the penalties in the model's own units.

        The weights of the expected reference say what a point of ROUGE is worth to it.
        """
        if self.encoder.expected is None or self.penalties is None:
            return np.zeros(len(batch.positions))
        return self.penalties.of(batch) * max(0, sum(self.scores_by_feature[EXPECTED]))


@dataclass(frozen=True)
class FixedScorer:
    """The scorer of a method that needs no training."""

    scores: Callable[[Batch], np.ndarray]  # gives the shape (sentences,)

    def objective(self, batch: Batch) -> Objective:
        return build_objective(self.scores(batch))

    def pooled_objective(self, pool: Pool) -> Objective:
        return self.objective(pool.documents)


def _earliest_first(batch: Batch) -> np.ndarray:
    return 1 / (1 + batch.positions)


LEAD = FixedScorer(_earliest_first)  # what every score is set beside
