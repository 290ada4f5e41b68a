"""The baselines that need no training: `lead`, `random`, `lsa` and `hits`."""

from dataclasses import dataclass

import numpy as np

from structsum.features.batch import Batch
from structsum.selection.objective import Objective, objective
from structsum.text.hashing import scrambled


@dataclass(frozen=True)
class UntrainedScorer:
    name: str

    def objective(self, batch: Batch) -> Objective:
        return objective(self._scores(batch))

    def _scores(self, batch: Batch) -> np.ndarray:
        if self.name == "lead":
            return 1 / (1 + batch.positions)
        if self.name == "random":  # drawn from the text, so that a rerun gives the same
            return scrambled(batch.by_sentence(batch.digests) ^ batch.positions) / 2.0**63
        return batch.values[self.name]
