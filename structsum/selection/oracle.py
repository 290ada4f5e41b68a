"""The extract that does best against the references: a first target, and the reports' oracle."""

import numpy as np

from structsum.features.batch import Batch
from structsum.selection.objective import Candidates, objective
from structsum.selection.reference import rouge_terms
from structsum.selection.search import Effort, Picks, search

ORACLE_EFFORT = Effort(sweeps=2, per_cost=True)


def best_against_references(batch: Batch, field: Candidates) -> Picks:
    return search(objective(np.zeros(len(field.lengths)), rouge_terms(batch)), field, ORACLE_EFFORT)
