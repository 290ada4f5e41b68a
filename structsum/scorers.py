"""What a model is inside: something that turns a batch into an objective for the selector."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from structsum.baselines.chain import posterior_log_odds
from structsum.encoding.encoder import Encoder
from structsum.encoding.space import EXPECTED
from structsum.features.batch import Batch
from structsum.features.flaws import flaw_penalties
from structsum.selection.objective import Objective, objective


class Scorer(Protocol):
    def objective(self, batch: Batch) -> Objective: ...


@dataclass(frozen=True)
class LinearScorer:
    """Every trained method. The sequence models add a chain over neighbouring sentences."""

    encoder: Encoder
    table: np.ndarray  # the score of each slot
    chain: np.ndarray | None = None

    def objective(self, batch: Batch) -> Objective:
        encoded = self.encoder.encode(batch)
        scores = encoded.scores(self.table)
        if self.chain is not None:
            scores = posterior_log_odds(scores, encoded.offsets, self.chain)
        return objective(scores - self.penalties(batch), encoded.terms(self.table))

    def penalties(self, batch: Batch) -> np.ndarray:
        """The weights of the expected reference say what a point of ROUGE is worth to a model."""
        if self.encoder.expected is None:
            return np.zeros(len(batch.positions))
        return flaw_penalties(batch) * max(0, self.table[EXPECTED].sum())
